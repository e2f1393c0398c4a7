/** A stack of plates from its endpoints. It follows labeling/geometry/stack.py, and a browser test holds them equal. */

import { boundsOf, cheapest, clamp, distance, dot, mainAxis, mean, minus, shifted, sizeOf } from "./plane.js";
import { median, steps } from "./series.js";
import { structureOf } from "./structure.js";

/**
 * @typedef {import("./plane.js").Coordinates} Point
 * @typedef {{type: import("./structure.js").Rule, at: Point}} Oddity
 */

const LONE_PLATE_PITCH = 10;
// A mark this many times further from its row than most has no say in the row's direction.
const STRAY = 6;

export class Stack {
  /**
   * @param {Point[]} anodes
   * @param {Point[]} cathodes
   */
  constructor(anodes, cathodes) {
    /** Along the row of tips. */
    this.across = rowDirection([anodes, cathodes]);
    /** From the cathode ends to the anode ends. */
    this.along = [this.across[1], -this.across[0]];
    if (anodes.length && cathodes.length && this.#reach(anodes) < this.#reach(cathodes)) {
      this.along = minus([0, 0], this.along);
    }
    this.anodes = this.#sorted(anodes);
    this.cathodes = this.#sorted(cathodes);
    const gaps = [this.anodes, this.cathodes].flatMap((row) => steps(this.#positions(row)));
    this.pitch = gaps.length ? Math.max(median(gaps), 1) : LONE_PLATE_PITCH;
    /** @param {Point[]} row */
    const platesOf = (row) =>
      row.map((at, mark) => ({
        x: dot(at, this.across) / this.pitch,
        y: dot(at, this.along) / this.pitch,
        mark,
      }));
    const { faults, neighbours } = structureOf(platesOf(this.anodes), platesOf(this.cathodes));
    /** For each cathode, the indexes of the anodes beside it. */
    this.neighbours = this.cathodes.map((_, n) => neighbours.get(n) ?? []);
    /** @type {Oddity[]} One for each fault, in order along the row. */
    this.oddities = faults.map(({ rule, x, y }) => ({
      type: rule,
      at: shifted(shifted([0, 0], this.across, x * this.pitch), this.along, y * this.pitch),
    }));
  }

  /** For each cathode, the pixels by which the anodes beside it pass it. */
  overhangs() {
    return this.neighbours.map((beside, n) =>
      beside.map((anode) => dot(minus(this.anodes[anode], this.cathodes[n]), this.along)),
    );
  }

  get points() {
    return [...this.anodes, ...this.cathodes];
  }

  /** @param {Point[]} row */
  #reach(row) {
    return median(row.map((point) => dot(point, this.along)));
  }

  /** @param {Point[]} row */
  #sorted(row) {
    return row.toSorted((a, b) => dot(minus(a, b), this.across));
  }

  /** @param {Point[]} row */
  #positions(row) {
    return row.map((point) => dot(point, this.across));
  }
}

/**
 * The axis that the rows share. A stray mark far from its row must not turn it.
 * @param {Point[][]} all
 */
function rowDirection(all) {
  const rows = all.filter((row) => row.length > 1);
  if (!rows.length) return [0, 1];
  const spreads = rows.map((row) => {
    const middle = [0, 1].map((axis) => median(row.map((point) => point[axis])));
    return row.map((point) => minus(point, middle));
  });
  const reach = median(spreads.flat().map(([x, y]) => Math.hypot(x, y)));
  const [x, y] = mainAxis(
    spreads.flat().map((offset) => shifted([0, 0], offset, Math.min(reach / Math.hypot(...offset, 1e-9), 1))),
  );
  const astray = spreads.map((spread) => spread.map((offset) => Math.abs(dot(offset, [y, -x]))));
  const limit = STRAY * median(astray.flat()) + 1;
  const kept = rows.map((row, r) => row.filter((_, n) => astray[r][n] <= limit));
  return mainAxis(kept.filter((row) => row.length).flatMap(centred));
}

/** @param {Point[]} row */
function centred(row) {
  const middle = mean(row);
  return row.map((point) => minus(point, middle));
}

// Marks of one polarity within this many usual spacings of each other form a row, if there are this many.
const [ROW_LINK, SHORTEST_ROW] = [3.4, 3];
// Fewer marks than this are strays, and no stack of their own.
const SMALLEST_STACK = 5;
// Marks in more rows than this are scattered, and are not worth the time that sorting them would take.
const MOST_ROWS = 40;
// Stacks side by side leave at least this many pitches free in both rows.
const STACK_GAP = 2.5;
// Plates are long, so a step beside a row counts this many times a step along its plates.
const SIDEWAYS = 10;
// The outer tips may stand this many pitches past the ends of the other row.
const FAN = 2.5;

/**
 * The stacks that these points make, left to right or top to bottom.
 * Every point is in exactly one, so a stray mark joins the nearest. No points make one empty stack.
 * @type {(anodes: Point[], cathodes: Point[]) => Stack[]}
 */
export function stacksOf(anodes, cathodes) {
  const [anodeRows, cathodeRows] = [anodes, cathodes].map(rowsOf);
  if (anodeRows.length + cathodeRows.length > MOST_ROWS) return [new Stack(anodes, cathodes)];
  const cathodeSeeds = cathodeRows.map((row) => new Seed(row));
  const loneRows = anodeRows.filter((row) => !cathodeSeeds.some((seed) => seed.faces(row)));
  const seeds = [...cathodeSeeds, ...loneRows.map((row) => new Seed(row))];
  if (seeds.length < 2) return [new Stack(anodes, cathodes)];
  const owners = new Map(
    [...anodes, ...cathodes].map((point) => [point, cheapest(seeds, (seed) => seed.distanceTo(point))]),
  );
  for (const [row, seed] of wholeRows(anodeRows, seeds)) row.forEach((point) => owners.set(point, seed));
  const parts = seeds.map((seed) => {
    /** @param {Point} point */
    const isOwned = (point) => owners.get(point) === seed;
    return new Stack(anodes.filter(isOwned), cathodes.filter(isOwned));
  });
  const stacks = joined(parts.filter((part) => part.points.length));
  const [width, height] = sizeOf(boundsOf(stacks.map((stack) => mean(stack.points))));
  const axis = width >= height ? 0 : 1;
  return stacks.sort((a, b) => mean(a.points)[axis] - mean(b.points)[axis]);
}

/**
 * Each run of marks that lie close together.
 * @param {Point[]} points
 */
function rowsOf(points) {
  if (points.length < SHORTEST_ROW) return [];
  // The second neighbour gives the spacing, because a doubled mark is its twin's first.
  const spacing = median(points.map((a) => Float64Array.from(points, (b) => distance(a, b)).sort()[2]));
  const [rows, free] = [/** @type {Point[][]} */ ([]), new Set(points)];
  for (const first of free) {
    const row = [first];
    free.delete(first);
    for (const point of row) {
      for (const other of free) {
        if (distance(point, other) <= ROW_LINK * spacing && free.delete(other)) row.push(other);
      }
    }
    rows.push(row);
  }
  return rows.filter((row) => row.length >= SHORTEST_ROW);
}

/** A row around which a stack is gathered. */
class Seed {
  /** @param {Point[]} row */
  constructor(row) {
    this.size = row.length;
    this.middle = mean(row);
    this.across = mainAxis(centred(row));
    const span = row.map((point) => dot(point, this.across));
    const [first, last] = [Math.min(...span), Math.max(...span)];
    const fan = (FAN * (last - first)) / Math.max(row.length - 1, 1);
    this.ends = [first - fan, last + fan];
  }

  /** @param {Point[]} points */
  faces(points) {
    return 2 * points.filter((point) => !this.#beyond(point)).length >= Math.min(points.length, this.size);
  }

  /** @param {Point} point */
  distanceTo(point) {
    const offLine = dot(minus(point, this.middle), [this.across[1], -this.across[0]]);
    return SIDEWAYS * this.#beyond(point) + Math.abs(offLine);
  }

  /** @param {Point} point */
  #beyond(point) {
    const position = dot(point, this.across);
    return Math.abs(position - clamp(position, this.ends[0], this.ends[1]));
  }
}

/**
 * The seed of each anode row that can stay whole: its tips may be nearer to a facing cell's cathodes.
 * @type {(rows: Point[][], seeds: Seed[]) => Map<Point[], Seed>}
 */
function wholeRows(rows, seeds) {
  const pairs = rows.flatMap((row) =>
    seeds
      .filter((seed) => seed.faces(row))
      .map((seed) => ({ row, seed, apart: median(row.map((point) => seed.distanceTo(point))) })),
  );
  const [placed, taken] = [new Map(), new Map()];
  for (const { row, seed } of pairs.sort((a, b) => a.apart - b.apart)) {
    const anodes = (taken.get(seed) ?? 0) + row.length;
    if (placed.has(row) || anodes > seed.size + SHORTEST_ROW) continue;
    placed.set(row, seed);
    taken.set(seed, anodes);
  }
  return placed;
}

/**
 * Put together the parts of a stack whose rows are broken, and give strays to the nearest stack.
 * @param {Stack[]} parts
 */
function joined(parts) {
  let waiting = [...parts].sort((a, b) => b.points.length - a.points.length);
  /** @type {Stack[]} */
  const stacks = [];
  while (waiting.length) {
    let stack = /** @type {Stack} */ (waiting.shift());
    for (;;) {
      const pieces = waiting.filter((part) => continues(stack, part));
      if (!pieces.length) break;
      waiting = waiting.filter((part) => !pieces.includes(part));
      stack = union([stack, ...pieces]);
    }
    const host = cheapest(stacks, (other) => new Seed(other.points).distanceTo(stack.points[0]));
    if (host && stack.points.length < SMALLEST_STACK) stacks[stacks.indexOf(host)] = union([host, stack]);
    else stacks.push(stack);
  }
  return stacks;
}

/**
 * Whether a part takes up where a row of the stack leaves off, and is no second layer of plates.
 * @type {(stack: Stack, part: Stack) => boolean}
 */
function continues(stack, part) {
  /** @type {(ours: Point[], point: Point) => number} */
  const pitchesTo = (ours, point) =>
    Math.min(...ours.map((our) => Math.abs(dot(minus(our, point), stack.across)))) / stack.pitch;
  const nearest = /** @type {const} */ (["anodes", "cathodes"])
    .filter((key) => stack[key].length && part[key].length)
    .map((key) => part[key].map((point) => pitchesTo(stack[key], point)).sort((a, b) => a - b));
  const isLayer = nearest.every((row) => row[SHORTEST_ROW - 1] <= 0.5);
  return !nearest.length || (!isLayer && nearest.some((row) => row[0] < STACK_GAP));
}

/** @param {Stack[]} stacks */
function union(stacks) {
  return new Stack(
    stacks.flatMap((stack) => stack.anodes),
    stacks.flatMap((stack) => stack.cathodes),
  );
}
