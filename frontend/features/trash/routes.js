import { t } from "../../lib/i18n.js";

const page = {
  path: "/trash",
  title: t("Trash"),
  icon: "M2.5 4h11M6 4V2h4v2M4 4l.5 10h7L12 4M6.5 7v4M9.5 7v4",
};

/** @type {import("../../routes.js").Route[]} */
export const SITE_ROUTES = [{ ...page, load: () => import("./pages/deleted-projects.js") }];

/** @type {import("../../routes.js").Route[]} */
export const PROJECT_ROUTES = [
  { ...page, role: "admin", group: "Project", load: () => import("./pages/trash.js") },
];
