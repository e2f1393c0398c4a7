/** A model's metrics, whole and by group. */

import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Card } from "../../ui/layout.js";
import { SPLIT_NAMES } from "./parts.js";

/** @typedef {import("./types.js").Scores & {name: string}} Row */

const ORDER = [
  ...["PN-ACC", "AN-ACC", "CN-ACC", "AN-MAE", "CN-MAE"],
  ...["AL-MAE", "CL-MAE", "OH-MAE"].flatMap((name) => [name, `${name}-PX`]),
  ...["mAP50", "mAP50-95", "precision", "recall"],
];
/** @type {Record<string, string>} */
const GRADES = { regular: t("Regular"), difficult: t("Difficult"), tough: t("Tough") };
const PER_CLASS = "AP50/";
// Fewer images than this give a figure that one image can move by five points or more.
const FEW_IMAGES = 20;

/** @param {number | null | undefined} value */
const shown = (value) => (value && Math.abs(value) < 0.001 ? value.toExponential(1) : number(value, 3));

/** @param {{model: import("./types.js").Model, project: import("../../lib/types.js").Project}} props */
export function ScoreCards({ model: { scores, breakdown }, project }) {
  const splits = Object.entries(SPLIT_NAMES).map(([key, name]) => ({ name, ...scores[key] }));
  const main = scores[breakdown.split ?? ""];
  const split = SPLIT_NAMES[breakdown.split ?? ""];
  if (!main?.images) return null;
  const columns = ORDER.filter((name) => name in main.metrics);
  const byClass = project.classes.filter(({ key }) => PER_CLASS + key in main.metrics);
  /** @type {[string, Row[] | undefined][]} */
  const groups = [
    [t("By split"), splits.filter(({ images }) => images)],
    [
      t("{split} gold by difficulty", { split }),
      breakdown.difficulty?.map((row) => ({ ...row, name: GRADES[row.name] })),
    ],
    [t("{split} gold by attribute", { split }), breakdown.attribute],
    [t("{split} gold by tag", { split }), breakdown.tag],
  ];

  /** @param {Row} row */
  const line = ({ name, images, faults, metrics }) =>
    html`<tr class=${images < FEW_IMAGES ? "muted" : ""}>
      <th scope="row">${name}</th>
      <td class="number">${number(images)}</td>
      <td class="number">${number(faults, 2)}</td>
      ${columns.map((metric) => html`<td class="number">${shown(metrics[metric])}</td>`)}
    </tr>`;

  return html`<${Card}
      title=${t("Scores")}
      lead=${t(
        "Grey rows rest on fewer than {few} images. Faults are the marks that a person would have to add, delete or move, on an average image.",
        { few: FEW_IMAGES },
      )}
    >
      <div class="score-table" tabindex="0" role="region" aria-label=${t("Table of scores")}>
        <table>
          <thead>
            <tr>
              <th>${t("Gold")}</th>
              ${[t("Images"), t("Faults"), ...columns].map(
                (name) => html`<th class="number">${name.replace("-PX", " px")}</th>`,
              )}
            </tr>
          </thead>
          ${groups.map(
            ([title, rows]) =>
              !!rows?.length &&
              html`<tbody>
                <tr>
                  <th class="group" scope="rowgroup" colspan=${columns.length + 3}>${title}</th>
                </tr>
                ${rows.map(line)}
              </tbody>`,
          )}
        </table>
      </div>
    <//>
    <${Strip}
      title=${t("AP50 by class")}
      values=${byClass.map(({ key, name }) => [name, main.metrics[PER_CLASS + key]])}
    />
    <${Strip}
      title=${t("Mask metrics")}
      lead=${t("Gold and predicted endpoints, both drawn as the paper's discs.")}
      values=${breakdown.masks ?? []}
    />`;
}

/** @param {{title: string, lead?: string, values: [string, number | null][]}} props */
const Strip = ({ title, lead, values }) =>
  values.length > 0 &&
  html`<${Card} title=${title} lead=${lead}>
    <dl class="score-strip">
      ${values.map(
        ([name, value]) =>
          html`<div>
            <dt class="muted small">${name}</dt>
            <dd>${shown(value)}</dd>
          </div>`,
      )}
    </dl>
  <//>`;
