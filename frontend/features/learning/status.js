/** What the project's model is doing now. */

import { api } from "../../lib/api.js";
import { number, percent } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { JobProgress } from "../../ui/job.js";
import { Card, ErrorNotice, Figure } from "../../ui/layout.js";
import { BUSY_POLL_MS, isBusy, LossCurve, Shortcomings } from "./parts.js";
import { NewStarter } from "./starter.js";

/** @typedef {{base: string, learning: import("./types.js").Learning, models: import("./types.js").ModelSummary[], reload: () => void}} Props */

/** @param {Props} props */
export function Status({ base, learning, models, reload }) {
  const { settings, network, pool, job, prediction_job: predicting } = learning;
  const active = models.find((model) => model.number === learning.active);
  const test = active?.scores.test;
  const made = models.find((model) => model.job?.id === job?.id);
  const training = useResource(made && isBusy(learning) ? `${base}/models/${made.number}/` : null, {
    every: BUSY_POLL_MS * 2,
  });
  const resume = useAction(() => api.post(`${base}/learning/resume/`).then(reload));
  const predict = useAction(() => api.post(`${base}/learning/predict/`).then(reload));
  const unreadable =
    /** @type {{unreadable?: string[]} | undefined} */ (predicting?.result)?.unreadable ?? [];
  const hasStarter = settings.uses_starter && network.has_starter;
  const isBehind = predicting?.status === "failed" || predicting?.status === "cancelled";

  return html`<${Card} title=${t("Now")}>
    <div class="even">
      <${Figure}
        label=${t("In use")}
        value=${active?.name ?? (hasStarter ? t("Starter") : t("No model"))}
        note=${active?.preset ??
        (hasStarter ? t("It pre-labels the first upload") : t("Images are labeled from nothing"))}
      />
      <${Figure}
        label=${t("{metric} on test gold", { metric: network.headline_metric })}
        value=${number(test?.metrics[network.headline_metric], 3)}
        note=${test?.images
          ? tn("On {count} image", "On {count} images", test.images)
          : t("Scored at each training run")}
      />
      <${Figure}
        label=${t("Confident in the pool")}
        value=${t("{part} of {whole}", {
          part: number(pool.confident),
          whole: number(pool.confident + pool.uncertain + pool.unpredicted),
        })}
        note=${active?.threshold == null
          ? t("None until validation gold shows {share} right", { share: percent(settings.confident_target) })
          : t("Uncertainty up to {threshold}", { threshold: number(active.threshold, 3) })}
      />
      <${Figure} label=${t("New gold")} value=${number(learning.new_gold)} note=${nextRun(learning)} />
    </div>
    ${settings.is_automatic &&
    learning.is_paused &&
    html`<p class="notice warn row spread">
      ${t("Automatic training is paused, because the last runs brought no gain.")}
      <button disabled=${resume.busy} onClick=${resume.run}>${t("Resume")}</button>
    </p>`}
    ${learning.has_newer_starter &&
    html`<${NewStarter} base=${base} disabled=${isBusy(learning)} reload=${reload} />`}
    ${active && html`<${Shortcomings} model=${active} />`}
    <div role="status">
      ${made?.decision &&
      html`<p class="notice ${made.was_promoted ? "good" : ""}">
        ${made.was_promoted
          ? t("{name} took over. {reason}", { name: made.name, reason: made.decision })
          : t("{name} was not promoted. {reason}", { name: made.name, reason: made.decision })}
      </p>`}
    </div>
    <${ErrorNotice} error=${resume.error ?? predict.error} />
    <${JobProgress} job=${job} label=${made?.name ?? t("Calibration")} />
    ${training.data && html`<${LossCurve} losses=${training.data.losses} />`}
    <${JobProgress} job=${predicting} label=${t("Pre-labeling")} />
    ${isBehind &&
    html`<p><button disabled=${predict.busy} onClick=${predict.run}>${t("Pre-label the rest")}</button></p>`}
    ${unreadable.length > 0 &&
    html`<p class="notice warn">
      ${t("Some images could not be pre-labeled. {causes}", { causes: unreadable.slice(0, 3).join(" ") })}
    </p>`}
  <//>`;
}

/** @param {import("./types.js").Learning} learning */
function nextRun({ settings, is_paused }) {
  if (!settings.is_automatic) return t("Training starts by hand");
  return is_paused
    ? t("Automatic training is paused")
    : t("Training starts by itself at {count}", { count: number(settings.min_new_gold) });
}
