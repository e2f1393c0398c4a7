import { useLayoutEffect, useState } from "../vendor/hooks.js";

/** State that changes too often, or too far from a component, to live in one. */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  #changes = 0;

  get changes() {
    return this.#changes;
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  changed() {
    this.#changes++;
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
  const [, setSeen] = useState(store.changes);
  useLayoutEffect(() => {
    // Another component's effect may have changed it since this one rendered.
    setSeen(store.changes);
    return store.subscribe(() => setSeen(store.changes));
  }, [store]);
}
