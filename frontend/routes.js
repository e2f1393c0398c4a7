/**
 * Every page. A page's module is fetched when it is first opened, and its default export is the component.
 *
 * @typedef {object} Route
 * @property {string} path
 * @property {() => Promise<{default: any}>} load
 * @property {import("./lib/types.js").Role} [role] The least that a project's page needs.
 * @property {string} [group] With `title`, its place in the sidebar.
 * @property {string} [title] A site page that has one is listed for site admins.
 * @property {string} [icon] An SVG path in a square of 16.
 * @property {string} [queue] The task whose waiting count stands beside the title.
 * @property {boolean} [fullScreen]
 */

/** @type {Route[]} */
export const SITE_ROUTES = [
  { path: "", load: () => import("./pages/projects.js") },
  { path: "/accounts", load: () => import("./pages/accounts.js") },
  { path: "/me", load: () => import("./pages/me.js") },
];

/**
 * Under /p/SLUG.
 * @type {Route[]}
 */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "", role: "annotator", group: "Work", title: "Queues", load: () => import("./pages/queues.js") },
  { path: "/label", role: "annotator", group: "Work", title: "Label", queue: "label", fullScreen: true, load: () => import("./pages/label.js") },
  { path: "/vote", role: "reviewer", group: "Work", title: "Vote", queue: "vote", fullScreen: true, load: () => import("./pages/vote.js") },
  { path: "/adjudicate", role: "admin", group: "Work", title: "Adjudicate", queue: "adjudicate", fullScreen: true, load: () => import("./pages/adjudicate.js") },
  { path: "/overview", role: "admin", group: "Quality", title: "Overview", load: () => import("./pages/overview.js") },
  { path: "/images", role: "admin", group: "Quality", title: "Images", load: () => import("./pages/gallery.js") },
  { path: "/images/:id", role: "admin", load: () => import("./pages/image.js") },
  { path: "/people", role: "admin", group: "Quality", title: "People", load: () => import("./pages/people.js") },
  { path: "/analysis", role: "admin", group: "Quality", title: "Analysis", load: () => import("./pages/analysis.js") },
  { path: "/upload", role: "admin", group: "Data", title: "Add images", load: () => import("./pages/upload.js") },
  { path: "/screening", role: "admin", group: "Data", title: "Screening", load: () => import("./pages/screening.js") },
  { path: "/import", role: "admin", group: "Data", title: "Import labels", load: () => import("./pages/import.js") },
  { path: "/export", role: "admin", group: "Data", title: "Export", load: () => import("./pages/export.js") },
  { path: "/models", role: "admin", group: "Model", title: "Models", load: () => import("./pages/models.js") },
  { path: "/models/:id", role: "admin", load: () => import("./pages/model.js") },
  { path: "/inspect", role: "annotator", group: "Model", title: "Inspect", load: () => import("./pages/inspect.js") },
  { path: "/team", role: "admin", group: "Project", title: "Team", load: () => import("./pages/team.js") },
  { path: "/settings", role: "admin", group: "Project", title: "Settings", load: () => import("./pages/settings.js") },
];

const ROLES = ["annotator", "reviewer", "admin"];

/**
 * @param {import("./lib/types.js").Project} project
 * @param {Route} route
 */
export const mayOpen = (project, route) =>
  ROLES.indexOf(project.role) >= ROLES.indexOf(route.role ?? "admin");
