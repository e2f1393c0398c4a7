import { t } from "../../lib/i18n.js";

/** @type {import("../../routes.js").Route[]} */
export const SITE_ROUTES = [
  {
    path: "/storage",
    title: t("Storage"),
    icon: "M2 3h12v4H2zM2 9h12v4H2zM4.5 5h1M4.5 11h1",
    load: () => import("./pages/storage.js"),
  },
];
