/** @type {import("../../routes.js").Route[]} */
export const SITE_ROUTES = [{ path: "", load: () => import("./pages/projects.js") }];

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/team", role: "admin", group: "Project", title: "Team", load: () => import("./pages/team.js") },
  { path: "/settings", role: "admin", group: "Project", title: "Settings", load: () => import("./pages/settings.js") },
];
