import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/inspect", role: "annotator", group: "Model", title: t("Inspect"), load: () => import("./pages/inspect.js") },
  { path: "/line", role: "admin", group: "Model", title: t("Line"), icon: "M1.5 11.5h13M3 14h.01M8 14h.01M13 14h.01M3 5h4v4H3zM9 5h4v4H9z", load: () => import("./pages/line.js") },
  { path: "/line/setup", role: "admin", load: () => import("./pages/setup.js") },
];
