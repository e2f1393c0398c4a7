/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/inspect", role: "annotator", group: "Model", title: "Inspect", load: () => import("./pages/inspect.js") },
];
