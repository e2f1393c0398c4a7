import { median } from "../geometry/series.js";
import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { surveyOf } from "./survey.js";

/**
 * For each cathode, the shorter overhang of the anodes beside it.
 * @type {import("./tools.js").Tool["Figures"]}
 */
export function Overhangs({ marks, onPick }) {
  const { stack, cathodes } = surveyOf(marks);
  if (!stack.anodes.length || !cathodes.length) return null;
  const lengths = stack.overhangs().map((pair) => Math.min(...pair));
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths, 1)];
  const summary = `Shortest ${number(shortest, 1)} px, median ${number(median(lengths), 1)}`;
  const bars = lengths.map((length, n) => `M${n + 0.5} 1V${1 - Math.max(length / longest, 0.04)}`);

  /** @param {MouseEvent & {currentTarget: Element}} event */
  function pick(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    onPick(cathodes[Math.floor(((event.clientX - left) / (width + 1)) * cathodes.length)]);
  }
  return html`<section>
    <h2>Overhang <span>${summary}</span></h2>
    <svg
      class="overhangs"
      role="img"
      aria-label="Overhang by plate"
      viewBox="0 0 ${lengths.length} 1"
      preserveAspectRatio="none"
      onClick=${pick}
    >
      <path d=${bars.join("")} />
      <path class="shortest" d=${bars[lengths.indexOf(shortest)]} />
    </svg>
  </section>`;
}
