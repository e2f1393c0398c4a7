import { t } from "../../lib/i18n.js";

const page = {
  path: "/audit",
  title: t("Audit log"),
  icon: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  load: () => import("./pages/audit.js"),
};

/** @type {import("../../routes.js").Route[]} */
export const SITE_ROUTES = [page];

/** @type {import("../../routes.js").Route[]} */
export const PROJECT_ROUTES = [{ ...page, role: "admin", group: "Project" }];
