import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/upload", role: "admin", group: "Data", title: t("Add images"), load: () => import("./pages/upload.js") },
  { path: "/screening", role: "admin", group: "Data", title: t("Screening"), load: () => import("./pages/screening.js") },
  { path: "/batches", role: "admin", group: "Data", title: t("Batches"), icon: "M2 5l6-3 6 3-6 3zM2 8l6 3 6-3M2 11l6 3 6-3", load: () => import("./pages/batches.js") },
  { path: "/batches/:id", role: "admin", load: () => import("./pages/batch.js") },
  { path: "/tags", role: "admin", group: "Data", title: t("Tags"), icon: "M2 2h5.5L14 8.5 8.5 14 2 7.5zM5 5h.01", load: () => import("./pages/tags.js") },
];
