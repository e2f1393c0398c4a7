/** One inspected image. */

import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Card, Figure } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";
import { limitsInWords } from "./limit-fields.js";
import { TONES, Verdict } from "./verdicts.js";

/** @typedef {import("../../lib/types.js").Schemas["Inspection"]} Result */

const COUNTS = /** @type {const} */ ([
  ["anode_count", t("Anodes")],
  ["cathode_count", t("Cathodes")],
  ["defect_count", t("Defects")],
]);

/** @param {{name: string, result: Result, actions?: import("../../lib/html.js").Children}} props */
export function ResultCard({ name, result, actions }) {
  const [whole, setWhole] = useState(false);
  const { width, height, region, overlay, model, product } = result;
  const [left, top, right, bottom] = (!whole && region) || [0, 0, width, height];
  const limits = limitsInWords(result.limits);
  const buttons = html`${region &&
    html`<button aria-pressed=${whole} onClick=${() => setWhole(!whole)}>${t("Whole frame")}</button>`}
    <a class="button" href=${overlay} download="${name}.overlay.jpg">${t("Save picture")}</a>${actions}`;
  return html`<${Card} title=${html`<span class="prose">${name}</span>`} actions=${buttons}>
    <div class="inspected">
      <svg
        viewBox="${left} ${top} ${right - left} ${bottom - top}"
        role="img"
        aria-label=${t("The image with its marks")}
      >
        <image href=${overlay} width=${width} height=${height} preserveAspectRatio="none" />
      </svg>
      <div class="stack">
        <div class="even">
          <${Figure} label=${t("Verdict")} value=${html`<${Verdict} verdict=${result.verdict} />`} />
          ${COUNTS.map(
            ([key, label]) => key in result && html`<${Figure} label=${label} value=${result[key]} />`,
          )}
          <${Figure} label=${t("Uncertainty")} value=${number(result.uncertainty, 2)} />
        </div>
        ${result.reasons.map((reason) => html`<p class="notice ${TONES[result.verdict]}">${reason}</p>`)}
        <p class="muted small">
          ${product
            ? t("Model: {model}. Limits of {product}: {limits}.", { model, product, limits })
            : t("Model: {model}. Limits: {limits}.", { model, limits })}
        </p>
        <${Measurements} ...${result.boxes ? boxTable(result.boxes) : overhangTable(result.stacks ?? [])} />
      </div>
    </div>
  <//>`;
}

/** @param {NonNullable<Result["boxes"]>} boxes */
const boxTable = (boxes) => ({
  head: [t("Defect"), t("Score"), t("Left"), t("Top"), t("Right"), t("Bottom")],
  rows: boxes.map(({ label, score, box }) => [label, number(score, 2), ...box.map((side) => number(side))]),
});

/** @param {NonNullable<Result["stacks"]>} stacks */
function overhangTable(stacks) {
  const units = stacks[0]?.overhangs_mm ? ["px", "mm"] : ["px"];
  const sides = units.flatMap((unit) => [t("Before, {unit}", { unit }), t("After, {unit}", { unit })]);
  const rows = stacks.flatMap(({ overhangs_px, overhangs_mm }, stack) =>
    (overhangs_px ?? []).map((pair, n) => [
      stacks.length > 1 ? t("{cathode}, stack {stack}", { cathode: n + 1, stack: stack + 1 }) : n + 1,
      ...pair.map((value) => number(value, 1)),
      ...(overhangs_mm?.[n] ?? []).map((value) => number(value, 3)),
    ]),
  );
  return { head: [t("Overhang at cathode"), ...sides], rows };
}

/** @param {{head: string[], rows: unknown[][]}} props */
const Measurements = ({ head, rows }) =>
  rows.length > 0 &&
  html`<div class="measurements" tabindex="0" role="region" aria-label=${t("Measurements")}>
    <${FigureTable} head=${head} rows=${rows} />
  </div>`;
