/** @type {import("../../routes.js").Route[]} */
// prettier-ignore
export const PROJECT_ROUTES = [
  { path: "/overview", role: "admin", group: "Quality", title: "Overview", load: () => import("./pages/overview.js") },
  { path: "/images", role: "admin", group: "Quality", title: "Images", load: () => import("./pages/gallery.js") },
  { path: "/images/:id", role: "admin", load: () => import("./pages/image.js") },
  { path: "/people", role: "admin", group: "Quality", title: "People", load: () => import("./pages/people.js") },
  { path: "/analysis", role: "admin", group: "Quality", title: "Analysis", load: () => import("./pages/analysis.js") },
];
