/**
 * Which anodes hold each cathode, and where a stack is not sound. It follows labeling/geometry/structure.py, which
 * explains the method and the constants. Everything is in pitches, with `x` along the row of tips.
 *
 * @typedef {"missing_anode" | "missing_cathode" | "outer_cathode" | "doubled_plate" | "stray_mark"} Rule
 * @typedef {{x: number, y: number, mark?: number}} Plate A missing plate has no mark.
 * @typedef {{rule: Rule, x: number, y: number}} Fault
 */

import { clamp } from "./plane.js";
import { median, range, steps } from "./series.js";

const [DOUBLED, STRAY] = [0.2, 4];
const [ADRIFT_STEP, ADRIFT] = [1.5, 6];
const PLAIN_GAP = { missing_anode: 0.85, missing_cathode: 0.7 };
const LOOSE_END = 1;
const [LOOSE_EVIDENCE, LOOSE_CAP, PINCH] = [0.6, 0.7, 0.5];
const [END_EVIDENCE, PER_PITCH] = [0.3, 0.15];
const MOST_REPAIRS = 20;

/** @type {(a: Plate, b: Plate) => number} */
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Both rows come sorted by `x`. While one is empty, only the other's plain faults are found.
 * @type {(anodes: Plate[], cathodes: Plate[]) => {faults: Fault[], neighbours: Map<number | undefined, number[]>}}
 */
export function structureOf(anodes, cathodes) {
  const [anodeRow, cathodeRow] = [new Row(anodes, "missing_anode"), new Row(cathodes, "missing_cathode")];
  if (anodes.length && cathodes.length) balance(anodeRow, cathodeRow);
  const neighbours = new Map(
    cathodeRow.plates.map(({ mark }, n) => [
      mark,
      anodeRow.plates.slice(n, n + 2).flatMap(({ mark }) => mark ?? []),
    ]),
  );
  return { faults: [...anodeRow.faults, ...cathodeRow.faults].sort((a, b) => a.x - b.x), neighbours };
}

/** One polarity's plates, with its plain faults repaired. */
class Row {
  /**
   * @param {Plate[]} plates
   * @param {"missing_anode" | "missing_cathode"} gapRule
   */
  constructor(plates, gapRule) {
    /** @type {Plate[]} */
    this.plates = [...plates];
    this.gapRule = gapRule;
    /** @type {Fault[]} */
    this.faults = [];
    for (const n of range(1, plates.length).reverse()) {
      if (apart(plates[n], plates[n - 1]) < DOUBLED) this.remove(n);
    }
    while (this.#isCutAdrift(0)) this.remove(0);
    while (this.#isCutAdrift(this.plates.length - 2)) this.remove(this.plates.length - 1);
    const lasting = range(0, this.plates.length - 1).map((n) => this.#lastingRoom(n));
    for (const [n, room] of [...this.room().entries()].reverse()) {
      if (Math.min(room, lasting[n]) > PLAIN_GAP[gapRule]) this.fill(n, Math.round(room));
    }
  }

  /** For each step, how many more plates would fit at the spacing of the steps around it. */
  room() {
    const all = steps(this.plates.map(({ x }) => x));
    return all.map((step, n) => {
      const beside = [...all.slice(Math.max(n - 2, 0), n), ...all.slice(n + 1, n + 3)];
      return step / clamp(median([...beside, 1]), 0.5, 1.2) - 1;
    });
  }

  /**
   * The evidence that a plate is missing in each step, given how far the other row protrudes.
   * @type {(first: number, last: number) => number[]}
   */
  gaps(first, last) {
    return this.room().map((room, n) => {
      const pinch = this.gapRule === "missing_anode" ? clamp(n ? last : first, -1, 1) : 0;
      const loose = Math.min(LOOSE_EVIDENCE * ((room + 1) * (1 + PINCH * pinch) - 1), LOOSE_CAP);
      return this.#isOuter(n) ? loose : room;
    });
  }

  /** The evidence that each mark is one too many: its row is better spaced or straighter without it. */
  extras() {
    const line = median(this.plates.map(({ y }) => y));
    return this.plates.map(({ y, mark }, n) => {
      if (mark === undefined || this.plates.length === 1) return -Infinity;
      const beside = this.plates.slice(Math.max(n - 1, 0), n + 2);
      const crowding = beside.length - 1 - (beside[beside.length - 1].x - beside[0].x);
      return crowding - (beside.length < 3 ? 0.2 : 0) + Math.min(Math.abs(y - line) / STRAY, 2) ** 2 / 4;
    });
  }

  /** @param {number} step */
  fill(step, count = 1) {
    const [before, after] = this.plates.slice(step, step + 2);
    const [x, y] = [(before.x + after.x) / 2, (before.y + after.y) / 2];
    this.faults.push({ rule: this.gapRule, x, y });
    const spacing = (after.x - before.x) / (count + 1);
    this.plates.splice(step + 1, 0, ...range(1, count + 1).map((n) => ({ x: before.x + spacing * n, y })));
  }

  /** @param {number} n */
  remove(n) {
    const [plate] = this.plates.splice(n, 1);
    const nearest = Math.min(
      ...this.plates.slice(Math.max(n - 1, 0), n + 1).map((other) => apart(plate, other)),
    );
    this.faults.push({ rule: nearest > STRAY ? "stray_mark" : "doubled_plate", x: plate.x, y: plate.y });
  }

  /**
   * Add the plates that are missing before the first (`way` -1) or after the last (1).
   * @type {(way: number, count: number, rule: Rule) => void}
   */
  extend(way, count, rule) {
    const { x, y } = this.plates[way < 0 ? 0 : this.plates.length - 1];
    const added = range(1, count + 1).map((n) => ({ x: x + way * n, y }));
    this.plates = [...this.plates, ...added].sort((a, b) => a.x - b.x);
    if (count) this.faults.push({ rule, ...added[0] });
  }

  /**
   * The room in a step that the steps beside it do not take back, as they do when a tip only leans.
   * @param {number} step
   */
  #lastingRoom(step) {
    if (this.#isOuter(step)) return this.plates[step + 1].x - this.plates[step].x - 1 - LOOSE_END;
    return this.plates[step + 2].x - this.plates[step - 1].x - 3;
  }

  /** @param {number} step */
  #isOuter(step) {
    return step === 0 || step === this.plates.length - 2;
  }

  /** @param {number} step */
  #isCutAdrift(step) {
    if (this.plates.length <= 3) return false;
    const [before, after] = this.plates.slice(step, step + 2);
    return after.x - before.x > ADRIFT_STEP && apart(before, after) > ADRIFT;
  }
}

/**
 * Repair the rows until they hold n + 1 anodes and n cathodes.
 * @type {(anodes: Row, cathodes: Row) => void}
 */
function balance(anodes, cathodes) {
  for (let repairs = 0; ; repairs++) {
    const surplus = anodes.plates.length - cathodes.plates.length - 1;
    if (!surplus) return;
    const [short, long] = surplus > 0 ? [cathodes, anodes] : [anodes, cathodes];
    const sound = Math.sign(surplus) / 2;
    const first = short.plates[0].x - long.plates[0].x - sound;
    const last = long.plates[long.plates.length - 1].x - short.plates[short.plates.length - 1].x - sound;
    const [gaps, extras] = [short.gaps(first, last), long.extras()];
    const [gap, extra] = [Math.max(...gaps), Math.max(...extras)];
    const end = END_EVIDENCE + PER_PITCH * clamp(Math.max(first, last), 0, 1);
    if (repairs === MOST_REPAIRS || end >= Math.max(gap, extra)) {
      const missing = Math.abs(surplus);
      const before = clamp(Math.round((missing + first - last) / 2), 0, missing);
      const rule = surplus > 0 ? "missing_cathode" : "outer_cathode";
      short.extend(-1, before, rule);
      return short.extend(1, missing - before, rule);
    }
    if (gap >= extra) short.fill(gaps.lastIndexOf(gap));
    else long.remove(extras.lastIndexOf(extra));
  }
}
