/** Every model so far, and their quality. */

import { moment, number, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Chart } from "../../ui/chart.js";
import { Card, Empty } from "../../ui/layout.js";
import { Standing, tookOver } from "./parts.js";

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
    <${Quality} metric=${metric} models=${models} active=${learning.active} />`;
}

/** @param {{metric: string, models: ModelSummary[], active: number | null}} props */
function Quality({ metric, models, active }) {
  const scored = models.filter((model) => model.scores.validation?.images);
  const made = scored.filter((model) => model.origin !== "starter").reverse();
  if (!made.length) return null;
  /** @param {ModelSummary} model */
  const inUseAfter = (model) =>
    scored.find((other) =>
      model === made.at(-1) ? other.number === active : other.number <= model.number && tookOver(other),
    );
  /** @param {ModelSummary | undefined} model */
  const score = (model) => model?.scores.validation?.metrics[metric] ?? null;
  return html`<${Card}
    title="Quality by training run"
    lead="${metric} on validation gold: of each new model, and of the model that was in use afterwards."
  >
    <${Chart}
      label="${metric} by model"
      x=${made.map((model) => model.number)}
      xLabel="Model"
      series=${[
        { label: "New model", values: made.map(score) },
        { label: "In use", values: made.map(inUseAfter).map(score) },
      ]}
    />
  <//>`;
}
