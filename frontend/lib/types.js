/**
 * What the API sends. `npm run types` writes schema.d.ts from the server's OpenAPI schema.
 *
 * @typedef {import("./schema.js").components["schemas"]} Schemas By the serializer's name: `Schemas["Job"]`.
 * @typedef {import("./schema.js").paths} Paths
 */

/**
 * The body of an operation's success: `Reply<"/api/projects/{slug}/overview/">`.
 * @template {keyof Paths} Path
 * @template {keyof Paths[Path]} [Method="get"]
 * @typedef {Paths[Path][Method] extends {responses: infer All} ? All[keyof All & (200 | 201 | 202)] extends {content: {"application/json": infer Body}} ? Body : never : never} Reply
 */

/**
 * @typedef {Schemas["User"]} User
 * @typedef {Schemas["Project"]} Project
 * @typedef {Project["role"]} Role
 * @typedef {Schemas["Class"]} ShapeClass
 * @typedef {Schemas["Attribute"]} Attribute
 * @typedef {Record<string, number[][]>} Shapes Class key to points [x, y] or boxes [left, top, right, bottom].
 * @typedef {Omit<Schemas["Job"], "result"> & {result: any}} Job Its `result` depends on its `kind`.
 *
 * @typedef {object} PageProps What the router gives a project's page.
 * @property {Project} project
 * @property {User} user
 * @property {Record<string, string>} params
 * @property {() => void} reloadProject
 */

export {};
