/** What the project's model is doing now. */

import { api } from "../../lib/api.js";
import { counted, number, percent } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useAction, useResource } from "../../lib/resource.js";
import { JobProgress } from "../../ui/job.js";
import { Card, ErrorNotice, Figure } from "../../ui/layout.js";
import { BUSY_POLL_MS, isBusy, LossCurve, Shortcomings } from "./parts.js";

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
  const unreadable = predicting?.result?.unreadable ?? [];
  const hasStarter = settings.uses_starter && network.has_starter;
  const isBehind = predicting?.status === "failed" || predicting?.status === "cancelled";

  return html`<${Card} title="Now">
    <div class="even">
      <${Figure}
        label="In use"
        value=${active?.name ?? (hasStarter ? "Starter" : "No model")}
        note=${active?.preset ??
        (hasStarter ? "It pre-labels the first upload" : "Images are labeled from nothing")}
      />
      <${Figure}
        label="${network.headline_metric} on test gold"
        value=${number(test?.metrics[network.headline_metric], 3)}
        note=${test?.images ? `On ${counted(test.images, "image")}` : "Scored at each round"}
      />
      <${Figure}
        label="Confident in the pool"
        value="${number(pool.confident)} of ${number(pool.confident + pool.uncertain + pool.unpredicted)}"
        note=${active?.threshold == null
          ? `None until validation gold shows ${percent(settings.confident_target)} right`
          : `Uncertainty up to ${number(active.threshold, 3)}`}
      />
      <${Figure} label="New gold" value=${number(learning.new_gold)} note=${nextRound(learning)} />
    </div>
    ${settings.is_automatic &&
    learning.is_paused &&
    html`<p class="notice warn row spread">
      Scheduled rounds are paused: validation stopped improving.
      <button disabled=${resume.busy} onClick=${resume.run}>Resume</button>
    </p>`}
    ${active && html`<${Shortcomings} model=${active} />`}
    <div role="status">
      ${made?.decision &&
      html`<p class="notice ${made.was_promoted ? "good" : ""}">
        ${made.name} ${made.was_promoted ? "took over" : "was not promoted"}. ${made.decision}
      </p>`}
    </div>
    <${ErrorNotice} error=${resume.error ?? predict.error} />
    <${JobProgress} job=${job} label=${made?.name ?? "Calibration"} />
    ${training.data && html`<${LossCurve} losses=${training.data.losses} />`}
    <${JobProgress} job=${predicting} label="Pre-labeling" />
    ${isBehind &&
    html`<p><button disabled=${predict.busy} onClick=${predict.run}>Pre-label the rest</button></p>`}
    ${unreadable.length > 0 &&
    html`<p class="notice warn">
      Some images could not be pre-labeled. ${unreadable.slice(0, 3).join(" ")}
    </p>`}
  <//>`;
}

/** @param {import("./types.js").Learning} learning */
function nextRound({ settings, is_paused }) {
  if (!settings.is_automatic) return "Rounds start by hand";
  return is_paused
    ? "Scheduled rounds are paused"
    : `A round starts by itself at ${number(settings.min_new_gold)}`;
}
