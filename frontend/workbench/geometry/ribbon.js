/** The pixels along a stroke, straightened, and the stripes that cross them. */

import { clamp, dot, mainAxis, mean, minus, shifted, sizeOf } from "./plane.js";
import { average, blurred, indexOf, median, range, steps, sum, summit, valueAt } from "./series.js";

/**
 * @typedef {import("./plane.js").Coordinates} Point
 * @typedef {(blur: number) => (x: number, y: number) => number} Brightness Averaged over `blur` pixels.
 */

const [MIN_PITCH_PX, PITCH_SAMPLES] = [3.5, 600];
const DIRECTION_PROBES = 28;

/** Coordinates in which a stroke is straight: `position` runs along it, and `offset` away from it. */
export class Ribbon {
  /** @param {Point[]} stroke */
  constructor(stroke) {
    const middle = mean(stroke);
    this.across = mainAxis(stroke.map((point) => minus(point, middle)));
    this.along = [this.across[1], -this.across[0]];
    const sorted = stroke.toSorted((a, b) => dot(minus(a, b), this.across));
    this.positions = sorted.map((point) => dot(point, this.across));
    this.offsets = sorted.map((point) => dot(point, this.along));
    this.start = this.positions[0];
    this.length = this.positions[sorted.length - 1] - this.start;
  }

  /** @param {number} position */
  offsetAt(position) {
    return valueAt(this.offsets, indexOf(this.positions, position));
  }

  /** @type {(position: number, offset: number) => Point} */
  pointAt = (position, offset) => shifted(shifted([0, 0], this.across, position), this.along, offset);
}

/**
 * The distance at which stripes repeat along a stroke.
 * @param {Brightness} brightness
 * @param {Ribbon} ribbon
 */
export function pitchAlong(brightness, ribbon) {
  const step = Math.max(ribbon.length / PITCH_SAMPLES, 0.7);
  const sample = brightness(step);
  const positions = range(0, ribbon.length / step).map((n) => ribbon.start + n * step);
  const centres = positions.map((position) => ribbon.pointAt(position, ribbon.offsetAt(position)));
  const lane = Math.max(ribbon.length / 50, 3);
  const slopes = range(-5, 6).map((n) => {
    const profile = centres.map((centre) =>
      sum(
        range(-2, 3).map((part) =>
          sample(.../** @type {[number, number]} */ (shifted(centre, ribbon.along, (n + part / 4) * lane))),
        ),
      ),
    );
    return steps(blurred(profile, 1.2));
  });
  // One hard edge, such as a tray's, must not outweigh twenty faint plates.
  const limit = 2 * Math.max(...slopes.map((slope) => median(slope.map(Math.abs))));
  const tamed = slopes.map((slope) => slope.map((value) => clamp(value, -limit, limit)));
  const likeness = range(0, positions.length / 2).map((lag) =>
    sum(tamed.map((slope) => overlap(slope, lag))),
  );
  const peaks = range(Math.ceil(MIN_PITCH_PX / step), likeness.length - 1)
    .filter((lag) => likeness[lag] > likeness[lag - 1] && likeness[lag] >= likeness[lag + 1])
    .map((lag) => ({ lag, height: likeness[lag] - average(likeness.slice(lag * 0.35, lag * 0.65 + 1)) }));
  // Multiples of the pitch repeat as well as it does.
  const highest = Math.max(...peaks.map((peak) => peak.height));
  const first = peaks.find((peak) => peak.height > 0.6 * highest);
  return first && summit(likeness, first.lag) * step;
}

/**
 * The unit vector across the stripes in a rectangle.
 * @param {Brightness} brightness
 * @param {number[]} rectangle
 */
export function directionAcross(brightness, rectangle) {
  const [width, height] = sizeOf(rectangle);
  const reach = Math.max(width / 200, height / 200, 1.2);
  const sample = brightness(reach);
  const gradients = range(0, DIRECTION_PROBES ** 2).map((n) => {
    // Steps of the golden ratio never fall in with the stripes' own rhythm.
    const x = rectangle[0] + width * ((n * 0.6180339887) % 1);
    const y = rectangle[1] + (height * n) / DIRECTION_PROBES ** 2;
    const gradient = [
      sample(x + reach, y) - sample(x - reach, y),
      sample(x, y + reach) - sample(x, y - reach),
    ];
    return gradient.map((part) => part / (Math.hypot(...gradient) ** 0.5 || 1));
  });
  return mainAxis(gradients);
}

/** @type {(values: number[], lag: number) => number} */
function overlap(values, lag) {
  let total = 0;
  for (let n = lag; n < values.length; n++) total += values[n] * values[n - lag];
  return total;
}
