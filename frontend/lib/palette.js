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

/**
 * @param {import("./types.js").Project} project
 * @param {string} key
 */
export function classColour(project, key) {
  const index = project.classes.findIndex((entry) => entry.key === key);
  return PALETTE[Math.max(index, 0) % PALETTE.length];
}
