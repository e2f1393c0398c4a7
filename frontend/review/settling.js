/** Which marks settle which disagreement. It goes by place, so it holds through undo, drafts and hand edits. */

import { newMark } from "../editor/marks.js";
import { cheapest, mean } from "../geometry/plane.js";
import { marksIn } from "./conflicts.js";

/**
 * @typedef {import("../editor/editor.js").Editor} Editor
 * @typedef {import("../work/types.js").Review} Review
 */

// A mark further than this share of the image from every answer's is something new.
const REACH = 0.02;

/** @type {(a: number[], b: number[]) => number} */
const apart = (a, b) => Math.max(...a.map((value, n) => Math.abs(value - b[n])));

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
 * For each conflict, the marks that are nearer to it than to any other, or to anything agreed.
 * @param {Editor} editor
 * @param {Review} review
 */
function marksByConflict(editor, { conflicts, agreed }) {
  const anchors = [
    ...Object.entries(agreed).flatMap(([key, rows]) => rows.map((shape) => ({ key, shape, n: -1 }))),
    ...conflicts.flatMap((conflict, n) =>
      [...marksIn(conflict), mean(marksIn(conflict))].map((shape) => ({ key: conflict.label, shape, n })),
    ),
  ];
  const untouched = new Set(anchors.filter(({ n }) => n < 0).map(({ shape }) => String(shape)));
  const reach = REACH * Math.max(...editor.viewer.frame);
  /** @type {import("../editor/marks.js").Mark[][]} */
  const groups = conflicts.map(() => []);
  for (const mark of editor.state.marks) {
    if (untouched.has(String(mark.shape))) continue;
    const nearest = cheapest(
      anchors,
      ({ key, shape }) => (key === mark.key ? apart(shape, mark.shape) : Infinity),
      reach,
    );
    if (nearest) groups[nearest.n]?.push(mark);
  }
  return groups;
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
