import { median } from "../geometry/series.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { surveysOf } from "./survey.js";

/**
 * For each cathode, the shorter overhang of the anodes beside it.
 * @type {import("./tools.js").Tool["Figures"]}
 */
export function Overhangs({ marks, onPick }) {
  const held = surveysOf(marks).flatMap(({ stack, cathodes }) =>
    stack
      .overhangs()
      .flatMap((pair, n) => (pair.length ? { mark: cathodes[n], length: Math.min(...pair) } : [])),
  );
  if (!held.length) return null;
  const lengths = held.map(({ length }) => length);
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths, 1)];
  const summary = `Shortest ${number(shortest, 1)} px, median ${number(median(lengths), 1)}`;
  const bars = lengths.map((length, n) => `M${n + 0.5} 1V${1 - Math.max(length / longest, 0.04)}`);

  /** @param {MouseEvent & {currentTarget: Element}} event */
  function pick(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    onPick(held[Math.floor(((event.clientX - left) / (width + 1)) * held.length)].mark);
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
