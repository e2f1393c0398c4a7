/**
 * What the API sends about one seat.
 *
 * @typedef {import("../../lib/types.js").Shapes} Shapes
 * @typedef {{type: "missing" | "extra" | "far", label: string, at: number[], marks: (number[] | null)[]}} Conflict
 *
 * @typedef {object} Work
 * @property {Shapes} shapes
 * @property {string[]} attributes
 * @property {Record<string, string[]>} [assists]
 * @property {number} [active_seconds]
 * @property {number} [edits]
 * @property {string[]} [left_out] The conflicts that an adjudicator settled with no mark.
 * @property {string} [edited_at]
 * @property {number} [answers_seen]
 *
 * @typedef {object} Review
 * @property {Work[]} candidates
 * @property {Shapes} agreed
 * @property {Conflict[]} conflicts
 * @property {string[]} attributes
 * @property {string} impasse
 * @property {{note: string, at: number[] | null, by: string}[]} flags
 *
 * @typedef {object} Task
 * @property {number} id
 * @property {{id: number, name: string, width: number, height: number, region: number[] | null}} image
 * @property {{shapes: Shapes, scores: Record<string, number[]>} | null} prelabel
 * @property {Work | null} draft
 * @property {number} draft_version
 * @property {Review | null} review
 *
 * @typedef {object} ScreenProps What the queue gives the screen for one image.
 * @property {import("../../lib/types.js").Project} project
 * @property {() => void} reloadProject
 * @property {import("./seat.js").Seat} seat
 * @property {import("../viewer/pixels.js").Picture} picture
 */

export {};
