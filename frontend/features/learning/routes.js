/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/models", role: "admin", group: "Model", title: "Models", load: () => import("./pages/models.js") },
  { path: "/models/:id", role: "admin", load: () => import("./pages/model.js") },
];
