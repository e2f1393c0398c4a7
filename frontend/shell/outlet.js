/** Shows the page that the address names. */

import { html } from "../lib/html.js";
import { useResource } from "../lib/resource.js";
import { matchPath, useLocation } from "../lib/router.js";
import { mayOpen, PROJECT_ROUTES, SITE_ROUTES } from "../routes.js";
import { Empty, Page } from "../ui/layout.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { Sidebar } from "./sidebar.js";

/** @typedef {import("../routes.js").Route} Route */

/** @param {{user: import("../lib/types.js").User}} props */
export function Outlet({ user }) {
  const { pathname } = useLocation();
  const [, slug, inProject] = pathname.match(/^\/p\/([\w-]+)(.*)$/) ?? [];
  const path = slug ? inProject : pathname;
  const route = (slug ? PROJECT_ROUTES : SITE_ROUTES).find((route) => matchPath(route.path, path));
  const { data: project, error: projectError, reload } = useResource(slug ? `projects/${slug}/` : null);
  const { Component, error: pageError } = usePage(route);

  const problem =
    pageError?.message ??
    (slug && !project ? projectError?.message : undefined) ??
    (!route ? "There is no page at this address." : undefined) ??
    (project && route && !mayOpen(project, route) ? `This page needs the ${route.role} role.` : undefined);
  const page = problem
    ? html`<${Page} title="Not available"
        ><${Empty} title=${problem}><a href="/">Go to your projects</a><//><//
      >`
    : route && Component && (project || !slug)
      ? html`<${Component}
          key=${pathname}
          user=${user}
          project=${project}
          params=${matchPath(route.path, path)}
          reloadProject=${reload}
        />`
      : null;
  if (route?.fullScreen && !problem) return page;
  return html`<div class="shell"><${Sidebar} user=${user} project=${project} />${page}</div>`;
}

/** @param {Route | undefined} route */
function usePage(route) {
  const [loaded, setLoaded] = useState(/** @type {{route?: Route, Component?: any, error?: Error}} */ ({}));
  useEffect(() => {
    let wanted = true;
    route?.load().then(
      (module) => wanted && setLoaded({ route, Component: module.default }),
      (cause) => {
        reportError(cause);
        if (wanted) setLoaded({ route, error: new Error("This page could not be loaded. Try reloading.") });
      },
    );
    return () => {
      wanted = false;
    };
  }, [route]);
  return loaded.route === route ? loaded : {};
}
