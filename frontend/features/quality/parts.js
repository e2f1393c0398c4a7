/** Small parts that the quality pages share. */

import { counted, number, percent, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/html.js").Children} Children */
/** @typedef {(value: number) => string} Unit */

/** @type {Record<string, Unit>} */
export const UNITS = {
  minutes: (value) => `${number(value, value > 0 && value < 0.095 ? 2 : 1)} min`,
  seconds: (minutes) => `${number(minutes * 60)} s`,
  pixels: (value) => `${number(value, 1)} px`,
  share: (value) => percent(value, value > 0 && value < 0.095 ? 1 : 0),
  score: (value) => number(value, 3),
};

/** By geometry: what an image's count is a count of, and the other figures that its gold has. */
export const TERMS = {
  point: { counted: "anode", plural: "anodes", ranges: ["count", "overhang", "uncertainty"] },
  box: { counted: "box", plural: "boxes", ranges: ["count", "uncertainty"] },
};

export const STATES = ["screening", "pool", "labeling", "voting", "adjudication", "gold", "set_aside"];

/**
 * A figure. One from a small sample is dimmed, and says how small.
 * @param {{figure?: import("./types.js").Figure, unit: Unit}} props
 */
export function Value({ figure, unit }) {
  if (figure?.value == null) return html`<span class="muted">–</span>`;
  const text = unit(figure.value);
  return figure.is_small
    ? html`<span class="few" title="A small sample">${text} <small>n=${figure.cases}</small></span>`
    : html`<span title=${counted(figure.cases, "case")}>${text}</span>`;
}

export const SmallSampleNote = () =>
  html`<p class="muted small">
    A dimmed figure is from a small sample, of n cases. Do not act on it alone.
  </p>`;

/** @param {{state: string}} props */
export const StateBadge = ({ state }) => html`<span class="badge state ${state}">${words(state)}</span>`;

/** @param {{terms: Record<string, Children>}} props */
export const Definitions = ({ terms }) =>
  html`<dl class="definitions">
    ${Object.entries(terms).map(
      ([term, text]) =>
        text &&
        html`<dt>${term}</dt>
          <dd>${text}</dd>`,
    )}
  </dl>`;
