/** The answers that a voter or an adjudicator chooses between. */

import { html } from "../../lib/html.js";
import { attributeNames, classColour, className } from "../../lib/project.js";
import { toolFor } from "../tools/tools.js";
import { Icon } from "../../ui/icon.js";
import { Letter } from "./conflicts.js";

/** @typedef {import("../../lib/types.js").Project} Project */

/** @param {{project: Project, shapes: import("../../lib/types.js").Shapes, named?: boolean}} props */
export function Counts({ project, shapes, named }) {
  const tool = toolFor(project);
  const counts = Object.entries(shapes).map(
    ([key, rows]) =>
      html`<span title=${className(project, key)}>
        <${Icon} size=${14} path=${tool.symbol(key)} colour=${classColour(project, key)} />${named &&
        `${className(project, key)} `}${rows.length}
      </span>`,
  );
  return html`<span class="counts">${counts.length ? counts : tool.emptyAnswer}</span>`;
}

/**
 * @param {object} props
 * @param {Project} props.project
 * @param {import("../work/types.js").Work} props.answer
 * @param {number} [props.n] Its place among several.
 * @param {import("../../lib/html.js").Children} [props.children]
 */
export const Answer = ({ project, answer: { shapes, attributes = [] }, n, children }) =>
  html`<div class="candidate">
    ${n !== undefined && html`<${Letter} n=${n} />`}
    <div>
      <${Counts} project=${project} shapes=${shapes} named />
      <p class="muted small">${attributeNames(project, attributes)}</p>
    </div>
    ${children}
  </div>`;
