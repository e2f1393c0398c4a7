/** The overview's second half: what each route costs and yields, and whether the model helps. */

import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Chart } from "../../ui/chart.js";
import { Choice } from "../../ui/forms.js";
import { Card, Empty } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";
import { SmallSampleNote, SPLITS, UNITS, Value } from "./parts.js";
import { charted, daySeconds, SmallPeriods } from "./periods.js";

/** @typedef {{base: string, data: import("./types.js").Overview}} Props */

/** @type {Record<string, {title: string, meaning: string}>} */
const ROUTES = {
  blind: { title: t("Blind"), meaning: t("Labeled from nothing") },
  uncertain: { title: t("Uncertain"), meaning: t("A panel revises the model") },
  confident: { title: t("Confident"), meaning: t("One person refines the model") },
};

/** @type {Record<string, {title: string, unit: import("./parts.js").Unit, meaning: string}>} */
// prettier-ignore
const MEASURES = {
  minutes: { title: t("Minutes an image"), unit: UNITS.minutes, meaning: t("One person's answer") },
  deviation: { title: t("Deviation"), unit: UNITS.pixels, meaning: t("From a mark to the average") },
  disputed: { title: t("Disputed"), unit: UNITS.share, meaning: t("Rounds with a disagreement") },
  reworked: { title: t("Reworked"), unit: UNITS.share, meaning: t("Rounds rejected or reopened") },
  minutes_per_gold: { title: t("Time a gold image"), unit: UNITS.minutes, meaning: t("Everyone's, with rework") },
};

/**
 * @param {string} title
 * @param {string} note
 */
const noted = (title, note) => html`${title}<span class="note">${note}</span>`;

/** @param {Props & {period: import("../../lib/html.js").Children}} props */
export function Routes({ data, period }) {
  /** @param {import("./types.js").Measures} measures */
  const cells = (measures) =>
    Object.entries(MEASURES).map(
      ([key, { unit }]) => html`<${Value} figure=${measures[key]} unit=${unit} />`,
    );
  const behind = data.unscored_rounds
    ? tn(
        "{count} round will be counted shortly.",
        "{count} rounds will be counted shortly.",
        data.unscored_rounds,
      )
    : "";
  return html`<${Card}
    title=${t("Effort and agreement")}
    lead="${t("By the route that an image took.")} ${behind}"
    actions=${period}
  >
    ${data.trend.length
      ? html`<${FigureTable}
            head=${[
              t("Route"),
              ...Object.values(MEASURES).map(({ title, meaning }) => noted(title, meaning)),
            ]}
            rows=${Object.entries(ROUTES).map(([key, { title, meaning }]) => [
              noted(title, meaning),
              ...cells(data.routes[key]),
            ])}
            foot=${[t("All routes"), ...cells(data.overall)]}
          />
          <${SmallSampleNote} />`
      : html`<${Empty} title=${t("No finished rounds in this period")}
          >${t("Figures appear as images are labeled.")}<//
        >`}
  <//>`;
}

/** @param {Props} props */
export function Trend({ data: { trend, days_a_period } }) {
  const [shown, setShown] = useState("gold");
  if (!trend.length) return null;
  const step = days_a_period > 1 ? t("Week") : t("Day");
  const titles = Object.fromEntries(Object.entries(MEASURES).map(([key, { title }]) => [key, title]));
  const unit = MEASURES[shown]?.unit;
  const byRoute = Object.keys(ROUTES).map((route) => ({
    label: ROUTES[route].title,
    figures: trend.map(({ routes }) => /** @type {import("./types.js").Measures} */ (routes[route])?.[shown]),
  }));
  const series = unit
    ? byRoute.map(({ label, figures }) => ({ label, values: figures.map((one) => charted(one, unit)) }))
    : [{ label: t("New gold"), values: trend.map(({ gold }) => gold) }];
  const symbol = unit?.(1).replace(/[\d. ]/g, "");
  const what =
    shown in MEASURES
      ? t("{measure}, in {unit},", { measure: titles[shown], unit: symbol })
      : t("New gold images");
  const lead = days_a_period > 1 ? t("{what} by week.", { what }) : t("{what} by day.", { what });
  const choice = html`<${Choice}
    label=${t("Measure")}
    options=${{ gold: t("New gold"), ...titles }}
    value=${shown}
    onChange=${setShown}
  />`;
  return html`<${Card} title=${t("Over time")} lead=${lead} actions=${choice}>
    <${Chart}
      label=${lead}
      x=${trend.map(({ start }) => daySeconds(start))}
      xLabel=${step}
      series=${series}
      bars=${!unit}
      time
    />
    <${SmallPeriods} days=${trend.map(({ start }) => start)} series=${byRoute} />
  <//>`;
}

/** @param {Props} props */
export function Audit({ data: { routes } }) {
  const rows = ["uncertain", "confident"].map((route) => [
    ROUTES[route].title,
    ...[routes[route].wrong_when_hidden, routes[route].wrong_when_shown].map(
      (figure) => html`<${Value} figure=${figure} unit=${UNITS.share} />`,
    ),
  ]);
  return html`<${Card}
    title=${t("Do pre-labels sway people?")}
    lead=${t("The share of predictions that the final gold differed from.")}
  >
    <${FigureTable}
      head=${[
        t("Prediction"),
        noted(t("When hidden"), t("The blind audit")),
        noted(t("When shown"), t("As a pre-label")),
      ]}
      rows=${rows}
    />
    <p class="muted small">
      ${t(
        "The audit hides a random share of predictions, so the two columns should be alike. If the right one is much lower, people are letting the model's mistakes through into gold.",
      )}
    </p>
  <//>`;
}

/** @param {Props} props */
export function ModelQuality({ base, data: { models, model_metric } }) {
  // The chart follows the models that were used. Of two on the same gold, it has the one in use or the later.
  const used = [
    ...models.filter((model) => model.was_promoted !== false),
    ...models.filter((model) => model.is_in_use),
  ];
  const bySize = [...new Map(used.map((model) => [model.gold, model])).values()].sort(
    (a, b) => a.gold - b.gold,
  );
  const splits = /** @type {const} */ (["validation", "test"]);
  const lead = t("{metric} on gold that the model never trained on, after each training run. 1 is perfect.", {
    metric: model_metric,
  });
  /** @param {(typeof models)[number]} model */
  const row = (model) => [
    html`<a href="${base}/models/${model.number}">${model.name}</a> ${model.was_promoted === false &&
      !model.is_in_use &&
      html`<span class="badge">${t("Not promoted")}</span>`}`,
    number(model.gold),
    ...splits.map((split) => html`<${Value} figure=${model[split]} unit=${UNITS.score} />`),
  ];
  return html`<${Card} title=${t("Model quality")} lead=${lead}>
    ${bySize.length > 1 &&
    html`<${Chart}
      label=${lead}
      x=${bySize.map(({ gold }) => gold)}
      xLabel=${t("Gold images")}
      series=${splits.map((split) => ({
        label: SPLITS[split],
        values: bySize.map((model) => model[split].value),
      }))}
      height=${160}
    />`}
    ${models.length
      ? html`<${FigureTable}
          head=${[t("Latest"), t("Gold images"), t("Validation"), t("Test")]}
          rows=${models.slice(-3).reverse().map(row)}
        />`
      : html`<${Empty} title=${t("No model has been judged yet")}
          >${t("The first training run gives the first score.")}<//
        >`}
  <//>`;
}
