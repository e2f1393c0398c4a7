/**
 * @typedef {{name: string, title: string}} Format
 *
 * @typedef {object} ImportOptions
 * @property {string} target
 * @property {string} format
 * @property {string} encoding
 * @property {Record<string, string>} mapping
 * @property {boolean | null} swap
 * @property {boolean} skip_problems
 * @property {boolean} replace
 * @property {boolean} keep_splits
 *
 * @typedef {{name: string, count: number, target: string | null, is_new: boolean}} LabelUse
 * @typedef {{count: number, first: {file: string, reason: string}[]}} Listing
 *
 * @typedef {object} Report
 * @property {string} format
 * @property {LabelUse[]} labels
 * @property {number} images
 * @property {number} new_images
 * @property {number} empty_images
 * @property {number} shapes
 * @property {Record<string, number>} ignored
 * @property {Record<string, number>} splits
 * @property {number} other_splits
 * @property {number} replaced
 * @property {number} cancelled
 * @property {string} guessed_encoding
 * @property {Listing} problems
 * @property {Listing} skipped
 * @property {boolean} looks_swapped
 * @property {boolean} can_replace
 * @property {Record<string, string>} obstacles
 * @property {boolean} is_applied
 *
 * @typedef {{name: string, counts: number[]}} BySplit Counts for train, validation and test.
 * @typedef {{name: string, count: number}} Tally
 *
 * @typedef {object} Release
 * @property {number} id
 * @property {string} name
 * @property {string} note
 * @property {string | null} author
 * @property {string} created_at
 * @property {string} card
 * @property {{images: number, splits: number[], classes: BySplit[], grades: Tally[], sources: Tally[], agreement: {compared: number, unanimous: number, deviation_px: number | null}}} facts
 */

export {};
