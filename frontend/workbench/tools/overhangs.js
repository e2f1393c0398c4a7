import { median } from "../geometry/series.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { surveysOf } from "./survey.js";

/** @typedef {import("./types.js").Mark} Mark */

/**
 * A chart for each stack.
 * @type {import("./types.js").Tool["Figures"]}
 */
export const Overhangs = ({ marks, onPick }) =>
  surveysOf(marks).map((survey, n, { length }) => {
    const counts = { number: n + 1, anodes: survey.anodes.length, cathodes: survey.cathodes.length };
    const title = length > 1 ? t("Stack {number}: {anodes} + {cathodes}", counts) : t("Overhang");
    return html`<${Chart} title=${title} survey=${survey} onPick=${onPick} />`;
  });

/**
 * For each cathode, the shorter overhang of the anodes beside it.
 * @param {{title: string, survey: import("./survey.js").Survey, onPick: (mark: Mark) => void}} props
 */
function Chart({ title, survey: { stack, cathodes }, onPick }) {
  const held = stack
    .overhangs()
    .flatMap((pair, n) => (pair.length ? { mark: cathodes[n], length: Math.min(...pair) } : []));
  if (!held.length) return null;
  const lengths = held.map(({ length }) => length);
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths, 1)];
  const figures = { shortest: number(shortest, 1), median: number(median(lengths), 1) };
  const bars = lengths.map((length, n) => `M${n + 0.5} 1V${1 - Math.max(length / longest, 0.04)}`);

  /** @param {MouseEvent & {currentTarget: Element}} event */
  function pick(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    onPick(held[Math.floor(((event.clientX - left) / (width + 1)) * held.length)].mark);
  }
  return html`<section>
    <h2>${title} <span>${t("Shortest {shortest} px, median {median}", figures)}</span></h2>
    <svg
      class="overhangs"
      role="img"
      aria-label=${t("Overhang by plate")}
      viewBox="0 0 ${lengths.length} 1"
      preserveAspectRatio="none"
      onClick=${pick}
    >
      <path d=${bars.join("")} />
      <path class="shortest" d=${bars[lengths.indexOf(shortest)]} />
    </svg>
  </section>`;
}
