import { sessionEvents } from "../lib/api.js";
import { useResource } from "../lib/resource.js";
import { matchPath, useLocation } from "../lib/router.js";
import { PROJECT_ROUTES, SITE_ROUTES } from "../routes.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

/** @typedef {import("../routes.js").Route} Route */

const PROJECT_POLL_MS = 30_000;

/** What the address names: its route, and its page's code and its project as they arrive. */
export function useDestination() {
  const { pathname } = useLocation();
  const [, slug, inProject] = pathname.match(/^\/p\/([\w-]+)(.*)$/) ?? [];
  const path = slug ? inProject : pathname;
  const route = (slug ? PROJECT_ROUTES : SITE_ROUTES).find((route) => matchPath(route.path, path));
  const project = useProject(slug, pathname);
  const { Component, hasFailed } = usePage(route);
  return {
    pathname,
    slug,
    route,
    params: route && matchPath(route.path, path),
    project,
    Component,
    hasFailed,
  };
}

/**
 * Others change a project's settings and team, so it is fetched again at every sign that they may have.
 * @param {string | undefined} slug
 * @param {string} pathname
 */
function useProject(slug, pathname) {
  const path = slug ? `projects/${slug}/` : null;
  const project = useResource(path, { every: PROJECT_POLL_MS, stamp: pathname });
  useLayoutEffect(() => {
    const lifetime = new AbortController();
    const { signal } = lifetime;
    addEventListener("focus", project.reload, { signal });
    /** @param {Event} event */
    const denied = (event) => /** @type {CustomEvent} */ (event).detail !== path && project.reload();
    sessionEvents.addEventListener("denied", denied, { signal });
    return () => lifetime.abort();
  }, [path]);
  return project;
}

/** @param {Route | undefined} route */
function usePage(route) {
  const [loaded, setLoaded] = useState(
    /** @type {{route?: Route, Component?: any, hasFailed?: boolean}} */ ({}),
  );
  useLayoutEffect(() => {
    let wanted = true;
    route?.load().then(
      (module) => wanted && setLoaded({ route, Component: module.default }),
      (cause) => {
        reportError(cause);
        if (wanted) setLoaded({ route, hasFailed: true });
      },
    );
    return () => {
      wanted = false;
    };
  }, [route]);
  return loaded.route === route ? loaded : {};
}
