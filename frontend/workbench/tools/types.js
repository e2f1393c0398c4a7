/**
 * What a drawing tool is: all that the screens know about a geometry.
 *
 * @typedef {import("../editor/marks.js").Mark} Mark
 * @typedef {import("../editor/editor.js").Editor} Editor
 * @typedef {import("../viewer/pointer.js").Pointer} Pointer
 * @typedef {import("../viewer/camera.js").Camera} Camera
 * @typedef {{text: string, where: string, at: number[]}} Warning
 *
 * @typedef {object} Style
 * @property {string} colour
 * @property {string} [name] Written beside marks that have room for it.
 * @property {boolean} [selected]
 * @property {boolean} [doubtful]
 * @property {boolean} [dim]
 * @property {number} [rank] Keeps several answers' marks apart where they coincide.
 *
 * @typedef {object} Grip What the pointer is on.
 * @property {Mark} mark
 * @property {string} cursor
 * @property {(by: number[]) => Mark} [reshape] Without it, a drag moves the selection.
 *
 * @typedef {object} Tool
 * @property {(count: number) => string} counted
 * @property {string} emptyAnswer The words for an answer with no marks.
 * @property {string} emptyQuestion Asked before such an answer is sent.
 * @property {string[][]} gestures What the pointer does and how, for the `?` sheet.
 * @property {string} hint
 * @property {number} sureScore A predicted mark that scores less is doubtful.
 * @property {boolean} stretches Whether its images have plates to stretch the view across.
 * @property {(context: CanvasRenderingContext2D, camera: Camera, marks: Mark[], styleOf: (mark: Mark) => Style, guides: boolean) => void} draw
 * @property {(key: string) => string} symbol A class's outline, as an SVG path in a square of 14.
 * @property {(editor: Editor, pointer: Pointer) => Grip | undefined} grip
 * @property {(editor: Editor, start: Pointer) => import("../viewer/pointer.js").Gesture} create
 * @property {(editor: Editor, at: number[]) => void} place Adds a mark by keyboard.
 * @property {(editor: Editor) => import("../work/actions.js").Commands} commands
 * @property {(marks: Mark[], shape: number[]) => (other: number[]) => number} gauge How far others are from a
 *   shape, in an image with these marks; infinite if they cannot mark the same thing.
 * @property {(marks: Mark[], shape: number[], other: number[], policy: import("../../lib/types.js").Project["policy"]) => boolean} agrees
 *   Whether two marks of one thing are within the project's tolerance.
 * @property {(marks: Mark[]) => Mark[]} ordered
 * @property {(marks: Mark[], ignoredRules: string[]) => Warning[]} warnings
 * @property {(props: {marks: Mark[], onPick: (mark: Mark) => void}) => any} Figures
 */

export {};
