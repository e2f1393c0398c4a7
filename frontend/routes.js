import { t, tc } from "./lib/i18n.js";

/**
 * Every page, in the sidebar's order.
 * A page's module is fetched when it is first opened, and its default export is the component.
 *
 * @typedef {object} Route
 * @property {string} path
 * @property {() => Promise<{default: any}>} load
 * @property {import("./lib/types.js").Role} [role] The least that a project's page needs.
 * @property {string} [group] With `title`, its place in the sidebar.
 * @property {string} [title] A site page that has one is listed for site admins.
 * @property {string} [queue] The task whose waiting count stands beside the title.
 * @property {boolean} [fullScreen] A screen of the workbench, which has no sidebar.
 */

/** @type {Route[]} */
// prettier-ignore
export const SITE_ROUTES = [
  { path: "", load: () => import("./features/projects/pages/projects.js") },
  { path: "/accounts", load: () => import("./features/accounts/pages/accounts.js") },
  { path: "/me", load: () => import("./features/accounts/pages/me.js") },
  { path: "/audit", title: t("Audit log"), load: () => import("./features/audit/pages/audit.js") },
  { path: "/storage", title: t("Storage"), load: () => import("./features/files/pages/storage.js") },
  { path: "/trash", title: t("Trash"), load: () => import("./features/trash/pages/deleted-projects.js") },
];

/**
 * Under /p/SLUG.
 * @type {Route[]}
 */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "", role: "annotator", group: "Work", title: t("Queues"), load: () => import("./features/workflow/pages/queues.js") },
  { path: "/answers", role: "annotator", group: "Work", title: t("My work"), load: () => import("./features/workflow/pages/past-work.js") },
  { path: "/label", role: "annotator", group: "Work", title: tc("verb", "Label"), queue: "label", fullScreen: true, load: () => import("./workbench/pages/label.js") },
  { path: "/vote", role: "reviewer", group: "Work", title: t("Vote"), queue: "vote", fullScreen: true, load: () => import("./workbench/pages/vote.js") },
  { path: "/adjudicate", role: "admin", group: "Work", title: t("Adjudicate"), queue: "adjudicate", fullScreen: true, load: () => import("./workbench/pages/adjudicate.js") },
  { path: "/answers/:id", role: "annotator", fullScreen: true, load: () => import("./workbench/pages/answer.js") },
  { path: "/images/:id/edit", role: "admin", fullScreen: true, load: () => import("./workbench/pages/edit-gold.js") },
  { path: "/practice", role: "annotator", fullScreen: true, load: () => import("./workbench/pages/practice.js") },
  { path: "/overview", role: "admin", group: "Quality", title: t("Overview"), load: () => import("./features/quality/pages/overview.js") },
  { path: "/images", role: "admin", group: "Quality", title: t("Images"), load: () => import("./features/quality/pages/gallery.js") },
  { path: "/images/:id", role: "admin", load: () => import("./features/quality/pages/image.js") },
  { path: "/people", role: "admin", group: "Quality", title: t("People"), load: () => import("./features/quality/pages/people.js") },
  { path: "/analysis", role: "admin", group: "Quality", title: t("Analysis"), load: () => import("./features/quality/pages/analysis.js") },
  { path: "/upload", role: "admin", group: "Data", title: t("Add images"), load: () => import("./features/intake/pages/upload.js") },
  { path: "/screening", role: "admin", group: "Data", title: t("Screening"), load: () => import("./features/intake/pages/screening.js") },
  { path: "/batches", role: "admin", group: "Data", title: t("Batches"), load: () => import("./features/intake/pages/batches.js") },
  { path: "/batches/:id", role: "admin", load: () => import("./features/intake/pages/batch.js") },
  { path: "/tags", role: "admin", group: "Data", title: t("Tags"), load: () => import("./features/intake/pages/tags.js") },
  { path: "/import", role: "admin", group: "Data", title: t("Import labels"), load: () => import("./features/exchange/pages/import.js") },
  { path: "/export", role: "admin", group: "Data", title: t("Export"), load: () => import("./features/exchange/pages/export.js") },
  { path: "/models", role: "admin", group: "Model", title: t("Models"), load: () => import("./features/learning/pages/models.js") },
  { path: "/models/:id", role: "admin", load: () => import("./features/learning/pages/model.js") },
  { path: "/inspect", role: "annotator", group: "Model", title: t("Inspect"), load: () => import("./features/line/pages/inspect.js") },
  { path: "/line", role: "admin", group: "Model", title: t("Line"), load: () => import("./features/line/pages/line.js") },
  { path: "/line/setup", role: "admin", load: () => import("./features/line/pages/setup.js") },
  { path: "/guidelines", role: "annotator", group: "Work", title: t("Guidelines"), load: () => import("./features/projects/pages/guidelines.js") },
  { path: "/team", role: "admin", group: "Project", title: t("Team"), load: () => import("./features/projects/pages/team.js") },
  { path: "/settings", role: "admin", group: "Project", title: t("Settings"), load: () => import("./features/projects/pages/settings.js") },
  { path: "/audit", role: "admin", group: "Project", title: t("Audit log"), load: () => import("./features/audit/pages/audit.js") },
  { path: "/trash", role: "admin", group: "Project", title: t("Trash"), load: () => import("./features/trash/pages/trash.js") },
];

const ROLES = ["annotator", "reviewer", "admin"];

/**
 * @param {import("./lib/types.js").Project} project
 * @param {Route} route
 */
export const mayOpen = (project, route) =>
  ROLES.indexOf(project.role) >= ROLES.indexOf(route.role ?? "admin");
