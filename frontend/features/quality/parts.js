/** Small parts that the quality pages share. */

import { number, percent } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tc, tn } from "../../lib/i18n.js";

/** @typedef {import("../../lib/html.js").Children} Children */
/** @typedef {(value: number) => string} Unit */

/** @type {Record<string, Unit>} */
export const UNITS = {
  minutes: (value) => t("{time} min", { time: number(value, value > 0 && value < 0.095 ? 2 : 1) }),
  seconds: (minutes) => t("{time} s", { time: number(minutes * 60) }),
  pixels: (value) => `${number(value, 1)} px`,
  share: (value) => percent(value, value > 0 && value < 0.095 ? 1 : 0),
  score: (value) => number(value, 3),
};

/** By geometry: what an image's count is a count of, and the other figures that its gold has. */
export const TERMS = {
  point: {
    title: t("Anodes"),
    perImage: t("Anodes in an image"),
    counted: (/** @type {number} */ n) => tn("{count} anode", "{count} anodes", n),
    ranges: ["count", "overhang", "uncertainty"],
  },
  box: {
    title: t("Boxes"),
    perImage: t("Boxes in an image"),
    counted: (/** @type {number} */ n) => tn("{count} box", "{count} boxes", n),
    ranges: ["count", "uncertainty"],
  },
};

/** @type {Record<string, string>} */
export const STATES = {
  screening: t("Screening"),
  pool: t("Pool"),
  labeling: t("Labeling"),
  voting: t("Voting"),
  adjudication: t("Adjudication"),
  gold: t("Gold"),
  set_aside: tc("state", "Set aside"),
};

/** @type {Record<string, string>} An image's history can also have it in the trash. */
const PAST_STATES = { ...STATES, trashed: t("In the trash") };

/** @type {Record<string, string>} */
export const SPLITS = { train: tc("split", "Train"), validation: t("Validation"), test: tc("split", "Test") };

/** @param {number} count */
export const imageCount = (count) => tn("{count} image", "{count} images", count);

/**
 * A figure. One from a small sample is dimmed, and says how small.
 * @param {{figure?: import("./types.js").Figure, unit: Unit}} props
 */
export function Value({ figure, unit }) {
  if (figure?.value == null) return html`<span class="muted">–</span>`;
  const text = unit(figure.value);
  return figure.is_small
    ? html`<span class="few" title=${t("A small sample")}>${text} <small>n=${figure.cases}</small></span>`
    : html`<span title=${tn("{count} case", "{count} cases", figure.cases)}>${text}</span>`;
}

export const SmallSampleNote = () =>
  html`<p class="muted small">
    ${t("A dimmed figure is from a small sample, of n cases. Do not act on it alone.")}
  </p>`;

/** @param {{state: string}} props */
export const StateBadge = ({ state }) =>
  html`<span class="badge state ${state}">${PAST_STATES[state]}</span>`;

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
