/**
 * Shapes as the screens hold them. Marks, and lists of marks, are replaced and never changed.
 *
 * @typedef {object} Mark
 * @property {number} id
 * @property {string} key Its class.
 * @property {number[]} shape
 * @property {string} assist What helped to place it: "", "snap", "stroke" or "model".
 * @property {number} [score] The model's confidence, until someone touches the mark.
 */

import { classColour, className } from "../../lib/project.js";

export const MAX_MARKS = 2000;

let lastId = 0;

/** @type {(key: string, shape: number[], assist?: string, score?: number) => Mark} */
export const newMark = (key, shape, assist = "", score = undefined) => ({
  id: ++lastId,
  key,
  shape,
  assist,
  score,
});

/**
 * A mark that someone has moved is their own.
 * @type {(mark: Mark, shape: number[]) => Mark}
 */
export const reshaped = ({ id, key }, shape) => ({ id, key, shape, assist: "" });

/**
 * @param {{shapes: import("../../lib/types.js").Shapes, assists?: Record<string, string[]>}} work
 * @param {import("../work/types.js").Task["prelabel"]} [prelabel] Gives its scores to marks that are unchanged.
 */
export function marksOf({ shapes, assists }, prelabel) {
  return Object.entries(shapes).flatMap(([key, rows]) => {
    const scores = new Map(
      prelabel?.shapes[key]?.map((shape, n) => [String(shape), prelabel.scores[key]?.[n]]),
    );
    return rows.map((shape, n) => newMark(key, shape, assists?.[key]?.[n], scores.get(String(shape))));
  });
}

/** @param {Mark[]} marks */
export function workOf(marks) {
  const keys = [...new Set(marks.map((mark) => mark.key))];
  /** @type {<T>(value: (mark: Mark) => T) => Record<string, T[]>} */
  const byClass = (value) =>
    Object.fromEntries(keys.map((key) => [key, marks.filter((mark) => mark.key === key).map(value)]));
  return { shapes: byClass((mark) => mark.shape), assists: byClass((mark) => mark.assist) };
}

/** @type {(project: import("../../lib/types.js").Project, mark: Mark) => import("../tools/types.js").Style} */
export const classStyle = (project, { key }) => ({
  colour: classColour(project, key),
  name: className(project, key),
});
