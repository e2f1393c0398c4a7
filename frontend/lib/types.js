/**
 * What the API sends, for the types that many pages share.
 *
 * @typedef {{id: number, username: string, is_site_admin: boolean, is_active: boolean}} User
 * @typedef {"annotator" | "reviewer" | "admin"} Role
 * @typedef {{key: string, name: string, retired: boolean}} ShapeClass
 * @typedef {{key: string, name: string, group: string | null}} Attribute
 * @typedef {Record<string, number[][]>} Shapes Class key to points [x, y] or boxes [left, top, right, bottom].
 *
 * @typedef {object} Project
 * @property {string} slug
 * @property {string} name
 * @property {string} kind
 * @property {"point" | "box"} geometry
 * @property {ShapeClass[]} classes
 * @property {boolean} classes_editable
 * @property {Attribute[]} attributes
 * @property {string} guidelines
 * @property {Record<string, number>} policy
 * @property {Role} role
 *
 * @typedef {object} Job
 * @property {number} id
 * @property {string} kind
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} status
 * @property {number} done
 * @property {number} total
 * @property {string} message
 * @property {any} result
 * @property {string} error
 * @property {string} created_at
 * @property {string | null} finished_at
 *
 * @typedef {object} PageProps What the router gives a project's page.
 * @property {Project} project
 * @property {User} user
 * @property {Record<string, string>} params
 * @property {() => void} reloadProject
 */

export {};
