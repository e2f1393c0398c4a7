/** The drawing tools, by geometry. A project needs one, which is fetched before its workbench opens. */

/** @typedef {import("./types.js").Tool} Tool */

/** @type {Record<string, Tool>} */
const tools = {};

/** @type {Record<string, () => Promise<Tool>>} */
export const TOOL_LOADERS = {
  point: async () => (tools.point = (await import("./points.js")).points),
  box: async () => (tools.box = (await import("./boxes.js")).boxes),
};

/** @type {(project: import("../../lib/types.js").Project) => Tool} */
export const toolFor = (project) => tools[project.geometry];
