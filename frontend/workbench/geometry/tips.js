/**
 * Finds plate ends near a stroke, from the pixels alone.
 *
 * A row of ends is an edge with a comb on one side of it. At the anodes' ends the teeth are the plates; at the
 * cathodes' ends they are the gaps that the cathodes leave. So one search serves both, in either contrast.
 */

import { cheapest, distance, dot, minus, shifted } from "./plane.js";
import { directionAcross, pitchAlong, Ribbon } from "./ribbon.js";
import { average, bell, blurred, indexOfMax, median, quantiles, range, summit, valueAt } from "./series.js";

/**
 * @typedef {import("./plane.js").Coordinates} Point
 * @typedef {import("./ribbon.js").Brightness} Brightness
 * @typedef {(row: number, column: number) => number} Patch Rows cross the plates, and columns run along them.
 */

// The patch is sampled this many times a pitch, and all lengths below are in these samples.
const PITCH = 8;
const OVERSHOOT = 1.5 * PITCH;
const [EDGE_REACH, END_REACH, END_BLUR] = [2.5 * PITCH, 3 * PITCH, 1.5];
// Distances from the edge at which the comb is read, and at which a single tooth is centred.
const [COMB, NECK] = [range(2, 14), range(1, 6)];
const SLANTS = range(-5, 6).map((n) => n * 0.1);
// What a tooth must score to be taken, and what uneven spacing and a skipped tooth cost.
const [TOOTH_PRICE, UNEVEN_PRICE, SKIP_PRICE] = [0.1, 2, 1.2];
// The share of the typical step in brightness that ends need: at the row's ends, and between those.
const [LEAST_OUTER_STEP, LEAST_INNER_STEP] = [0.25, 0.06];
// The typical step must be this many times the noise.
const LEAST_CLARITY = 2;
const SNAP_PITCHES = 3;

/**
 * A point on the end of every plate that the stroke passes.
 * @param {Brightness} brightness
 * @param {Point[]} stroke
 * @param {number} [knownPitch]
 * @returns {{tips: Point[], pitch: number, across: Point}}
 */
export function tipsAlong(brightness, stroke, knownPitch) {
  const ribbon = new Ribbon(stroke);
  const { across, along } = ribbon;
  const pitch = knownPitch ?? pitchAlong(brightness, ribbon);
  if (!pitch) return { tips: [], pitch: 0, across };
  const unit = pitch / PITCH;
  const sample = brightness(unit);
  /** @param {number} row */
  const positionOf = (row) => ribbon.start + (row - OVERSHOOT) * unit;
  /** @type {Patch} */
  const patch = (row, column) =>
    sample(
      across[0] * positionOf(row) + along[0] * column * unit,
      across[1] * positionOf(row) + along[1] * column * unit,
    );

  const rows = range(0, Math.ceil(ribbon.length / unit) + 2 * OVERSHOOT);
  const { edge, rise } = edgeNear(
    patch,
    blurred(
      rows.map((row) => ribbon.offsetAt(positionOf(row)) / unit),
      PITCH / 2,
    ),
  );
  const [comb] = [-1, 1]
    .map((side) => combBeside(patch, edge, side, rise))
    .sort((a, b) => b.strength - a.strength);
  const ends = teethOf(comb.ridges)
    .filter((row) => row > OVERSHOOT - PITCH * 0.6 && row < rows.length - OVERSHOOT + PITCH * 0.6)
    .map((row) => endOf(patch, row, valueAt(edge, row), valueAt(comb.slants, row), rise))
    .map((end) => ({ ...end, row: middleOf(patch, end, comb.side, rise) }));
  const [typical] = quantiles(
    ends.map((end) => end.step),
    [0.7],
  );
  const isClear = typical > LEAST_CLARITY * median(ends.map((end) => end.noise));
  /** @param {{step: number}} end */
  const isStrong = (end) => isClear && end.step > LEAST_OUTER_STEP * typical;
  const tips = ends
    .slice(ends.findIndex(isStrong), ends.findLastIndex(isStrong) + 1)
    .filter((end) => end.step > LEAST_INNER_STEP * typical)
    // A wide tooth passes for two, until both are centred on it.
    .filter((end, n, kept) => n === 0 || end.row - kept[n - 1].row > 0.4 * PITCH)
    .map(({ row, column }) => ribbon.pointAt(positionOf(row), column * unit));
  return { tips, pitch, across };
}

/**
 * The plate end that a click means, if one is near.
 * @param {Brightness} brightness
 * @param {Point} at
 * @param {number} reach How far around to look, unless the pitch is known.
 * @param {number} [knownPitch]
 */
export function tipNear(brightness, at, reach, knownPitch) {
  const half = knownPitch ? SNAP_PITCHES * knownPitch : reach;
  const across = directionAcross(brightness, [...shifted(at, [-half, -half]), ...shifted(at, [half, half])]);
  const { tips, pitch } = tipsAlong(
    brightness,
    [shifted(at, across, -half), shifted(at, across, half)],
    knownPitch,
  );
  const onThisPlate = tips.filter((tip) => Math.abs(dot(minus(tip, at), across)) < 0.5 * pitch);
  return cheapest(onThisPlate, (tip) => distance(tip, at), pitch);
}

/**
 * For each row, the column near `guess` where the brightness changes most; and whether it rises there (1) or
 * falls (-1).
 * @param {Patch} patch
 * @param {number[]} guess
 */
function edgeNear(patch, guess) {
  const offsets = range(-EDGE_REACH, EDGE_REACH + 1);
  const changes = offsets.map((offset) =>
    blurred(
      guess.map((column, row) => patch(row, column + offset + 3) - patch(row, column + offset - 3)),
      0.7 * PITCH,
    ).map((change) => change * bell(offset, 1.2 * PITCH)),
  );
  const rise = Math.sign(average(changes.map(average))) || 1;
  const shifts = guess.map((_, row) => offsets[indexOfMax(changes.map((column) => rise * column[row]))]);
  return {
    rise,
    edge: blurred(
      guess.map((column, row) => column + shifts[row]),
      PITCH / 2,
    ),
  };
}

/**
 * How much each row looks like a tooth on one side of the edge, following the plates' slant there.
 * @param {Patch} patch
 * @param {number[]} edge
 * @param {number} side
 * @param {number} rise
 */
function combBeside(patch, edge, side, rise) {
  const trials = SLANTS.map((slant) => {
    const profile = edge.map((column, row) =>
      average(COMB.map((n) => patch(row + slant * side * n, column + side * n))),
    );
    const surroundings = blurred(profile, 0.4 * PITCH);
    const ridges = blurred(profile, 0.12 * PITCH).map(
      (value, row) => side * rise * (value - surroundings[row]),
    );
    return { ridges, contrast: blurred(ridges.map(Math.abs), 1.5 * PITCH) };
  });
  const chosen = edge.map((_, row) => indexOfMax(trials.map((trial) => trial.contrast[row])));
  const contrast = chosen.map((trial, row) => trials[trial].contrast[row]);
  const strength = median(contrast);
  return {
    side,
    strength,
    slants: chosen.map((trial) => SLANTS[trial]),
    // Judged against their neighbours, so that a blurred part of the row counts as much as a sharp one.
    ridges: chosen.map((trial, row) => trials[trial].ridges[row] / (contrast[row] + 0.3 * strength || 1)),
  };
}

/**
 * The rows that best combine strong ridges with even spacing, by dynamic programming.
 * @param {number[]} ridges
 */
function teethOf(ridges) {
  /** @type {number[]} */
  const scores = [];
  const previous = ridges.map((ridge, row) => {
    /** @param {number} before */
    const loss = (before) =>
      Math.min(UNEVEN_PRICE * Math.log((row - before) / PITCH) ** 2, SKIP_PRICE) - scores[before];
    const before = cheapest(range(0, row - PITCH / 2 + 1), loss, 0);
    scores.push(ridge - TOOTH_PRICE - (before === undefined ? 0 : loss(before)));
    return before;
  });
  const teeth = [];
  /** @type {number | undefined} */
  let row = indexOfMax(scores);
  for (; row !== undefined; row = previous[row]) teeth.unshift(summit(ridges, row));
  return teeth;
}

/**
 * Where one tooth ends: the steepest change along it, or further on if it fades out slowly.
 * @param {Patch} patch
 * @param {number} row
 * @param {number} column
 * @param {number} slant
 * @param {number} rise
 */
function endOf(patch, row, column, slant, rise) {
  // Towards the bright side, where a plate fades.
  const offsets = range(-END_REACH, END_REACH + 1).map((n) => n * rise);
  const raw = offsets.map((n) =>
    average([-1, 0, 1].map((aside) => patch(row + slant * n + aside, column + n))),
  );
  const line = blurred(raw, END_BLUR);
  const changes = line.map((_, n) => valueAt(line, n + 1) - valueAt(line, n - 1));
  const peak = indexOfMax(changes.map((change, n) => change * bell(offsets[n], 2 * PITCH)));
  const steepest = summit(changes, peak);
  let faded = steepest;
  while (faded < steepest + PITCH && valueAt(changes, faded) > bell(1, 1) * changes[peak]) faded += 0.25;
  // A sharp end is only as wide as this function's own blur makes it.
  const fade = Math.sqrt(Math.max((faded - steepest) ** 2 - END_BLUR ** 2 - 1, 0));
  const offset = valueAt(offsets, steepest + fade);
  return {
    slant,
    row: row + slant * offset,
    column: column + offset,
    step: valueAt(line, steepest + PITCH / 2) - valueAt(line, steepest - PITCH / 2),
    noise: 4 * median(raw.map((value, n) => Math.abs(value - line[n]))),
  };
}

/**
 * The row of a tooth's middle just short of its end, since plates often curl there.
 * @type {(patch: Patch, end: {row: number, column: number, slant: number}, side: number, rise: number) => number}
 */
function middleOf(patch, { row, column, slant }, side, rise) {
  const asides = range(-PITCH, PITCH + 1);
  const profile = asides.map((aside) =>
    average(NECK.map((n) => patch(row + aside + slant * side * n, column + side * n))),
  );
  const [fine, coarse] = [blurred(profile, 1), blurred(profile, 0.4 * PITCH)];
  const ridges = asides.map((aside, n) => side * rise * (fine[n] - coarse[n]) * bell(aside, 0.35 * PITCH));
  return row + valueAt(asides, summit(ridges, indexOfMax(ridges)));
}
