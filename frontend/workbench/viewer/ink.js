/** Lines and words that can be read over black, white and anything between. */

import { boundsOf, grown } from "../geometry/plane.js";

export const [ACCENT, ALERT, SELECTED, MUTED] = ["#6cb6ff", "#ff5c7a", "#ffffff", "#9ba8b8"];
export const DIM = 0.45;
const HALO = "#000000c0";

/**
 * Stroke the current path.
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 * @param {number[]} dashes
 */
export function trace(context, colour, width = 1.5, dashes = []) {
  context.setLineDash(dashes);
  context.strokeStyle = HALO;
  context.lineWidth = width + 1.5;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} points
 */
export function polyline(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

/** @type {(context: CanvasRenderingContext2D, centre: number[], radius: number) => void} */
export function circle(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Words on a dark plate.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number[]} at
 * @param {string} colour
 * @param {number[]} side Which way the plate lies from `at`, from -1 to 1 on each axis.
 */
export function tag(context, text, [x, y], colour, side = [0, 0]) {
  context.font = "600 11px Inter, system-ui, sans-serif";
  const [width, height] = [context.measureText(text).width + 6, 14];
  const [left, top] = [x + ((side[0] - 1) * width) / 2, y + ((side[1] - 1) * height) / 2].map(Math.round);
  context.fillStyle = "#0b0e12e6";
  context.fillRect(left, top, width, height);
  context.fillStyle = colour;
  context.fillText(text, left + 3, top + 11);
}

/**
 * A ring around a point or a rectangle, with words beside it.
 * @type {(context: CanvasRenderingContext2D, at: number[], text: string, radius?: number) => void}
 */
export function drawPin(context, at, text, radius = 14) {
  const [left, top, right, bottom] = grown(boundsOf([at]), radius);
  context.beginPath();
  context.roundRect(left, top, right - left, bottom - top, radius);
  trace(context, ALERT, text ? 2 : 1.25, text ? [] : [4, 3]);
  if (!text) return;
  // Up and well to the right: clear of the neighbouring tips and their numbers, whichever way the row runs.
  const end = [right + 40, top];
  polyline(context, [[right, top + radius], end]);
  trace(context, ALERT, 1);
  tag(context, text, end, ALERT, [1, 0]);
}
