import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/upload", role: "admin", group: "Data", title: t("Add images"), load: () => import("./pages/upload.js") },
  { path: "/screening", role: "admin", group: "Data", title: t("Screening"), load: () => import("./pages/screening.js") },
];
