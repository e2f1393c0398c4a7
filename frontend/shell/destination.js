import { useResource } from "../lib/resource.js";
import { matchPath, useLocation } from "../lib/router.js";
import { PROJECT_ROUTES, SITE_ROUTES } from "../routes.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

/** @typedef {import("../routes.js").Route} Route */

/** What the address names: its route, and its page's code and its project as they arrive. */
export function useDestination() {
  const { pathname } = useLocation();
  const [, slug, inProject] = pathname.match(/^\/p\/([\w-]+)(.*)$/) ?? [];
  const path = slug ? inProject : pathname;
  const route = (slug ? PROJECT_ROUTES : SITE_ROUTES).find((route) => matchPath(route.path, path));
  const project = useResource(slug ? `projects/${slug}/` : null);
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
