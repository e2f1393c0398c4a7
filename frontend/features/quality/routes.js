import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/overview", role: "admin", group: "Quality", title: t("Overview"), load: () => import("./pages/overview.js") },
  { path: "/images", role: "admin", group: "Quality", title: t("Images"), load: () => import("./pages/gallery.js") },
  { path: "/images/:id", role: "admin", load: () => import("./pages/image.js") },
  { path: "/people", role: "admin", group: "Quality", title: t("People"), load: () => import("./pages/people.js") },
  { path: "/analysis", role: "admin", group: "Quality", title: t("Analysis"), load: () => import("./pages/analysis.js") },
];
