/** Where one set of marks departs from a better one. */

import { boundsOf } from "../geometry/plane.js";
import { t } from "../../lib/i18n.js";
import { className } from "../../lib/project.js";
import { toolFor } from "../tools/tools.js";

/**
 * @typedef {import("../editor/marks.js").Mark} Mark
 * @typedef {import("../../lib/types.js").Project} Project
 */

/**
 * For each reference mark that has one, the mark on the same plate or defect. The nearest pairs are made first.
 * @type {(tool: import("../tools/types.js").Tool, marks: Mark[], reference: Mark[]) => Map<Mark, Mark>}
 */
export function paired(tool, marks, reference) {
  const options = reference.flatMap((right) => {
    const apart = tool.gauge(reference, right.shape);
    return marks
      .filter((mark) => mark.key === right.key)
      .map((mark) => ({ right, mark, cost: apart(mark.shape) }))
      .filter(({ cost }) => cost < Infinity);
  });
  const [pairs, free] = [new Map(), new Set(marks)];
  for (const { right, mark } of options.sort((a, b) => a.cost - b.cost)) {
    if (!pairs.has(right) && free.delete(mark)) pairs.set(right, mark);
  }
  return pairs;
}

/** @type {(project: Project, marks: Mark[], reference: Mark[]) => import("../work/issues.js").Issue[]} */
export function differences(project, marks, reference) {
  const tool = toolFor(project);
  const pairs = paired(tool, marks, reference);
  const matched = new Set(pairs.values());
  /** @param {Mark} mark */
  const named = ({ key }) => ({ name: className(project, key) });
  const wrong = tool.ordered(reference).flatMap((right) => {
    const mark = pairs.get(right);
    if (!mark) return { text: t("{name} missed", named(right)), at: right.shape };
    if (tool.agrees(reference, right.shape, mark.shape, project.policy)) return [];
    return { text: t("{name} out of place", named(right)), at: boundsOf([right.shape, mark.shape]) };
  });
  const extra = marks.filter((mark) => !matched.has(mark));
  return [...wrong, ...extra.map((mark) => ({ text: t("{name} too many", named(mark)), at: mark.shape }))];
}

/**
 * The better marks, around the places where one's own should be.
 * @type {(project: Project, reference: Mark[]) => import("../viewer/pane.js").Draw}
 */
export const drawReference = (project, reference) => (context, camera) =>
  toolFor(project).draw(context, camera, reference, () => ({ colour: "#7ee08a", rank: 1 }), false);
