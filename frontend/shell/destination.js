import { sessionEvents } from "../lib/api.js";
import { useModule, useResource } from "../lib/resource.js";
import { matchPath, useLocation } from "../lib/router.js";
import { PROJECT_ROUTES, SITE_ROUTES } from "../routes.js";
import { useLayoutEffect } from "../vendor/hooks.js";
import { TOOL_LOADERS } from "../workbench/tools/tools.js";

const PROJECT_POLL_MS = 30_000;
// The workbench needs none of these, and every file delays its first image.
const PAGE_STYLES = [
  "vendor/uplot.css",
  "features/projects/projects.css",
  "features/intake/intake.css",
  "features/learning/learning.css",
  "features/line/line.css",
  "features/exchange/exchange.css",
  "features/quality/quality.css",
  "features/quality/gallery.css",
];

/** @type {Promise<unknown> | undefined} */
let pageStyles;

/** @param {string} path */
const loadStyles = (path) =>
  new Promise((done) => {
    const link = { rel: "stylesheet", href: `/static/${path}`, onload: done, onerror: done };
    document.head.append(Object.assign(document.createElement("link"), link));
  });

async function loadSidebar() {
  pageStyles ??= Promise.all(PAGE_STYLES.map(loadStyles));
  const [sidebar] = await Promise.all([import("./sidebar.js"), pageStyles]);
  return sidebar;
}

/** What the address names: its route, and its page's code and its project as they arrive. */
export function useDestination() {
  const { pathname } = useLocation();
  const [, slug, inProject] = pathname.match(/^\/p\/([\w-]+)(.*)$/) ?? [];
  const path = slug ? inProject : pathname;
  const route = (slug ? PROJECT_ROUTES : SITE_ROUTES).find((route) => matchPath(route.path, path));
  const project = useProject(slug, pathname);
  const page = useModule(route?.load);
  const sidebar = useModule(!route?.fullScreen && loadSidebar);
  const tool = useModule(route?.fullScreen && project.data && TOOL_LOADERS[project.data.geometry]);
  return {
    pathname,
    slug,
    route,
    params: route && matchPath(route.path, path),
    project,
    Component: (sidebar.module ?? tool.module) && page.module?.default,
    WithSidebar: sidebar.module?.WithSidebar,
    loadError: page.error ?? sidebar.error ?? tool.error,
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
