/** Hooks that tie components to the API. */

import { useCallback, useEffect, useState } from "../vendor/hooks.js";
import { api, sessionEvents } from "./api.js";

/**
 * @template T
 * @typedef {{data: T | undefined, error: Error | undefined, reload: () => void}} Resource
 */

/**
 * GET a path, and again when it changes. Old data stays on show while only the query changes.
 * @param {string | null} path Null fetches nothing.
 * @param {{every?: number | ((data: any) => number)}} [options] Milliseconds between refreshes; 0 for none.
 * @returns {Resource<any>}
 */
export function useResource(path, { every = 0 } = {}) {
  const subject = path?.split("?")[0];
  const [state, setState] = useState(/** @type {{subject?: string, data?: any, error?: Error}} */ ({}));
  const [turn, setTurn] = useState(0);
  const reload = useCallback(() => setTurn((count) => count + 1), []);
  const { data, error } = state.subject === subject ? state : { data: undefined, error: undefined };

  useEffect(() => {
    if (path === null) return;
    let wanted = true;
    api.get(path).then(
      (data) => wanted && setState({ subject, data }),
      (error) =>
        wanted &&
        setState((old) => ({ subject, data: old.subject === subject ? old.data : undefined, error })),
    );
    sessionEvents.addEventListener("renewed", reload);
    return () => {
      wanted = false;
      sessionEvents.removeEventListener("renewed", reload);
    };
  }, [path, turn]);

  const delay = typeof every === "number" ? every : data === undefined ? 0 : every(data);
  useEffect(() => {
    if (!delay) return;
    const timer = setTimeout(reload, delay);
    return () => clearTimeout(timer);
  }, [state, delay]);

  return { data, error, reload };
}

/**
 * Wrap something that a button does, with its busy state and its error.
 * @template {any[]} A
 * @param {(...values: A) => unknown} action
 */
export function useAction(action) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState(/** @type {Error | undefined} */ (undefined));
  /** @param {A} values */
  async function run(...values) {
    setBusy(true);
    setError(undefined);
    try {
      await action(...values);
    } catch (caught) {
      setError(/** @type {Error} */ (caught));
    } finally {
      setBusy(false);
    }
  }
  return { run, busy, error };
}
