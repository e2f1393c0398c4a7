import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/import", role: "admin", group: "Data", title: t("Import labels"), load: () => import("./pages/import.js") },
  { path: "/export", role: "admin", group: "Data", title: t("Export"), load: () => import("./pages/export.js") },
];
