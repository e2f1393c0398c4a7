/** The address bar as state. Plain links to the app's own pages navigate without a reload. */

import { useLayoutEffect, useState } from "../vendor/hooks.js";

/**
 * @param {string} url
 * @param {{replace?: boolean}} [options]
 */
export function navigate(url, { replace = false } = {}) {
  const samePage = new URL(url, location.href).pathname === location.pathname;
  history.replaceState({ scrollY }, "");
  history[replace ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
  if (!samePage) scrollTo(0, 0);
}

/** The current address. The component renders again when it changes. */
export function useLocation() {
  const [, setHref] = useState(location.href);
  useLayoutEffect(() => {
    const update = () => setHref(location.href);
    addEventListener("popstate", update);
    update();
    return () => removeEventListener("popstate", update);
  }, []);
  return new URL(location.href);
}

/** The address's query, and a way to change parts of it. An empty value removes its part. */
export function useQuery() {
  const query = useLocation().searchParams;
  /** @param {Record<string, string | string[]>} changes */
  function change(changes) {
    const url = new URL(location.href);
    for (const [name, values] of Object.entries(changes)) {
      url.searchParams.delete(name);
      for (const value of [values].flat()) if (value) url.searchParams.append(name, value);
    }
    if (url.href !== location.href) navigate(url.href);
  }
  return { query, change };
}

/**
 * On the way back to a long page, return to the same place in it. The browser tries before the data is there.
 * @param {boolean} isShown
 */
export function useScrollRestored(isShown) {
  useLayoutEffect(() => {
    if (isShown && history.state) scrollTo(0, history.state.scrollY);
  }, [isShown]);
}

/**
 * The values of a pattern's `:name` parts, or null if the path does not fit.
 * @param {string} pattern
 * @param {string} path
 * @returns {Record<string, string> | null}
 */
export function matchPath(pattern, path) {
  const found = path.match(new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[\\w-]+)")}/?$`));
  return found && { ...found.groups };
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.origin !== location.origin || link.target || link.hasAttribute("download")) return;
  if (link.pathname.startsWith("/api/")) return;
  event.preventDefault();
  navigate(link.href);
});
