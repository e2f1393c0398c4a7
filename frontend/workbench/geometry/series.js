/** Lists of numbers. */

import { clamp } from "./plane.js";

/** @type {(values: number[]) => number} */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @type {(values: number[]) => number} */
export const average = (values) => sum(values) / values.length;

/** @type {(values: number[]) => number[]} */
export const steps = (values) => values.slice(1).map((value, n) => value - values[n]);

/**
 * Whole numbers from `start` up to but not including `end`.
 * @type {(start: number, end: number) => number[]}
 */
export function range(start, end) {
  const numbers = [];
  for (let n = start; n < end; n++) numbers.push(n);
  return numbers;
}

/**
 * The value at a fractional index. Beyond either end, it is the value there.
 * @type {(values: ArrayLike<number>, index: number) => number}
 */
export function valueAt(values, index) {
  const position = clamp(index, 0, values.length - 1);
  const [before, after] = [values[Math.floor(position)], values[Math.ceil(position)]];
  return before + (after - before) * (position % 1);
}

/** @type {(values: ArrayLike<number>, shares: number[]) => number[]} */
export function quantiles(values, shares) {
  const sorted = Float64Array.from(values).sort();
  return shares.map((share) => valueAt(sorted, share * (sorted.length - 1)));
}

/** @type {(values: number[]) => number} */
export const median = (values) => quantiles(values, [0.5])[0];

/**
 * The fractional index at which a value falls in a rising list: the inverse of `valueAt`.
 * @type {(rising: number[], value: number) => number}
 */
export function indexOf(rising, value) {
  let [after, end] = [0, rising.length];
  while (after < end) {
    const middle = (after + end) >> 1;
    if (rising[middle] > value) end = middle;
    else after = middle + 1;
  }
  if (after === 0 || after === rising.length) return Math.max(after - 1, 0);
  return after - 1 + (value - rising[after - 1]) / (rising[after] - rising[after - 1]);
}

/** @type {(offset: number, sigma: number) => number} */
export const bell = (offset, sigma) => Math.exp(-0.5 * (offset / sigma) ** 2);

/** @type {(values: number[], sigma: number) => number[]} */
export function blurred(values, sigma) {
  const reach = Math.ceil(2.5 * sigma);
  const weights = range(-reach, reach + 1).map((offset) => bell(offset, sigma));
  const total = sum(weights);
  return values.map((_, centre) => {
    let value = 0;
    for (let n = 0; n < weights.length; n++) {
      value += weights[n] * values[clamp(centre + n - reach, 0, values.length - 1)];
    }
    return value / total;
  });
}

/**
 * Where a parabola through a value and its neighbours peaks, within half a step of it.
 * @type {(values: number[], index: number) => number}
 */
export function summit(values, index) {
  const [before, here, after] = [values[index - 1], values[index], values[index + 1]];
  const bend = before - 2 * here + after;
  return bend < 0 ? index + clamp((before - after) / (2 * bend), -0.5, 0.5) : index;
}

/** @type {(values: number[]) => number} */
export const indexOfMax = (values) => values.indexOf(Math.max(...values));

/**
 * The next or the previous place in a ring. From -1, that is its first or its last.
 * @type {(place: number, way: number, length: number) => number}
 */
export const following = (place, way, length) => (Math.max(place, way < 0 ? 0 : -1) + way + length) % length;
