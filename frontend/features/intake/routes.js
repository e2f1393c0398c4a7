/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/upload", role: "admin", group: "Data", title: "Add images", load: () => import("./pages/upload.js") },
  { path: "/screening", role: "admin", group: "Data", title: "Screening", load: () => import("./pages/screening.js") },
];
