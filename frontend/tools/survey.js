import { Stack } from "../geometry/stack.js";

/** @typedef {import("../editor/marks.js").Mark} Mark */

export const [ANODE, CATHODE] = ["anode", "cathode"];

/** @type {WeakMap<Mark[], {stack: Stack, anodes: Mark[], cathodes: Mark[]}>} */
const surveys = new WeakMap();

/**
 * The stack that these marks make, and each polarity's marks in its order.
 * @param {Mark[]} marks
 */
export function surveyOf(marks) {
  let survey = surveys.get(marks);
  if (!survey) {
    const markAt = new Map(marks.map((mark) => [mark.shape, mark]));
    /** @param {string} key */
    const shapesOf = (key) => marks.filter((mark) => mark.key === key).map((mark) => mark.shape);
    const stack = new Stack(shapesOf(ANODE), shapesOf(CATHODE));
    const [anodes, cathodes] = [stack.anodes, stack.cathodes].map((row) =>
      row.map((shape) => /** @type {Mark} */ (markAt.get(shape))),
    );
    surveys.set(marks, (survey = { stack, anodes, cathodes }));
  }
  return survey;
}
