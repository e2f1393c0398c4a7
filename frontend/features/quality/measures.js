/** The overview's second half: what each route costs and yields, and whether the model helps. */

import { counted, number, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Chart } from "../../ui/chart.js";
import { Choice } from "../../ui/forms.js";
import { Card, Empty } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";
import { SmallSampleNote, UNITS, Value } from "./parts.js";
import { charted, daySeconds, SmallPeriods } from "./periods.js";

/** @typedef {{base: string, data: import("./types.js").Overview}} Props */

/** @type {Record<string, string>} */
const ROUTES = {
  blind: "Labeled from nothing",
  uncertain: "A panel revises the model",
  confident: "One person refines the model",
};

/** @type {Record<string, {title: string, unit: import("./parts.js").Unit, meaning: string}>} */
// prettier-ignore
const MEASURES = {
  minutes: { title: "Minutes an image", unit: UNITS.minutes, meaning: "One person's answer" },
  deviation: { title: "Deviation", unit: UNITS.pixels, meaning: "From a mark to the average" },
  disputed: { title: "Disputed", unit: UNITS.share, meaning: "Rounds with a disagreement" },
  reworked: { title: "Reworked", unit: UNITS.share, meaning: "Rounds rejected or reopened" },
  minutes_per_gold: { title: "Time a gold image", unit: UNITS.minutes, meaning: "Everyone's, with rework" },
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
    ? ` ${counted(data.unscored_rounds, "round")} will be counted shortly.`
    : "";
  return html`<${Card}
    title="Effort and agreement"
    lead="By the route that an image took.${behind}"
    actions=${period}
  >
    ${data.trend.length
      ? html`<${FigureTable}
            head=${["Route", ...Object.values(MEASURES).map(({ title, meaning }) => noted(title, meaning))]}
            rows=${Object.entries(ROUTES).map(([key, note]) => [
              noted(words(key), note),
              ...cells(data.routes[key]),
            ])}
            foot=${["All routes", ...cells(data.overall)]}
          />
          <${SmallSampleNote} />`
      : html`<${Empty} title="No finished rounds in this period">Figures appear as images are labeled.<//>`}
  <//>`;
}

/** @param {Props} props */
export function Trend({ data: { trend, days_a_period } }) {
  const [shown, setShown] = useState("gold");
  if (!trend.length) return null;
  const step = days_a_period > 1 ? "Week" : "Day";
  const titles = Object.fromEntries(Object.entries(MEASURES).map(([key, { title }]) => [key, title]));
  const unit = MEASURES[shown]?.unit;
  const byRoute = Object.keys(ROUTES).map((route) => ({
    label: words(route),
    figures: trend.map(({ routes }) => routes[route]?.[shown]),
  }));
  const series = unit
    ? byRoute.map(({ label, figures }) => ({ label, values: figures.map((one) => charted(one, unit)) }))
    : [{ label: "New gold", values: trend.map(({ gold }) => gold) }];
  const what = unit ? `${titles[shown]}, in ${unit(1).replace(/[\d. ]/g, "")},` : "New gold images";
  const lead = `${what} by ${step.toLowerCase()}.`;
  const choice = html`<${Choice}
    label="Measure"
    options=${{ gold: "New gold", ...titles }}
    value=${shown}
    onChange=${setShown}
  />`;
  return html`<${Card} title="Over time" lead=${lead} actions=${choice}>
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
    words(route),
    ...["wrong_when_hidden", "wrong_when_shown"].map(
      (key) => html`<${Value} figure=${routes[route][key]} unit=${UNITS.share} />`,
    ),
  ]);
  return html`<${Card}
    title="Do pre-labels sway people?"
    lead="The share of predictions that the final gold differed from."
  >
    <${FigureTable}
      head=${["Prediction", noted("When hidden", "The blind audit"), noted("When shown", "As a pre-label")]}
      rows=${rows}
    />
    <p class="muted small">
      The audit hides a random share of predictions, so the two columns should be alike. If the right one is
      much lower, people are letting the model's mistakes through into gold.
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
  const lead = `${model_metric} on gold that the model never trained on, after each round. 1 is perfect.`;
  /** @param {(typeof models)[number]} model */
  const row = (model) => [
    html`<a href="${base}/models/${model.number}">${model.name}</a> ${model.was_promoted === false &&
      !model.is_in_use &&
      html`<span class="badge">Not promoted</span>`}`,
    number(model.gold),
    ...splits.map((split) => html`<${Value} figure=${model[split]} unit=${UNITS.score} />`),
  ];
  return html`<${Card} title="Model quality" lead=${lead}>
    ${bySize.length > 1 &&
    html`<${Chart}
      label=${lead}
      x=${bySize.map(({ gold }) => gold)}
      xLabel="Gold images"
      series=${splits.map((split) => ({
        label: words(split),
        values: bySize.map((model) => model[split].value),
      }))}
      height=${160}
    />`}
    ${models.length
      ? html`<${FigureTable}
          head=${["Latest", "Gold images", "Validation", "Test"]}
          rows=${models.slice(-3).reverse().map(row)}
        />`
      : html`<${Empty} title="No model has been judged yet"
          >The first training round gives the first score.<//
        >`}
  <//>`;
}
