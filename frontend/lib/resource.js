/** Hooks that tie components to the API. */

import { useCallback, useEffect, useLayoutEffect, useState } from "../vendor/hooks.js";
import { api, ApiError, sessionEvents } from "./api.js";
import { t } from "./i18n.js";
import { whenWatched } from "./polling.js";

const RETRY_MS = 3000;

/** @type {(one: unknown, other: unknown) => boolean} */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * @template T
 * @typedef {{data: T | undefined, error: Error | undefined, reload: () => void}} Resource
 */

/**
 * GET a path, and again when it changes. Old data stays on show while only the query changes,
 * and stays the same object until it differs.
 * @param {string | null} path Null fetches nothing.
 * @param {object} [options]
 * @param {number | ((data: any) => number)} [options.every] Milliseconds between refreshes; 0 for none.
 * @param {unknown} [options.stamp] A change in this also means that the data is out of date.
 * @returns {Resource<any>}
 */
export function useResource(path, { every = 0, stamp } = {}) {
  const subject = path?.split("?")[0];
  const [state, setState] = useState(/** @type {{subject?: string, data?: any, error?: Error}} */ ({}));
  const [turn, setTurn] = useState(0);
  const reload = useCallback(() => setTurn((count) => count + 1), []);
  const { data, error } = state.subject === subject ? state : { data: undefined, error: undefined };

  // A plain effect would wait for a frame to be painted first.
  useLayoutEffect(() => {
    if (path === null) return;
    let wanted = true;
    api.get(path).then(
      (data) => wanted && setState((old) => ({ subject, data: isSame(old.data, data) ? old.data : data })),
      (error) =>
        wanted &&
        setState((old) => ({ subject, data: old.subject === subject ? old.data : undefined, error })),
    );
    sessionEvents.addEventListener("renewed", reload);
    return () => {
      wanted = false;
      sessionEvents.removeEventListener("renewed", reload);
    };
  }, [path, turn, stamp]);

  const usual = typeof every === "number" ? every : data === undefined ? 0 : every(data);
  const mayPass = error instanceof ApiError && (error.isPassing || error.status === 429);
  // Something that is being followed is asked for again whatever went wrong, even at its first fetch.
  const delay = mayPass ? RETRY_MS : error && every ? Math.max(usual, RETRY_MS) : usual;
  useEffect(() => (delay ? whenWatched(delay, reload) : undefined), [state, delay > 0]);

  return { data, error, reload };
}

/**
 * Code that is fetched when it is first needed.
 * @template T
 * @param {(() => Promise<T>) | false | undefined} load It is called again only if it is another function.
 * @returns {{module?: T, error?: Error}}
 */
export function useModule(load) {
  const [state, setState] = useState(/** @type {{load?: unknown, module?: T, error?: Error}} */ ({}));
  useLayoutEffect(() => {
    if (!load) return;
    let wanted = true;
    load().then(
      (module) => wanted && setState({ load, module }),
      (cause) => {
        reportError(cause);
        if (wanted) setState({ load, error: new Error(t("This page could not be loaded. Try reloading.")) });
      },
    );
    return () => void (wanted = false);
  }, [load]);
  return state.load === load ? state : {};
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
