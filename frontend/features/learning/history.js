/** Every model so far, and their quality. */

import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Chart } from "../../ui/chart.js";
import { Card, Empty } from "../../ui/layout.js";
import { SPLIT_NAMES, Standing, tookOver } from "./parts.js";

/** @typedef {import("./types.js").ModelSummary} ModelSummary */
/** @typedef {{slug: string, learning: import("./types.js").Learning, models: ModelSummary[]}} Props */

const SPLITS = Object.keys(SPLIT_NAMES);

/** @param {Props} props */
export function History({ slug, learning, models }) {
  const metric = learning.network.headline_metric;
  if (!models.length) {
    return html`<${Card} title=${t("History")}>
      <${Empty} title=${t("No models yet")}
        >${t("A model appears here once the pool has been pre-labeled, or after the first training run.")}<//
      >
    <//>`;
  }
  /** @param {ModelSummary} model */
  const row = (model) =>
    html`<tr key=${model.number}>
      <th scope="row"><a href="/p/${slug}/models/${model.number}">${model.name}</a></th>
      <td><${Standing} model=${model} active=${learning.active} /></td>
      <td>
        ${model.origin === "uploaded" ? t("{preset} (uploaded)", { preset: model.preset }) : model.preset}
      </td>
      <td class="number">${number(model.gold_count || null)}</td>
      ${SPLITS.map(
        (split) =>
          html`<td class="number">
            ${number(model.scores[split]?.metrics[metric], 3)}
            ${model.scores[split]?.images > 0 &&
            html` <span class="muted small">n = ${model.scores[split].images}</span>`}
          </td>`,
      )}
      <td class="muted">${moment(model.created_at)}</td>
    </tr>`;
  return html`<${Card} title=${t("History")}>
      <table>
        <thead>
          <tr>
            <th>${t("Model")}</th>
            <th>${t("Standing")}</th>
            <th>${t("Preset")}</th>
            <th class="number">${t("Gold then")}</th>
            ${SPLITS.map((split) => html`<th class="number">${SPLIT_NAMES[split]} ${metric}</th>`)}
            <th>${t("Started")}</th>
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
  const made = scored.filter((model) => model.number > 0).reverse();
  if (!made.length) return null;
  /** @param {ModelSummary} model */
  const inUseAfter = (model) =>
    scored.find((other) =>
      model === made.at(-1) ? other.number === active : other.number <= model.number && tookOver(other),
    );
  /** @param {ModelSummary | undefined} model */
  const score = (model) => model?.scores.validation?.metrics[metric] ?? null;
  return html`<${Card}
    title=${t("Quality by training run")}
    lead=${t("{metric} on validation gold: of each new model, and of the model that was in use afterwards.", {
      metric,
    })}
  >
    <${Chart}
      label=${t("{metric} by model", { metric })}
      x=${made.map((model) => model.number)}
      xLabel=${t("Model")}
      series=${[
        { label: t("New model"), values: made.map(score) },
        { label: t("In use"), values: made.map(inUseAfter).map(score) },
      ]}
    />
  <//>`;
}
