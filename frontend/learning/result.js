/** One inspected image. */

import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Card, Figure } from "../ui/layout.js";
import { FigureTable } from "../ui/table.js";
import { useState } from "../vendor/hooks.js";

/**
 * @typedef {object} Result
 * @property {string} file
 * @property {number} page
 * @property {number} pages
 * @property {number} width
 * @property {number} height
 * @property {"OK" | "NG"} verdict
 * @property {string[]} reasons
 * @property {number} uncertainty
 * @property {boolean} confident
 * @property {string} overlay
 * @property {string} csv
 * @property {number[] | null} [region]
 * @property {number} [anode_count]
 * @property {number} [cathode_count]
 * @property {number} [defect_count]
 * @property {(number | null)[][]} [overhangs_px]
 * @property {(number | null)[][] | null} [overhangs_mm]
 * @property {{label: string, box: number[], score: number}[]} [boxes]
 */

const COUNTS = /** @type {const} */ ([
  ["anode_count", "Anodes"],
  ["cathode_count", "Cathodes"],
  ["defect_count", "Defects"],
]);

/** @param {{name: string, result: Result}} props */
export function ResultCard({ name, result }) {
  const [whole, setWhole] = useState(false);
  const { width, height, region, overlay } = result;
  const [left, top, right, bottom] = (!whole && region) || [0, 0, width, height];
  const actions = html`${region &&
    html`<button aria-pressed=${whole} onClick=${() => setWhole(!whole)}>Whole frame</button>`}
    <a class="button" href=${overlay} download="${name}.overlay.jpg">Save picture</a>`;
  return html`<${Card} title=${html`<span class="prose">${name}</span>`} actions=${actions}>
    <div class="inspected">
      <svg
        viewBox="${left} ${top} ${right - left} ${bottom - top}"
        role="img"
        aria-label="The image with its marks"
      >
        <image href=${overlay} width=${width} height=${height} preserveAspectRatio="none" />
      </svg>
      <div class="stack">
        <div class="even">
          <${Figure}
            label="Verdict"
            value=${html`<span class=${result.verdict === "OK" ? "good" : "bad"}>${result.verdict}</span>`}
          />
          ${COUNTS.map(
            ([key, label]) => key in result && html`<${Figure} label=${label} value=${result[key]} />`,
          )}
          <${Figure} label="Uncertainty" value=${number(result.uncertainty, 2)} />
        </div>
        ${result.reasons.map((reason) => html`<p class="notice bad">${reason}</p>`)}
        ${!result.confident &&
        html`<p class="muted small">
          Validation gold does not yet vouch for this result. Check it against the picture.
        </p>`}
        <${Measurements} result=${result} />
      </div>
    </div>
  <//>`;
}

/** @param {{result: Result}} props */
function Measurements({ result: { boxes, overhangs_px: px = [], overhangs_mm: mm } }) {
  const head = boxes
    ? ["Defect", "Score", "Left", "Top", "Right", "Bottom"]
    : ["Overhang at cathode", "Before, px", "After, px", ...(mm ? ["Before, mm", "After, mm"] : [])];
  const rows =
    boxes?.map(({ label, score, box }) => [label, number(score, 2), ...box.map((side) => number(side))]) ??
    px.map((pair, index) => [
      index + 1,
      ...pair.map((value) => number(value, 1)),
      ...(mm?.[index] ?? []).map((value) => number(value, 3)),
    ]);
  if (!rows.length) return null;
  return html`<div class="measurements" tabindex="0" role="region" aria-label="Measurements">
    <${FigureTable} head=${head} rows=${rows} />
  </div>`;
}
