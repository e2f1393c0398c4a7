import { cheapest, distance } from "../geometry/plane.js";
import { stacksOf } from "../geometry/stack.js";

/**
 * @typedef {import("../editor/marks.js").Mark} Mark
 * @typedef {{stack: import("../geometry/stack.js").Stack, anodes: Mark[], cathodes: Mark[]}} Survey
 */

export const [ANODE, CATHODE] = ["anode", "cathode"];

/** @type {WeakMap<Mark[], Survey[]>} */
const surveys = new WeakMap();

/**
 * Each stack that these marks make, with each polarity's marks in its order.
 * @param {Mark[]} marks
 */
export function surveysOf(marks) {
  let found = surveys.get(marks);
  if (!found) {
    const markAt = new Map(marks.map((mark) => [mark.shape, mark]));
    /** @param {string} key */
    const shapesOf = (key) => marks.filter((mark) => mark.key === key).map((mark) => mark.shape);
    /** @param {number[][]} row */
    const marksOf = (row) => row.map((shape) => /** @type {Mark} */ (markAt.get(shape)));
    found = stacksOf(shapesOf(ANODE), shapesOf(CATHODE)).map((stack) => ({
      stack,
      anodes: marksOf(stack.anodes),
      cathodes: marksOf(stack.cathodes),
    }));
    surveys.set(marks, found);
  }
  return found;
}

/** @type {(marks: Mark[], at: number[]) => Survey} */
export const surveyNear = (marks, at) =>
  cheapest(surveysOf(marks), ({ stack }) => Math.min(...stack.points.map((point) => distance(point, at)))) ??
  surveysOf(marks)[0];
