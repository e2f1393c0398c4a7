import { ComparisonCard } from "../comparison.js";
import { TrainingLabels } from "../labels.js";
import { BUSY_POLL_MS, isBusy, LossCurve, Shortcomings, Standing } from "../parts.js";
import { ScoreCards } from "../scores.js";
import { WorstImages } from "../worst.js";
import { useStationFile } from "../../line/station-file.js";
import { DeleteModel } from "../../trash/buttons.js";
import { api } from "../../../lib/api.js";
import { listed, moment, number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { rich, t, tn } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { navigate } from "../../../lib/router.js";
import { isActive, JobProgress } from "../../../ui/job.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";

/** @typedef {import("../types.js").Model} Model */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function ModelPage({ project, params }) {
  const list = `/p/${project.slug}/models`;
  const path = `projects/${project.slug}/models/${params.id}/`;
  const state = useResource(`projects/${project.slug}/learning/`, {
    every: (learning) => (isBusy(learning) ? BUSY_POLL_MS : 0),
  });
  /** @type {import("../types.js").Learning | undefined} */
  const learning = state.data;
  const resource = useResource(path, {
    every: ({ job }) => (job && isActive(job) ? BUSY_POLL_MS : 0),
    stamp: String([learning?.job?.id, learning?.job?.status]),
  });
  /** @type {Model | undefined} */
  const model = resource.data;
  const activate = useAction(() => api.post(`${path}activate/`).then(() => navigate(list)));
  const compare = useAction(() => api.post(`${path}compare/`).finally(state.reload));
  const station = useStationFile(path);
  const blocked = activate.busy || compare.busy || !learning || isBusy(learning);
  const isInUse = learning?.active === model?.number;
  const mayDelete = model && !blocked && !isInUse && model.origin !== "starter";

  const actions =
    model?.is_finished &&
    learning &&
    html`<a class="button" href="/api/${path}file/" download>${t("Download")}</a>
      ${station.button}
      ${(model.comparison || (!isInUse && learning.active !== null)) &&
      html`<button disabled=${blocked} onClick=${compare.run}>
        ${model.comparison ? t("Compare again") : t("Compare with the model in use")}
      </button>`}
      <button disabled=${blocked} onClick=${activate.run}>
        ${isInUse ? t("Score and calibrate again") : t("Use this model")}
      </button>`;

  /** @param {Model} model */
  const content = (model) =>
    html`<div class="columns">
        <${Card}
          title=${t("Standing")}
          actions=${learning && html`<${Standing} model=${model} active=${learning.active} />`}
        >
          <${JobProgress} job=${model.job} label=${model.name} />
          ${learning?.job?.kind === "assess_model" &&
          learning.job.id !== model.job?.id &&
          html`<${JobProgress} job=${learning.job} label=${t("Scoring")} />`}
          <p>
            ${lineage(model, list)} ${model.preset && html`<span class="muted">${settingsOf(model)}</span>`}
          </p>
          ${model.unlabeled_count > 0 &&
          html`<p>
            ${tn(
              "It was also given {count} pool image without a label.",
              "It was also given {count} pool images without labels.",
              model.unlabeled_count,
            )}
          </p>`}
          ${model.decision !== model.comparison?.reason && html`<p>${model.decision}</p>`}
          ${model.was_chosen && html`<p>${t("An admin put it in use.")}</p>`}
          <${Shortcomings} model=${model} />
          ${model.is_finished && html`<p>${routing(model)}</p>`}
        <//>
        ${model.losses.length > 1 &&
        html`<${Card} title=${t("Loss")}><${LossCurve} losses=${model.losses} /><//>`}
      </div>
      ${model.comparison &&
      html`<${ComparisonCard}
        comparison=${model.comparison}
        isOutdated=${model.limits_have_changed}
        geometry=${project.geometry}
      />`}
      <${ScoreCards} model=${model} project=${project} />
      <${WorstImages} breakdown=${model.breakdown} project=${project} />
      ${model.train_count > 0 &&
      html`<${TrainingLabels} key=${path} path=${path} slug=${project.slug} count=${model.train_count} />`}`;

  return html`<${Page}
    title=${model?.name ?? t("Model")}
    lead=${html`<a href=${list}>${t("All models")}</a>`}
    actions=${html`${actions} ${mayDelete && html`<${DeleteModel} project=${project} model=${model} />`}`}
  >
    <${ErrorNotice} error=${activate.error ?? compare.error} />
    ${station.progress}
    <${Loaded} resource=${resource}>${content}<//>
  <//>`;
}

/**
 * @param {Model} model
 * @param {string} list
 */
function lineage({ origin, parent, created_at }, list) {
  const date = moment(created_at);
  if (origin === "starter") return t("It ships with Platemark, and was trained on simulated images only.");
  if (origin === "uploaded") return t("It was uploaded on {date}.", { date });
  if (parent === null) return t("It was trained from the beginning on {date}.", { date });
  const name = parent ? t("Model {number}", { number: parent }) : t("the starter");
  return rich("It was trained from {parent} on {date}.", {
    parent: html`<a href="${list}/${parent}">${name}</a>`,
    date,
  });
}

/** @param {Model} model */
const settingsOf = ({ preset, options }) =>
  `(${listed([preset, ...Object.entries(options).map(([key, value]) => `${key}: ${value}`)])})`;

/** @param {Model} model */
function routing({ threshold, calibration }) {
  if (!calibration.length)
    return t("Nothing counts as confident until the model has been scored on validation gold.");
  if (threshold === null) {
    return tn(
      "Nothing counts as confident: the evidence of {count} validation image does not reach the project's target.",
      "Nothing counts as confident: the evidence of {count} validation images does not reach the project's target.",
      calibration.length,
    );
  }
  const confident = calibration.filter(([uncertainty]) => Number(uncertainty) <= threshold);
  return t(
    "Confident up to an uncertainty of {threshold}. That held for {confident} of {all} validation images, and {right} of those were right.",
    {
      threshold: number(threshold, 3),
      confident: confident.length,
      all: calibration.length,
      right: confident.filter(([, correct]) => correct).length,
    },
  );
}
