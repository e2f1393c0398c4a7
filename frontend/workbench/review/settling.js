/** Which marks settle which disagreement. It goes by place, so it holds through undo, drafts and hand edits. */

import { marksOf, newMark } from "../editor/marks.js";
import { cheapest, mean } from "../geometry/plane.js";
import { marksIn } from "./conflicts.js";

/**
 * @typedef {import("../editor/editor.js").Editor} Editor
 * @typedef {import("../work/types.js").Review} Review
 * @typedef {{key: string, shape: number[]}} Place
 */

/** @param {import("../work/types.js").Conflict} conflict */
const nameOf = ({ label, at }) => `${label} ${at.map((value) => value.toFixed(1))}`;

/**
 * For each conflict, whether it has a mark or has been left out.
 * @param {Editor} editor
 * @param {Review} review
 */
export const settledIn = (editor, review) =>
  marksByConflict(editor, review).map(
    (marks, n) => marks.length > 0 || editor.state.leftOut.includes(nameOf(review.conflicts[n])),
  );

/**
 * For each conflict, the marks that are on its plate, or on its defect.
 * @param {Editor} editor
 * @param {Review} review
 */
function marksByConflict({ tool, state }, { candidates, conflicts, agreed }) {
  const fullest = cheapest(candidates, ({ shapes }) => -Object.values(shapes).flat().length);
  const reference = marksOf(fullest ?? { shapes: {} });
  /** @type {<T extends Place>(places: T[], to: Place) => T | undefined} */
  const nearest = (places, { key, shape }) => {
    const apart = tool.gauge(reference, shape);
    return cheapest(places, (place) => (place.key === key ? apart(place.shape) : Infinity));
  };
  const common = marksOf({ shapes: agreed }).map((mark) => ({ ...mark, n: -1 }));
  const sides = conflicts.flatMap((conflict, n) =>
    [...marksIn(conflict), mean(marksIn(conflict))].map((shape) => ({ key: conflict.label, shape, n })),
  );

  // An agreed mark that has been moved is still that mark, however near it has come to a dispute.
  const free = new Set(without(state.marks, common));
  for (const moved of without(common, state.marks)) {
    const mark = nearest(without([...free], sides), moved);
    if (mark) free.delete(mark);
  }

  /** @type {import("../editor/marks.js").Mark[][]} */
  const groups = conflicts.map(() => []);
  for (const mark of free) groups[nearest([...sides, ...common], mark)?.n ?? -1]?.push(mark);
  return groups;
}

/** @type {<T extends Place>(places: T[], others: Place[]) => T[]} */
function without(places, others) {
  const taken = new Set(others.map(({ key, shape }) => `${key} ${shape}`));
  return places.filter(({ key, shape }) => !taken.has(`${key} ${shape}`));
}

/**
 * Settle conflicts, each with a shape or with nothing, in one step.
 * @param {Editor} editor
 * @param {Review} review
 * @param {Map<number, number[] | null>} choices
 */
export function settle(editor, review, choices) {
  const replaced = new Set(
    marksByConflict(editor, review).flatMap((marks, n) => (choices.has(n) ? marks : [])),
  );
  const chosen = [...choices].flatMap(([n, shape]) =>
    shape ? newMark(review.conflicts[n].label, shape) : [],
  );
  editor.commit({
    marks: [...editor.state.marks.filter((mark) => !replaced.has(mark)), ...chosen],
    leftOut: review.conflicts
      .map(nameOf)
      .filter((name, n) => (choices.has(n) ? !choices.get(n) : editor.state.leftOut.includes(name))),
  });
}
