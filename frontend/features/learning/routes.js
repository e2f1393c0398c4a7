import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/models", role: "admin", group: "Model", title: t("Models"), load: () => import("./pages/models.js") },
  { path: "/models/:id", role: "admin", load: () => import("./pages/model.js") },
];
