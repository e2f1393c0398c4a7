/** @type {import("../../routes.js").Route[]} */
export const SITE_ROUTES = [
  { path: "/accounts", load: () => import("./pages/accounts.js") },
  { path: "/me", load: () => import("./pages/me.js") },
];
