/** A stack of plates from its endpoints. It follows labeling/stack.py, and a browser test holds them equal. */

import { cheapest, dot, mainAxis, mean, minus } from "./plane.js";
import { indexOf, median, range, steps, sum } from "./series.js";

/**
 * @typedef {import("./plane.js").Coordinates} Point
 * @typedef {{type: "gap" | "double" | "alternation", at: Point}} Oddity
 */

const LONE_PLATE_PITCH = 10;
// Steps between neighbours of one polarity, in pitches, that suggest a missing plate or a doubled mark.
export const [GAP, DOUBLE] = [1.7, 0.35];
// Slides of the cathode row, in pitches, tried to fit it between the anodes; the nearest wins a tie.
const SLIDES = range(-16, 17)
  .map((eighths) => eighths / 8)
  .sort((a, b) => Math.abs(a) - Math.abs(b));

export class Stack {
  /**
   * @param {Point[]} anodes
   * @param {Point[]} cathodes
   */
  constructor(anodes, cathodes) {
    const spread = [anodes, cathodes].filter((row) => row.length > 1).flatMap(centred);
    /** Along the row of tips. */
    this.across = spread.length ? mainAxis(spread) : [0, 1];
    /** From the cathode ends to the anode ends. */
    this.along = [this.across[1], -this.across[0]];
    if (anodes.length && cathodes.length && dot(minus(mean(anodes), mean(cathodes)), this.along) < 0) {
      this.along = minus([0, 0], this.along);
    }
    this.anodes = this.#sorted(anodes);
    this.cathodes = this.#sorted(cathodes);
    const gaps = [this.anodes, this.cathodes].flatMap((row) => steps(this.#positions(row)));
    this.pitch = gaps.length ? Math.max(median(gaps), 1) : LONE_PLATE_PITCH;
    this.unevenSteps = [this.anodes, this.cathodes].flatMap((row) => this.#unevenStepsOf(row));
    /** For each cathode, the number of anodes before it: 1, 2, … n in a sound cell. */
    this.slots = this.#slots();
  }

  /** For each cathode, the pixels by which the anodes beside it pass it. */
  overhangs() {
    return this.slots.map((slot, n) =>
      this.anodes
        .slice(Math.max(slot - 1, 0), slot + 1)
        .map((anode) => dot(minus(anode, this.cathodes[n]), this.along)),
    );
  }

  /** Whether the counts would be a sound cell's with every gap filled and every double made single. */
  get mendsToSound() {
    const [anodes, cathodes] = [this.anodes, this.cathodes].map(
      (row) => row.length + sum(this.#unevenStepsOf(row).map(({ type }) => (type === "gap" ? 1 : -1))),
    );
    return anodes === cathodes + 1;
  }

  /** @returns {Oddity[]} */
  brokenAlternation() {
    const { anodes, cathodes, slots } = this;
    const held = Array(anodes.length + 1).fill(0);
    for (const slot of slots) held[slot]++;
    const empty = range(1, anodes.length).filter((slot) => !held[slot]);
    return [
      ...empty.map((slot) => mean(anodes.slice(slot - 1, slot + 1))),
      ...cathodes.filter((_, n) => held[slots[n]] > 1 || slots[n] === 0 || slots[n] === anodes.length),
    ].map((at) => ({ type: "alternation", at }));
  }

  /** @param {Point[]} row */
  #sorted(row) {
    return row.toSorted((a, b) => dot(minus(a, b), this.across));
  }

  /** @param {Point[]} row */
  #positions(row) {
    return row.map((point) => dot(point, this.across));
  }

  /**
   * @param {Point[]} row
   * @returns {Oddity[]}
   */
  #unevenStepsOf(row) {
    return steps(this.#positions(row)).flatMap((step, n) => {
      const type = step > GAP * this.pitch ? "gap" : step < DOUBLE * this.pitch ? "double" : null;
      return type ? [{ type, at: mean(row.slice(n, n + 2)) }] : [];
    });
  }

  #slots() {
    const [anodes, cathodes] = [this.#positions(this.anodes), this.#positions(this.cathodes)];
    // Tips fan out or converge, so order is a safer guide than position.
    if (anodes.length === cathodes.length + 1 && !this.unevenSteps.length) return range(1, anodes.length);
    /** @param {number} position */
    const misfit = (position) =>
      position >= anodes[0] && position <= anodes[anodes.length - 1]
        ? Math.abs((indexOf(anodes, position) % 1) - 0.5)
        : 1;
    // Plates meet a staggered row at a slant, which slides one row along the other.
    const slide = cheapest(
      anodes.length < 2 ? [] : SLIDES,
      (slide) => sum(cathodes.map((at) => misfit(at + slide * this.pitch))) + 0.1 * Math.abs(slide),
    );
    return cathodes.map((at) => anodes.filter((anode) => anode < at + (slide ?? 0) * this.pitch).length);
  }
}

/** @param {Point[]} row */
function centred(row) {
  const middle = mean(row);
  return row.map((point) => minus(point, middle));
}
