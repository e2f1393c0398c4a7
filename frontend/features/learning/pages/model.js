import { TrainingLabels } from "../labels.js";
import { BUSY_POLL_MS, isBusy, LossCurve, Shortcomings, Standing } from "../parts.js";
import { ScoreCards } from "../scores.js";
import { WorstImages } from "../worst.js";
import { useStationFile } from "../../line/station-file.js";
import { api } from "../../../lib/api.js";
import { counted, moment, number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { navigate } from "../../../lib/router.js";
import { isActive, JobProgress } from "../../../ui/job.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";

/** @typedef {import("../types.js").Model} Model */

const ORIGINS = {
  starter: "Ships with Platemark, trained on simulated images only",
  uploaded: "Uploaded",
  trained: "Trained",
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function ModelPage({ project, params }) {
  const list = `/p/${project.slug}/models`;
  const path = `projects/${project.slug}/models/${params.id}/`;
  const resource = useResource(path, { every: ({ job }) => (job && isActive(job) ? BUSY_POLL_MS : 0) });
  /** @type {Model | undefined} */
  const model = resource.data;
  const isUnderWay = Boolean(model?.job && isActive(model.job));
  const { data: learning } = useResource(`projects/${project.slug}/learning/`, { stamp: isUnderWay });
  const activate = useAction(() => api.post(`${path}activate/`).then(() => navigate(list)));
  const station = useStationFile(path);

  const actions =
    model?.is_finished &&
    learning &&
    html`<a class="button" href="/api/${path}file/" download>Download</a>
      ${station.button}
      <button disabled=${activate.busy || isBusy(learning)} onClick=${activate.run}>
        ${learning.active === model.number ? "Score and calibrate again" : "Use this model"}
      </button>`;

  /** @param {Model} model */
  const content = (model) =>
    html`<div class="columns">
        <${Card}
          title="Standing"
          actions=${learning && html`<${Standing} model=${model} active=${learning.active} />`}
        >
          <${JobProgress} job=${model.job} label=${model.name} />
          <p>${lineage(model, list)}</p>
          ${model.decision && html`<p>${model.decision}</p>`}
          ${model.was_chosen && html`<p>An admin put it in use.</p>`}
          <${Shortcomings} model=${model} />
          ${model.is_finished && html`<p>${routing(model)}</p>`}
        <//>
        ${model.losses.length > 1 && html`<${Card} title="Loss"><${LossCurve} losses=${model.losses} /><//>`}
      </div>
      <${ScoreCards} model=${model} project=${project} />
      <${WorstImages} breakdown=${model.breakdown} project=${project} />
      ${model.train_count > 0 &&
      html`<${TrainingLabels} key=${path} path=${path} slug=${project.slug} count=${model.train_count} />`}`;

  return html`<${Page}
    title=${model?.name ?? "Model"}
    lead=${html`<a href=${list}>All models</a>`}
    actions=${actions}
  >
    <${ErrorNotice} error=${activate.error} />
    ${station.progress}
    <${Loaded} resource=${resource}>${content}<//>
  <//>`;
}

/**
 * @param {Model} model
 * @param {string} list
 */
function lineage({ origin, preset, parent, created_at, options }, list) {
  const settings = [preset, ...Object.entries(options).map(([key, value]) => `${key}: ${value}`)];
  const from =
    parent === null
      ? origin === "trained" && " from the beginning"
      : html` from <a href="${list}/${parent}">${parent ? `Model ${parent}` : "the starter"}</a>`;
  const when = origin !== "starter" && ` on ${moment(created_at)}`;
  return html`${ORIGINS[origin]}${from}${when}${preset && ` (${settings.join(", ")})`}.`;
}

/** @param {Model} model */
function routing({ threshold, calibration }) {
  if (!calibration.length)
    return "Nothing counts as confident until the model has been scored on validation gold.";
  if (threshold === null) {
    return `Nothing counts as confident: the evidence of ${counted(calibration.length, "validation image")} does not reach the project's target.`;
  }
  const confident = calibration.filter(([uncertainty]) => uncertainty <= threshold);
  const right = confident.filter(([, correct]) => correct).length;
  return `Confident up to an uncertainty of ${number(threshold, 3)}. That held for ${confident.length} of ${calibration.length} validation images, and ${right} of those were right.`;
}
