/** From stored values to shades on the screen. */

import { clamp, clipped, sizeOf } from "../geometry/plane.js";
import { blurred, quantiles, range } from "../geometry/series.js";
import { samplerOf } from "./pixels.js";

/**
 * @typedef {import("./pixels.js").Picture} Picture
 * @typedef {{cell: number, means: number[][], spreads: number[][]}} Surroundings Rows of square cells.
 */

const PROBES = 96;
const CLIPPED_SHARE = 0.005;
const CELL_PROBES = 3;

/**
 * The values to show as black and as white, so that one rectangle has the screen's whole range.
 * @param {Picture} picture
 * @param {number[]} rectangle
 */
export function windowFor(picture, rectangle) {
  const inside = clipped(rectangle, [0, 0, picture.width, picture.height]);
  const [across, down] = sizeOf(inside).map((side) => side / PROBES);
  const sample = samplerOf(picture);
  const values = range(0, PROBES ** 2).map((n) =>
    sample(inside[0] + ((n % PROBES) + 0.5) * across, inside[1] + (Math.floor(n / PROBES) + 0.5) * down),
  );
  const [black, white] = quantiles(values, [CLIPPED_SHARE, 1 - CLIPPED_SHARE]);
  return white - black < 2 ? picture.range : [black, white];
}

/**
 * For every stored value, an opaque grey as ImageData holds it.
 * @type {(depth: number, window: number[], gamma: number, inverted: boolean) => Uint32Array}
 */
export function shadesFor(depth, [black, white], gamma, inverted) {
  /** @param {number} share */
  const grey = (share) => 0xff000000 | (0x010101 * Math.round(255 * (inverted ? 1 - share : share)));
  const [first, last] = [clamp(Math.ceil(black), 0, depth), clamp(Math.ceil(white), 0, depth)];
  const shades = new Uint32Array(depth).fill(grey(0), 0, first).fill(grey(1), last);
  for (let value = first; value < last; value++) {
    shades[value] = grey(((value - black) / (white - black)) ** (1 / gamma));
  }
  return shades;
}

/**
 * The mean and the spread of the brightness around each place, which local contrast evens out.
 * @param {Picture} picture
 * @param {number} cell
 * @returns {Surroundings}
 */
export function surroundingsOf(picture, cell) {
  const sample = samplerOf(picture);
  const probes = range(0, CELL_PROBES).map((n) => (n + 0.5) / CELL_PROBES);
  /** @param {number} power */
  const moments = (power) =>
    smoothed(
      range(0, Math.ceil(picture.height / cell)).map((row) =>
        range(0, Math.ceil(picture.width / cell)).map((column) => {
          let total = 0;
          for (const y of probes) {
            for (const x of probes) total += sample((column + x) * cell, (row + y) * cell) ** power;
          }
          return total / CELL_PROBES ** 2;
        }),
      ),
    );
  const means = moments(1);
  const spreads = moments(2).map((row, y) =>
    row.map((square, x) => Math.abs(square - means[y][x] ** 2) ** 0.5),
  );
  return { cell, means, spreads };
}

/** @param {number[][]} rows */
function smoothed(rows) {
  /** @param {number[][]} grid */
  const turnedAndBlurred = (grid) =>
    grid[0].map((_, x) =>
      blurred(
        grid.map((row) => row[x]),
        1,
      ),
    );
  return turnedAndBlurred(turnedAndBlurred(rows));
}
