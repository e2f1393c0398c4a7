import { History } from "../history.js";
import { BUSY_POLL_MS, isBusy } from "../parts.js";
import { LearningSettings } from "../settings.js";
import { Status } from "../status.js";
import { UploadDialog } from "../upload.js";
import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Moving } from "../../exchange/splits.js";
import { isActive } from "../../../ui/job.js";
import { ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {import("../types.js").Learning} Learning */

const IDLE_POLL_MS = 10_000;

/** @param {Learning} learning */
const pollDelay = (learning) =>
  isBusy(learning) || (learning.prediction_job && isActive(learning.prediction_job))
    ? BUSY_POLL_MS
    : IDLE_POLL_MS;

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Models({ project }) {
  const base = `projects/${project.slug}`;
  const state = useResource(`${base}/learning/`, { every: pollDelay });
  const { job, active, settings } = state.data ?? {};
  const models = useResource(state.data ? `${base}/models/` : null, {
    stamp: String([job?.id, job?.status, active, settings?.confident_target]),
  });
  const splits = useResource(`${base}/splits/`, { stamp: job?.id });
  const [uploading, setUploading] = useState(false);
  const start = useAction(() => api.post(`${base}/models/`, {}).finally(state.reload));
  const blocked = start.busy || !state.data || isBusy(state.data);

  function closeUpload() {
    setUploading(false);
    state.reload();
  }

  /** @param {Learning} learning */
  function content(learning) {
    const shared = { base, learning, reload: state.reload };
    /** @param {import("../types.js").ModelSummary[]} list */
    const withModels = (list) =>
      html`<${Status} ...${shared} models=${list} />
        <${History} slug=${project.slug} learning=${learning} models=${list} />`;
    return html`<${Loaded} resource=${models}>${withModels}<//>
      <${LearningSettings} ...${shared} />
      ${uploading &&
      html`<${UploadDialog}
        base=${base}
        published=${learning.network.published_files}
        onClose=${closeUpload}
      />`}`;
  }

  return html`<${Page}
    title=${t("Models")}
    lead=${t(
      "Training learns from the gold so far. A new model takes over only when there is evidence that it is better.",
    )}
    actions=${html`<button disabled=${blocked} onClick=${() => setUploading(true)}>
        ${t("Upload a model")}
      </button>
      <button class="primary" disabled=${blocked} onClick=${start.run}>${t("Start training")}</button>`}
  >
    <${ErrorNotice} error=${start.error} />
    <${Moving} moving=${splits.data?.moving ?? 0} />
    <${Loaded} resource=${state}>${content}<//>
  <//>`;
}
