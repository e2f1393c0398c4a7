import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "", role: "annotator", group: "Work", title: t("Queues"), load: () => import("./pages/queues.js") },
];
