/** Small pieces that the list of models and a model's page share. */

import { listed } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Chart } from "../../ui/chart.js";
import { isActive } from "../../ui/job.js";

export const BUSY_POLL_MS = 1000;

/** @type {Record<string, string>} */
export const SPLIT_NAMES = { validation: t("Validation"), test: t("Test") };

/** @param {import("./types.js").Learning} learning */
export const isBusy = ({ job }) => job !== null && isActive(job);

/** @param {import("./types.js").ModelSummary} model */
export const tookOver = (model) => model.was_promoted || model.was_chosen || model.origin === "starter";

/** @param {{model: import("./types.js").ModelSummary, active: number | null}} props */
export function Standing({ model, active }) {
  const { number, job } = model;
  if (number === active) return html`<span class="badge good">${t("In use")}</span>`;
  if (job && isActive(job)) return html`<span class="badge warn">${t("Under way")}</span>`;
  if (job && job.status !== "done")
    return html`<span class="badge bad">${job.status === "failed" ? t("Failed") : t("Cancelled")}</span>`;
  return html`<span class="badge">${tookOver(model) ? t("Replaced") : t("Not promoted")}</span>`;
}

/**
 * What a model cannot do, for whoever uses it or is about to.
 * @param {{model: import("./types.js").ModelSummary}} props
 */
export const Shortcomings = ({ model: { name, is_finished, has_skill, missing_classes } }) =>
  is_finished &&
  html`${missing_classes.length > 0 &&
  html`<p class="notice warn">
    ${t("{name} cannot find {classes}. Parts with only these defects pass.", {
      name,
      classes: listed(missing_classes),
    })}
  </p>`}
  ${!has_skill &&
  html`<p class="notice warn">
    ${t("{name} has not shown skill on validation gold, so every verdict that it gives is RECHECK.", {
      name,
    })}
  </p>`}`;

/** @param {{losses: number[][]}} props */
export const LossCurve = ({ losses }) =>
  losses.length > 1 &&
  html`<${Chart}
    label=${t("Training loss by step")}
    x=${losses.map(([step]) => step)}
    xLabel=${t("Step")}
    series=${[{ label: t("Loss"), values: losses.map(([, loss]) => loss) }]}
  />`;
