import { useLayoutEffect, useState } from "../vendor/hooks.js";

/** State that changes too often, or too far from a component, to live in one. */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  changed() {
    for (const listener of this.#listeners) listener();
  }

  /** @param {Partial<this> | Record<string, unknown>} fields */
  set(fields) {
    Object.assign(this, fields);
    this.changed();
  }
}

/**
 * Render again whenever the store changes.
 * @param {Store} store
 */
export function useStore(store) {
  const [, setTurn] = useState(0);
  useLayoutEffect(() => store.subscribe(() => setTurn((turn) => turn + 1)), [store]);
}
