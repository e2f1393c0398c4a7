import { api } from "../lib/api.js";
import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { jobPause } from "../lib/polling.js";
import { useAction, useResource } from "../lib/resource.js";
import { useLayoutEffect, useMemo } from "../vendor/hooks.js";
import { ErrorNotice } from "./layout.js";

/** @typedef {import("../lib/types.js").Job} Job */

/** @param {Job} job */
export const isActive = (job) => job.status === "queued" || job.status === "running";

/**
 * Follow a job until it ends, however it does.
 * @param {number | null | undefined} id
 * @param {(job: Job) => void} [onEnd]
 * @returns {Job | undefined}
 */
export function useJob(id, onEnd) {
  const since = useMemo(() => performance.now(), [id]);
  const { data: job } = useResource(id ? `jobs/${id}/` : null, {
    every: (job) => (isActive(job) ? jobPause(since) : 0),
  });
  useLayoutEffect(() => {
    if (job && !isActive(job)) onEnd?.(job);
  }, [job?.id, job?.status]);
  return job;
}

/**
 * A job's progress with a way to cancel it, or its error. A job that is done shows nothing.
 * @param {{job?: Job, label?: string}} props
 */
export function JobProgress({ job, label }) {
  const cancel = useAction(() => api.post(`jobs/${job?.id}/cancel/`));
  if (!job || job.status === "done") return null;
  const name = label ?? t("Background work");
  if (job.status === "failed")
    return html`<p class="notice bad" role="alert">
      ${t("{job} failed: {error}", { job: name, error: job.error })}
    </p>`;
  if (job.status === "cancelled")
    return html`<p class="muted">${t("{job} was cancelled.", { job: name })}</p>`;
  const detail = job.status === "queued" ? t("Waiting for a worker") : job.message;
  return html`<div class="stack">
    <div class="row spread">
      <span class="truncate">${name} <span class="muted">${detail}</span></span>
      <span class="row">
        ${job.total > 0 &&
        html`<span class="muted"
          >${t("{done} of {total}", { done: number(job.done), total: number(job.total) })}</span
        >`}
        <button type="button" class="quiet" disabled=${cancel.busy} onClick=${cancel.run}>
          ${t("Cancel")}
        </button>
      </span>
    </div>
    <progress aria-label=${name} max=${job.total || 1} value=${job.done} />
    <${ErrorNotice} error=${cancel.error} />
  </div>`;
}
