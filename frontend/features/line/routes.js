import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/inspect", role: "annotator", group: "Model", title: t("Inspect"), load: () => import("./pages/inspect.js") },
];
