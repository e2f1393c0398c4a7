/** A newcomer's practice: what each frame starts with, and what they are told to do. */

import { shifted } from "../geometry/plane.js";
import { t } from "../../lib/i18n.js";
import { surveysOf } from "../tools/survey.js";

/**
 * @typedef {import("../editor/marks.js").Mark} Mark
 *
 * @typedef {object} Exercise
 * @property {string} title
 * @property {[text: string, action?: import("../work/actions.js").Action, key?: number][]} steps
 * @property {(right: Mark[]) => Mark[]} start The marks to begin with, made from the right ones.
 */

/** @type {(row: Mark[], share: number) => Mark} */
const partWay = (row, share) => row[Math.floor(share * row.length)];

/** @type {(mark: Mark, by: number[], times: number) => Mark} */
const misplaced = (mark, by, times) => ({ ...mark, shape: shifted(mark.shape, by, times), score: 0.3 });

/** @type {Record<string, Exercise[]>} By the project's geometry. */
export const EXERCISES = {
  point: [
    {
      title: t("Mark both rows"),
      steps: [
        [t("Drag once along the tips of the long plates, the anodes.")],
        [t("Choose the cathodes."), "chooseClass", 1],
        [t("Drag along the line where the shorter plates end.")],
      ],
      start: () => [],
    },
    {
      title: t("Mend the warnings"),
      steps: [
        [t("Go to the next warning."), "nextIssue"],
        [t("Click a tip that has no point. A forked plate gets one point.")],
        [t("Select a point that is too many, and delete it."), "remove"],
      ],
      start(right) {
        const [{ stack, anodes, cathodes }] = surveysOf(right);
        const missing = partWay(anodes, 0.3);
        const doubled = misplaced(partWay(cathodes, 0.7), stack.across, 0.45 * stack.pitch);
        return [...right.filter((mark) => mark !== missing), doubled];
      },
    },
    {
      title: t("Check a suggestion"),
      steps: [
        [t("Raise the local contrast, to see plates under tabs and separators."), "localContrast"],
        [t("Go to the point that the model doubts."), "nextMark"],
        [t("Drag it to the end of its plate, or use the arrow keys.")],
        [t("Take back a slip."), "undo"],
      ],
      start(right) {
        const [{ stack, anodes }] = surveysOf(right);
        const short = partWay(anodes, 0.5);
        return right.map((mark) =>
          mark === short ? misplaced(mark, stack.along, -1.5 * stack.pitch) : mark,
        );
      },
    },
  ],
  box: [
    {
      title: t("Mark the defects"),
      steps: [
        [t("Choose a defect's class by its number, or click it."), "chooseClass"],
        [t("Drag a box closely round the defect.")],
        [t("Zoom in, to look for small ones."), "zoomIn"],
      ],
      start: () => [],
    },
    {
      title: t("Check a suggestion"),
      steps: [
        [t("Go to the box that the model doubts."), "nextMark"],
        [t("Drag it onto its defect. Its edges resize it.")],
        [t("Take back a slip."), "undo"],
      ],
      start: ([first, ...rest]) => [misplaced(first, [first.shape[2] - first.shape[0], 0], 0.5), ...rest],
    },
    {
      title: t("Find what was missed"),
      steps: [
        [t("Raise the local contrast, to see faint defects."), "localContrast"],
        [t("One defect has no box. Choose its class, and draw one.")],
      ],
      start: (right) => right.slice(1),
    },
  ],
};
