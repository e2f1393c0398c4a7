import * as accounts from "./features/accounts/routes.js";
import * as audit from "./features/audit/routes.js";
import * as exchange from "./features/exchange/routes.js";
import * as files from "./features/files/routes.js";
import * as intake from "./features/intake/routes.js";
import * as learning from "./features/learning/routes.js";
import * as line from "./features/line/routes.js";
import * as projects from "./features/projects/routes.js";
import * as quality from "./features/quality/routes.js";
import * as trash from "./features/trash/routes.js";
import * as workflow from "./features/workflow/routes.js";
import * as workbench from "./workbench/routes.js";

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
 * @property {string} [icon] An SVG path in a square of 16.
 * @property {string} [queue] The task whose waiting count stands beside the title.
 * @property {boolean} [fullScreen]
 */

/** @type {Route[]} */
export const SITE_ROUTES = [
  ...projects.SITE_ROUTES,
  ...accounts.SITE_ROUTES,
  ...audit.SITE_ROUTES,
  ...files.SITE_ROUTES,
  ...trash.SITE_ROUTES,
];

/**
 * Under /p/SLUG.
 * @type {Route[]}
 */
export const PROJECT_ROUTES = [
  ...workflow.PROJECT_ROUTES,
  ...workbench.PROJECT_ROUTES,
  ...quality.PROJECT_ROUTES,
  ...intake.PROJECT_ROUTES,
  ...exchange.PROJECT_ROUTES,
  ...learning.PROJECT_ROUTES,
  ...line.PROJECT_ROUTES,
  ...projects.PROJECT_ROUTES,
  ...audit.PROJECT_ROUTES,
  ...trash.PROJECT_ROUTES,
];

const ROLES = ["annotator", "reviewer", "admin"];

/**
 * @param {import("./lib/types.js").Project} project
 * @param {Route} route
 */
export const mayOpen = (project, route) =>
  ROLES.indexOf(project.role) >= ROLES.indexOf(route.role ?? "admin");
