import { t, tc } from "../lib/i18n.js";

/** @type {import("../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/label", role: "annotator", group: "Work", title: tc("verb", "Label"), queue: "label", fullScreen: true, load: () => import("./pages/label.js") },
  { path: "/vote", role: "reviewer", group: "Work", title: t("Vote"), queue: "vote", fullScreen: true, load: () => import("./pages/vote.js") },
  { path: "/adjudicate", role: "admin", group: "Work", title: t("Adjudicate"), queue: "adjudicate", fullScreen: true, load: () => import("./pages/adjudicate.js") },
  { path: "/answers/:id", role: "annotator", fullScreen: true, load: () => import("./pages/answer.js") },
  { path: "/images/:id/edit", role: "admin", fullScreen: true, load: () => import("./pages/edit-gold.js") },
  { path: "/practice", role: "annotator", fullScreen: true, load: () => import("./pages/practice.js") },
];
