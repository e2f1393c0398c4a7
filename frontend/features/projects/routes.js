import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
export const SITE_ROUTES = [{ path: "", load: () => import("./pages/projects.js") }];

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/guidelines", role: "annotator", group: "Work", title: t("Guidelines"), load: () => import("./pages/guidelines.js") },
  { path: "/team", role: "admin", group: "Project", title: t("Team"), load: () => import("./pages/team.js") },
  { path: "/settings", role: "admin", group: "Project", title: t("Settings"), load: () => import("./pages/settings.js") },
];
