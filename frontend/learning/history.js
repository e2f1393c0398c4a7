/** Every model so far, and their quality against the size of the gold set. */

import { moment, number, words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Chart } from "../ui/chart.js";
import { Card, Empty } from "../ui/layout.js";
import { Standing } from "./parts.js";

/** @typedef {import("./types.js").ModelSummary} ModelSummary */
/** @typedef {{slug: string, learning: import("./types.js").Learning, models: ModelSummary[]}} Props */

const SPLITS = /** @type {const} */ (["validation", "test"]);

/** @param {Props} props */
export function History({ slug, learning, models }) {
  const metric = learning.network.headline_metric;
  if (!models.length) {
    return html`<${Card} title="History">
      <${Empty} title="No models yet">Start a round once there are a few dozen gold images.<//>
    <//>`;
  }
  /** @param {ModelSummary} model */
  const row = (model) =>
    html`<tr key=${model.number}>
      <th scope="row"><a href="/p/${slug}/models/${model.number}">${model.name}</a></th>
      <td><${Standing} model=${model} active=${learning.active} /></td>
      <td>${model.origin === "uploaded" ? `${model.preset} (uploaded)` : model.preset}</td>
      <td class="number">${number(model.gold_count || null)}</td>
      ${SPLITS.map(
        (split) =>
          html`<td class="number">
            ${number(model.scores[split]?.metrics[metric], 3)}
            ${model.scores[split] &&
            html` <span class="muted small">n = ${model.scores[split].images}</span>`}
          </td>`,
      )}
      <td class="muted">${moment(model.created_at)}</td>
    </tr>`;
  return html`<${Card} title="History">
      <table>
        <thead>
          <tr>
            <th>Model</th>
            <th>Standing</th>
            <th>Preset</th>
            <th class="number">Gold then</th>
            ${SPLITS.map((split) => html`<th class="number">${words(split)} ${metric}</th>`)}
            <th>Started</th>
          </tr>
        </thead>
        <tbody>
          ${models.map(row)}
        </tbody>
      </table>
    <//>
    <${Quality} metric=${metric} models=${models} />`;
}

/** @param {{metric: string, models: ModelSummary[]}} props */
function Quality({ metric, models }) {
  // Oldest first, so that the latest round at one size is the one that stays.
  const scored = models.filter((model) => model.origin !== "uploaded" && model.scores.validation).reverse();
  const bySize = [...new Map(scored.map((model) => [model.gold_count, model]))].sort(([a], [b]) => a - b);
  if (!bySize.length) return null;
  return html`<${Card}
    title="Quality by round"
    lead="${metric} against the size of the gold set. Each model is scored on the held-out gold of its time."
  >
    <${Chart}
      label="${metric} by number of gold images"
      x=${bySize.map(([size]) => size)}
      xLabel="Gold images"
      series=${SPLITS.map((split) => ({
        label: words(split),
        values: bySize.map(([, model]) => model.scores[split]?.metrics[metric] ?? null),
      }))}
    />
  <//>`;
}
