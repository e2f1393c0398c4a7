/**
 * @typedef {import("../../lib/types.js").Schemas} Schemas
 * @typedef {Schemas["Task"]} Task
 * @typedef {Schemas["Review"]} Review
 * @typedef {Schemas["Conflict"]} Conflict
 * @typedef {Omit<Schemas["Work"], "assists"> & {assists?: Record<string, string[]>}} Work
 *
 * @typedef {object} ScreenProps What a page gives the screen for one image.
 * @property {import("../../lib/types.js").Project} project
 * @property {() => void} reloadProject
 * @property {import("./seat.js").Seat} seat
 * @property {import("../viewer/pixels.js").Picture} picture
 * @property {string} title
 * @property {number} [done]
 * @property {() => void} [back]
 * @property {import("../editor/browser-draft.js").BrowserDraft | null} [drafts] For work that the server keeps no
 *   draft of.
 */

export {};
