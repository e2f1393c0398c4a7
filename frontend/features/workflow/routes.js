/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "", role: "annotator", group: "Work", title: "Queues", load: () => import("./pages/queues.js") },
];
