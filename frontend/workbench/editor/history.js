const DEPTH = 300;

/**
 * Undo and redo over states that never change.
 * @template T
 */
export class History {
  /** @type {T[]} */
  past = [];
  /** @type {T[]} */
  future = [];

  /** @param {T} present */
  constructor(present) {
    this.present = present;
  }

  /**
   * @param {T} state
   * @param {boolean} continues Whether it is more of the last step, as from a key held down.
   */
  push(state, continues) {
    if (!continues) this.past = [...this.past.slice(1 - DEPTH), this.present];
    this.present = state;
    this.future = [];
  }

  undo() {
    return this.#step(this.past, this.future);
  }

  redo() {
    return this.#step(this.future, this.past);
  }

  /** @type {(from: T[], to: T[]) => boolean} */
  #step = (from, to) => {
    if (!from.length) return false;
    to.push(this.present);
    this.present = /** @type {T} */ (from.pop());
    return true;
  };
}
