/** An image's exact pixels, from the format that labeling/imaging/renditions.py writes. */

import { clamp } from "../geometry/plane.js";
import { request } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";

/**
 * @typedef {{width: number, height: number, data: Uint8Array | Uint16Array}} Level
 *
 * @typedef {object} Picture
 * @property {number} width
 * @property {number} height
 * @property {number} channels
 * @property {number} depth The number of values that a pixel can take.
 * @property {number[]} range The values to show as black and as white.
 * @property {Level[]} levels The pixels, and then averages of 2 × 2 of the level before.
 */

const VERSION = 1;
const BIAS = 128;
const SMALLEST_LEVEL = 128;
// The next image is unpacked while someone works on this one, so it must leave room for their input.
const SLICE_MS = 5;

/**
 * @param {{id?: number, pixels?: string}} image A sample, or else the path of its pixels.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Picture>}
 */
export async function fetchPicture({ id, pixels = `samples/${id}/pixels/` }, signal) {
  const take = readerOf(await request(pixels, { signal }));
  const header = new Uint32Array(8);
  await take(new Uint8Array(header.buffer));
  const [version, width, height, channels, bytes, stripRows, ...range] = header;
  if (version !== VERSION) throw new Error(t("Platemark has been updated. Reload the page."));

  const levels = emptyLevels(width, height, channels, bytes);
  const stride = width * channels;
  const strip = new Uint8Array(stripRows * stride * bytes);
  const breathe = pacer();
  for (let top = 0; top < height; top += stripRows) {
    const bottom = Math.min(top + stripRows, height);
    const count = (bottom - top) * stride;
    await take(strip.subarray(0, count * bytes));
    unpack(strip, count, levels[0].data, top * stride, stride);
    for (let n = 1; n < levels.length; n++) {
      const end = bottom === height ? levels[n].height : bottom >> n;
      for (let y = top >> n; y < end; y++) halveRow(levels[n - 1], levels[n], y, channels);
    }
    await breathe();
  }
  // Reading to the end lets the browser keep the response. Nobody need wait for that.
  take(strip.subarray(0, 1)).catch(() => {});
  return { width, height, channels, depth: 256 ** bytes, range, levels };
}

/**
 * A function that gives the brightness at any place, interpolated, and averaged over about `blur` pixels.
 * @param {Picture} picture
 * @returns {(x: number, y: number) => number}
 */
export function samplerOf({ levels, channels }, blur = 1) {
  const n = clamp(Math.floor(Math.log2(blur)), 0, levels.length - 1);
  const { width, height, data } = levels[n];
  // Green stands in for brightness.
  const [shrink, channel] = [2 ** -n, channels >> 1];
  return (x, y) => {
    const u = clamp(x * shrink - 0.5, 0, width - 1);
    const v = clamp(y * shrink - 0.5, 0, height - 1);
    const column = u | 0;
    const row = v | 0;
    const at = (row * width + column) * channels + channel;
    const right = u > column ? channels : 0;
    const below = v > row ? at + width * channels : at;
    const upper = data[at] + (data[at + right] - data[at]) * (u - column);
    const lower = data[below] + (data[below + right] - data[below]) * (u - column);
    return upper + (lower - upper) * (v - row);
  };
}

/** @type {(width: number, height: number, channels: number, bytes: number) => Level[]} */
function emptyLevels(width, height, channels, bytes) {
  const level = {
    width,
    height,
    data: new (bytes === 1 ? Uint8Array : Uint16Array)(width * height * channels),
  };
  if (Math.max(width, height) <= SMALLEST_LEVEL) return [level];
  return [level, ...emptyLevels(Math.ceil(width / 2), Math.ceil(height / 2), channels, bytes)];
}

/** @type {(strip: Uint8Array, count: number, data: Level["data"], start: number, stride: number) => void} */
function unpack(strip, count, data, start, stride) {
  const isDeep = data.BYTES_PER_ELEMENT === 2;
  for (let n = 0, at = start; n < count; n++, at++) {
    const step = isDeep ? strip[n] | (strip[count + n] << 8) : strip[n];
    data[at] = step - BIAS + (at < stride ? 0 : data[at - stride]);
  }
}

/** @type {(from: Level, to: Level, y: number, channels: number) => void} */
function halveRow({ width, height, data }, to, y, channels) {
  const stride = width * channels;
  const down = 2 * y + 1 < height ? stride : 0;
  const halved = to.data;
  for (let channel = 0; channel < channels; channel++) {
    let at = 2 * y * stride + channel;
    let out = y * to.width * channels + channel;
    for (let x = 0; x < width; x += 2, at += 2 * channels, out += channels) {
      const right = x + 1 < width ? at + channels : at;
      halved[out] = (data[at] + data[right] + data[at + down] + data[right + down] + 2) >> 2;
    }
  }
}

/**
 * A function that fills an array with the response's next bytes.
 * @param {Response} response
 */
function readerOf(response) {
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
  /** @type {Uint8Array | undefined} */
  let rest = new Uint8Array();
  return async (/** @type {Uint8Array} */ target) => {
    for (let filled = 0; filled < target.length; ) {
      if (!rest?.length) rest = (await reader.read().catch(() => null))?.value;
      if (!rest) throw new Error(t("The connection broke before the whole image had arrived."));
      const part = rest.subarray(0, target.length - filled);
      target.set(part, filled);
      filled += part.length;
      rest = rest.subarray(part.length);
    }
  };
}

/** A function to await often. Timers are slowed in background tabs, so it pauses with a message. */
function pacer() {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    const { port1, port2 } = new MessageChannel();
    await new Promise((resume) => {
      port1.onmessage = resume;
      port2.postMessage(null);
    });
    port1.close();
    since = performance.now();
  };
}
