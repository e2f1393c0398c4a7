/** Paints only the pixels on show, through a table of shades, so that cost does not grow with the image. */

import { clamp, clipped, sizeOf } from "../geometry/plane.js";

/**
 * @typedef {object} Look
 * @property {import("./pixels.js").Picture} picture
 * @property {number[]} window
 * @property {Uint32Array} shades
 * @property {import("./tone.js").Surroundings | null} surroundings Set for local contrast.
 */

const BACKDROP = "#0b0e12";
// From this zoom, pixels are squares.
const CRISP_ZOOM = 8;
// Local contrast gives every neighbourhood this share of the window as its spread, up to a gain.
const [TARGET_SPREAD, MAX_GAIN, KEPT_BRIGHTNESS] = [0.2, 5, 0.35];

const scratch = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
let buffer = new Uint32Array();

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("./camera.js").Camera} camera
 * @param {Look} look
 */
export function paintPicture(context, camera, look) {
  const { width, height, levels } = look.picture;
  context.fillStyle = BACKDROP;
  context.fillRect(0, 0, camera.size[0] + 1, camera.size[1] + 1);

  const n = clamp(
    Math.floor(0.25 - Math.log2(Math.max(...camera.scale) * devicePixelRatio)),
    0,
    levels.length - 1,
  );
  const part = clipped(
    camera.view.map((edge, side) => Math.floor(edge / 2 ** n) + (side < 2 ? -1 : 2)),
    [0, 0, levels[n].width, levels[n].height],
  );
  const [columns, rows] = sizeOf(part);
  if (!columns || !rows) return;
  if (scratch.canvas.width < columns) scratch.canvas.width = columns;
  if (scratch.canvas.height < rows) scratch.canvas.height = rows;
  scratch.putImageData(shaded(look, n, part), 0, 0);

  // The last pixel of a reduced level may reach past the image's edge.
  const covered = clipped(
    part.map((edge) => edge * 2 ** n),
    [0, 0, width, height],
  );
  const [sourceWidth, sourceHeight] = sizeOf(covered).map((side) => side / 2 ** n);
  const [left, top, right, bottom] = camera.toScreen(covered);
  context.imageSmoothingEnabled = camera.zoom < CRISP_ZOOM;
  context.drawImage(scratch.canvas, 0, 0, sourceWidth, sourceHeight, left, top, right - left, bottom - top);
}

/** @type {(look: Look, n: number, part: number[]) => ImageData} */
function shaded(look, n, [left, top, right, bottom]) {
  const { channels, levels } = look.picture;
  const { width, data } = levels[n];
  const [columns, rows] = [right - left, bottom - top];
  if (buffer.length < columns * rows) buffer = new Uint32Array(columns * rows);
  for (let y = top; y < bottom; y++) {
    let row = data.subarray((y * width + left) * channels, (y * width + right) * channels);
    if (look.surroundings) row = evened(look, look.surroundings, row, left, y, 2 ** n);
    (channels === 1 ? shadeGrey : shadeColour)(row, look.shades, buffer, (y - top) * columns);
  }
  return new ImageData(new Uint8ClampedArray(buffer.buffer, 0, 4 * columns * rows), columns, rows);
}

/** @typedef {(row: Uint8Array | Uint16Array, shades: Uint32Array, out: Uint32Array, at: number) => void} Shader */

/** @type {Shader} */
function shadeGrey(row, shades, out, at) {
  for (let n = 0; n < row.length; n++) out[at + n] = shades[row[n]];
}

/** @type {Shader} */
function shadeColour(row, shades, out, at) {
  for (let n = 0; n < row.length; n += 3) {
    out[at++] = (shades[row[n]] & 0xff) | (shades[row[n + 1]] & 0xff00) | (shades[row[n + 2]] & 0xffff0000);
  }
}

/**
 * A row with its local contrast raised.
 * @param {Look} look
 * @param {import("./tone.js").Surroundings} surroundings
 * @param {Uint8Array | Uint16Array} row
 * @param {number} left
 * @param {number} y
 * @param {number} size Of the row's pixels.
 */
function evened({ picture, window: [black, white] }, { cell, means, spreads }, row, left, y, size) {
  const v = clamp(((y + 0.5) * size) / cell - 0.5, 0, means.length - 1);
  const [above, below] = [Math.floor(v), Math.ceil(v)];
  /** @type {(grid: number[][], column: number) => number} */
  const between = (grid, column) =>
    grid[above][column] + (grid[below][column] - grid[above][column]) * (v - above);
  const target = TARGET_SPREAD * (white - black);
  const gains = means[0].map((_, column) => target / (between(spreads, column) + target / MAX_GAIN));
  const offsets = gains.map((gain, column) => {
    const mean = between(means, column);
    return KEPT_BRIGHTNESS * mean + ((1 - KEPT_BRIGHTNESS) * (black + white)) / 2 - gain * mean;
  });
  const result = row.slice();
  for (let n = 0; n < row.length; n++) {
    const u = clamp(
      ((left + Math.floor(n / picture.channels) + 0.5) * size) / cell - 0.5,
      0,
      gains.length - 1,
    );
    const before = Math.floor(u);
    const after = Math.ceil(u);
    const first = row[n] * gains[before] + offsets[before];
    const second = row[n] * gains[after] + offsets[after];
    result[n] = clamp(first + (second - first) * (u - before), 0, picture.depth - 1);
  }
  return result;
}
