/** A model beside the one that it was held against. */

import { number, percent } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Card } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";

/** @typedef {import("./types.js").Comparison} Comparison */
/** @typedef {[title: string, figure: (side: Comparison["new"]) => string]} Row */

/** @type {(part: number | undefined, whole: number | undefined) => string} */
const share = (part = 0, whole = 0) =>
  whole
    ? t("{share} ({part} of {whole})", {
        share: percent(part / whole),
        part: number(part),
        whole: number(whole),
      })
    : number(null);

/** @param {{comparison: Comparison, isOutdated: boolean, geometry: string}} props */
export function ComparisonCard({ comparison, isOutdated, geometry }) {
  const sides = [comparison.old, comparison.new];
  const rows = [...goldRows(comparison, geometry), ...poolRows(comparison)];
  return html`<${Card} title=${t("Side by side")} lead=${comparison.reason}>
    ${rows.length > 0 &&
    html`<div>
      <${FigureTable}
        head=${[t("Figure"), ...sides.map((side) => side.name)]}
        rows=${rows.map(([title, figure]) => [title, ...sides.map(figure)])}
      />
    </div>`}
    ${comparison.images > 0 &&
    isOutdated &&
    html`<p class="notice warn">
      ${t("The limits have changed since these verdicts were counted. Compare again.")}
    </p>`}
    ${comparison.images > 0 && notes(comparison).map((note) => html`<p class="muted small">${note}</p>`)}
  <//>`;
}

/**
 * @param {Comparison} comparison
 * @param {string} geometry
 * @returns {Row[]}
 */
function goldRows({ images }, geometry) {
  if (!images) return [];
  /** @param {Comparison["new"]} side */
  const length = ({ position_error_px: pixels, position_error_mm: mm }) =>
    pixels === null
      ? number(null)
      : mm !== null
        ? `${number(mm, 3)} mm (${number(pixels, 2)} px)`
        : `${number(pixels, 2)} px`;
  const isCell = geometry === "point";
  return [
    [
      isCell ? t("Both counts right") : t("Every defect found, and no other"),
      (side) => share(side.correct, images),
    ],
    [t("Marks to correct on an image"), (side) => number(side.faults, 2)],
    [isCell ? t("Overhang error") : t("Error of box edges"), length],
    [t("Good parts rejected"), ({ verdicts }) => share(verdicts.good_rejected, verdicts.good)],
    [t("Bad parts passed"), ({ verdicts }) => share(verdicts.bad_passed, verdicts.bad)],
    ["RECHECK", ({ verdicts }) => share(verdicts.recheck, images)],
  ];
}

/**
 * @param {Comparison} comparison
 * @returns {Row[]}
 */
function poolRows({ pool_frames, simulated_defects }) {
  if (!pool_frames) return [];
  return [
    [t("Pool frames with unstable counts"), (side) => share(side.unstable_frames, pool_frames)],
    [t("Simulated defects found"), (side) => share(side.defects_found, simulated_defects)],
  ];
}

/** @param {Comparison} comparison */
const notes = ({ placed_images, test_gold_had_a_say }) => [
  t(
    "These figures are from the validation and test gold that neither model trained on. A part is good or bad by its gold, under the project's limits.",
  ),
  placed_images
    ? tn(
        "Position is measured on the {count} image whose marks people placed themselves.",
        "Position is measured on the {count} images whose marks people placed themselves.",
        placed_images,
      )
    : t(
        "Position is not measured: that needs gold whose marks people placed themselves, such as that of the blind audit.",
      ),
  ...(test_gold_had_a_say
    ? [
        t(
          "There was too little validation gold to decide by, so test gold had a say. The winner's test scores may be a little too good.",
        ),
      ]
    : []),
];
