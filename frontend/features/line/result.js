/** One inspected image. */

import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card, Figure } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";

/**
 * @typedef {object} Result
 * @property {string} file
 * @property {number} page
 * @property {number} pages
 * @property {number} width
 * @property {number} height
 * @property {"OK" | "NG" | "RECHECK"} verdict
 * @property {string} model
 * @property {Record<string, any>} limits
 * @property {string[]} reasons
 * @property {number} uncertainty
 * @property {boolean} confident
 * @property {string} overlay
 * @property {string} csv
 * @property {number[] | null} [region]
 * @property {number} [anode_count]
 * @property {number} [cathode_count]
 * @property {number} [defect_count]
 * @property {{overhangs_px: (number | null)[][], overhangs_mm: (number | null)[][] | null}[]} [stacks]
 * @property {{label: string, box: number[], score: number}[]} [boxes]
 */

const COUNTS = /** @type {const} */ ([
  ["anode_count", "Anodes"],
  ["cathode_count", "Cathodes"],
  ["defect_count", "Defects"],
]);

const TONES = { OK: "good", NG: "bad", RECHECK: "warn" };

/** @param {{verdict?: Result["verdict"]}} props */
export const Verdict = ({ verdict }) =>
  html`<span class=${verdict ? TONES[verdict] : "bad"}>${verdict ?? "Failed"}</span>`;

/** @param {Result["limits"]} limits */
const limitsInWords = ({
  anodes,
  min_overhang,
  max_overhang,
  overhang_unit: unit,
  max_defects,
  ignored_rules,
}) =>
  [
    anodes && `${anodes} anodes in a stack`,
    unit && `overhang from ${min_overhang} ${max_overhang === null ? "" : `to ${max_overhang} `}${unit}`,
    max_defects !== undefined && `${max_defects} defects allowed`,
    ignored_rules?.length && `rules switched off: ${ignored_rules.length}`,
  ]
    .filter(Boolean)
    .join(", ");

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
          <${Figure} label="Verdict" value=${html`<${Verdict} verdict=${result.verdict} />`} />
          ${COUNTS.map(
            ([key, label]) => key in result && html`<${Figure} label=${label} value=${result[key]} />`,
          )}
          <${Figure} label="Uncertainty" value=${number(result.uncertainty, 2)} />
        </div>
        ${result.reasons.map((reason) => html`<p class="notice ${TONES[result.verdict]}">${reason}</p>`)}
        <p class="muted small">Model: ${result.model}. Limits: ${limitsInWords(result.limits)}.</p>
        <${Measurements} result=${result} />
      </div>
    </div>
  <//>`;
}

/** @param {{result: Result}} props */
function Measurements({ result: { boxes, stacks = [] } }) {
  const mm = stacks[0]?.overhangs_mm;
  const head = boxes
    ? ["Defect", "Score", "Left", "Top", "Right", "Bottom"]
    : ["Overhang at cathode", "Before, px", "After, px", ...(mm ? ["Before, mm", "After, mm"] : [])];
  const rows =
    boxes?.map(({ label, score, box }) => [label, number(score, 2), ...box.map((side) => number(side))]) ??
    stacks.flatMap(({ overhangs_px, overhangs_mm }, stack) =>
      overhangs_px.map((pair, index) => [
        stacks.length > 1 ? `${index + 1}, stack ${stack + 1}` : index + 1,
        ...pair.map((value) => number(value, 1)),
        ...(overhangs_mm?.[index] ?? []).map((value) => number(value, 3)),
      ]),
    );
  if (!rows.length) return null;
  return html`<div class="measurements" tabindex="0" role="region" aria-label="Measurements">
    <${FigureTable} head=${head} rows=${rows} />
  </div>`;
}
