import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "", role: "annotator", group: "Work", title: t("Queues"), load: () => import("./pages/queues.js") },
  { path: "/answers", role: "annotator", group: "Work", title: t("My work"), icon: "M2.5 8a5.5 5.5 0 1 0 1.7-4M2.5 2v3h3M8 5v3l2 1.5", load: () => import("./pages/past-work.js") },
];
