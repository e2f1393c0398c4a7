/** Disagreements between answers, as reviewers see them. */

import { newMark } from "../editor/marks.js";
import { boundsOf } from "../geometry/plane.js";
import { listed } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { className, PALETTE } from "../../lib/project.js";
import { toolFor } from "../tools/tools.js";

/** @typedef {import("../work/types.js").Conflict} Conflict */

/** @param {number} n */
export const letterOf = (n) => String.fromCharCode(65 + n);

/**
 * Past the colours of anodes and cathodes.
 * @param {number} n
 */
export const colourOf = (n) => PALETTE[(n + 2) % PALETTE.length];

/** @param {Conflict} conflict */
export const marksIn = (conflict) => conflict.marks.filter((mark) => mark !== null);

/** @type {(project: import("../../lib/types.js").Project, conflict: Conflict) => import("../work/issues.js").Issue} */
export function issueOf(project, conflict) {
  /** @param {boolean} has */
  const who = (has) =>
    listed(conflict.marks.flatMap((mark, n) => (Boolean(mark) === has ? letterOf(n) : [])));
  const name = className(project, conflict.label);
  const text = {
    missing: t("{name} missing in {answers}", { name, answers: who(false) }),
    extra: t("{name} only in {answers}", { name, answers: who(true) }),
    far: t("{name} far apart", { name }),
  }[conflict.type];
  return { text, at: boundsOf(marksIn(conflict)) };
}

/** @param {{n: number}} props */
export const Letter = ({ n }) =>
  html`<b class="letter" style=${{ background: colourOf(n) }}>${letterOf(n)}</b>`;

/**
 * Each answer's side of each disagreement, in that answer's colour.
 * @param {CanvasRenderingContext2D} context
 * @param {import("../viewer/camera.js").Camera} camera
 * @param {import("../../lib/types.js").Project} project
 * @param {Conflict[]} conflicts
 */
export function drawDisputed(context, camera, project, conflicts) {
  for (const { label, marks } of conflicts) {
    marks.forEach((shape, rank) => {
      const styleOf = () => ({ colour: colourOf(rank), rank });
      if (shape) toolFor(project).draw(context, camera, [newMark(label, shape)], styleOf, false);
    });
  }
}
