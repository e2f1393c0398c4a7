/** Points are open rings and diamonds, and lines stop short of them, so that the tip inside stays in view. */

import { clamp, contains, distance, dot, grown, minus, shifted } from "../geometry/plane.js";
import { t } from "../../lib/i18n.js";
import { circle, DIM, MUTED, polyline, SELECTED, tag, trace } from "../viewer/ink.js";
import { ANODE, surveysOf } from "./survey.js";

/**
 * @typedef {import("./types.js").Mark} Mark
 * @typedef {import("./types.js").Camera} Camera
 */

const [SMALLEST, LARGEST] = [3, 9];
const NUMBER_SPACING_PX = 15;
// In pitches.
const GAP = 1.7;

/** @type {(camera: Camera, stack: import("../geometry/stack.js").Stack) => number} */
function pitchOnScreen(camera, { pitch, across }) {
  return pitch * Math.hypot(...across.map((part, n) => part * camera.scale[n]));
}

/**
 * Small enough for the densest stack.
 * @type {(camera: Camera, marks: Mark[]) => number}
 */
export function radiusOf(camera, marks) {
  const pitches = surveysOf(marks).map(({ stack }) => pitchOnScreen(camera, stack));
  return clamp(0.27 * Math.min(...pitches), SMALLEST, LARGEST);
}

/** @type {import("./types.js").Tool["draw"]} */
export function drawPoints(context, camera, marks, styleOf, guides) {
  const radius = radiusOf(camera, marks);
  const onShow = grown([0, 0, ...camera.size], 40);
  const surveys = guides ? surveysOf(marks) : [];
  surveys.forEach((survey, n) => {
    drawGuides(context, camera, survey, styleOf, radius);
    if (surveys.length > 1) drawName(context, camera, survey.stack, n);
  });
  for (const mark of marks) {
    const at = camera.toScreen(mark.shape);
    if (!contains(onShow, at)) continue;
    const { colour, selected, doubtful, dim, rank = 0 } = styleOf(mark);
    context.globalAlpha = dim ? DIM : 1;
    outline(context, mark, at, radius + 3 * rank);
    trace(context, colour, clamp(radius / 3, 1, 2));
    if (selected || doubtful) {
      outline(context, mark, at, radius + 3.5);
      trace(context, SELECTED, 1.25, selected ? [] : [2, 3]);
    }
  }
  context.globalAlpha = 1;
}

/** @type {(context: CanvasRenderingContext2D, camera: Camera, stack: import("../geometry/stack.js").Stack, n: number) => void} */
function drawName(context, camera, { points, across }, n) {
  const outwards = minus([0, 0], across);
  const at = shifted(camera.toScreen(points[0]), outwards, NUMBER_SPACING_PX);
  tag(context, t("Stack {number}", { number: n + 1 }), at, MUTED, outwards);
}

/** @type {(context: CanvasRenderingContext2D, mark: Mark, at: number[], radius: number) => void} */
function outline(context, mark, [x, y], radius) {
  if (mark.key === ANODE) return circle(context, [x, y], radius);
  const reach = 1.25 * radius;
  // prettier-ignore
  polyline(context, [[x - reach, y], [x, y - reach], [x + reach, y], [x, y + reach]]);
  context.closePath();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {import("./survey.js").Survey} survey
 * @param {(mark: Mark) => import("./types.js").Style} styleOf
 * @param {number} radius
 */
function drawGuides(context, camera, { stack, anodes, cathodes }, styleOf, radius) {
  const onShow = grown([0, 0, ...camera.size], 40);
  const room = NUMBER_SPACING_PX * (1 + 0.6 * Math.abs(stack.across[0]));
  const every = [1, 2, 5, 10].find((plates) => plates * pitchOnScreen(camera, stack) >= room);
  for (const row of [anodes, cathodes].filter((row) => row.length)) {
    const { colour } = styleOf(row[0]);
    const isDim = row.some((mark) => styleOf(mark).dim);
    const places = row.map((mark) => camera.toScreen(mark.shape));
    context.beginPath();
    places.slice(1).forEach((to, n) => {
      const from = places[n];
      const clear = (radius + 2) / distance(from, to);
      // A line across a gap would run over the very tip that lacks its point.
      const isGap = dot(minus(row[n + 1].shape, row[n].shape), stack.across) > GAP * stack.pitch;
      if (clear >= 0.5 || isGap) return;
      context.moveTo(.../** @type {[number, number]} */ (shifted(from, minus(to, from), clear)));
      context.lineTo(.../** @type {[number, number]} */ (shifted(to, minus(from, to), clear)));
    });
    context.globalAlpha = isDim ? DIM : 1;
    trace(context, colour, 1);
    context.globalAlpha = 1;
    // Numbers go away from the overhang, which is what people look at.
    const outwards = shifted([0, 0], stack.along, row === anodes ? 1 : -1);
    places.forEach((at, n) => {
      if (every && (n + 1) % every === 0 && contains(onShow, at)) {
        tag(context, String(n + 1), shifted(at, outwards, radius + 22), isDim ? MUTED : colour, outwards);
      }
    });
  }
}
