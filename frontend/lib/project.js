/** How a project's classes and attributes are shown. */

import { listed } from "./format.js";
import { t } from "./i18n.js";

/** @typedef {import("./types.js").Project} Project */

export const ROLES = { annotator: t("Annotator"), reviewer: t("Reviewer"), admin: t("Admin") };

/** Colours that stand apart on grey radiographs and under colour blindness. Anodes take the first. */
export const PALETTE = [
  "#ffb454",
  "#59c2ff",
  "#7ee08a",
  "#ff7eb6",
  "#c8a2ff",
  "#f5f06b",
  "#4fe0d0",
  "#ff8a65",
];

/** @type {(project: Project, key: string) => string} */
export function classColour(project, key) {
  const index = project.classes.findIndex((entry) => entry.key === key);
  return PALETTE[Math.max(index, 0) % PALETTE.length];
}

/** @type {(project: Project, key: string) => string} */
export const className = (project, key) => project.classes.find((entry) => entry.key === key)?.name ?? key;

/** @type {(project: Project, keys: string[]) => string} */
export const attributeNames = (project, keys) =>
  listed(project.attributes.flatMap(({ key, name }) => (keys.includes(key) ? name : [])));
