import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { isActive, JobProgress } from "../../ui/job.js";
import { ErrorNotice } from "../../ui/layout.js";

/** @typedef {Omit<import("../../lib/types.js").Schemas["Screening"], "job"> & {job: import("../../lib/types.js").Job | null}} Screening */

/** @param {Screening} screening */
const isRunning = ({ job }) => job !== null && isActive(job);

/** @param {Screening} screening */
export const setAsideCount = (screening) => Object.values(screening.set_aside).reduce((a, b) => a + b, 0);

/**
 * @param {string} slug
 * @param {number} [added] How many images the page has added.
 * @returns {import("../../lib/resource.js").Resource<Screening>}
 */
export const useScreening = (slug, added) =>
  useResource(`projects/${slug}/screening/`, {
    every: (data) => (isRunning(data) ? 700 : 5000),
    stamp: added,
  });

/**
 * The screening job's progress, its warning, and a way to start it again.
 * @param {{slug: string, screening: Screening, reload: () => void}} props
 */
export function ScreeningStatus({ slug, screening, reload }) {
  const start = useAction(() => api.post(`projects/${slug}/screening/`, {}).finally(reload));
  const { job, waiting } = screening;
  const warning = job?.result?.warning;
  return html`<${JobProgress} job=${job ?? undefined} label=${t("Screening")} />
    ${waiting > 0 &&
    !isRunning(screening) &&
    html`<div class="row">
      <span
        >${tn(
          "{count} image is waiting to be screened.",
          "{count} images are waiting to be screened.",
          waiting,
        )}</span
      >
      <button disabled=${start.busy} onClick=${start.run}>${t("Screen now")}</button>
    </div>`}
    <${ErrorNotice} error=${start.error} />
    ${warning && html`<p class="notice warn">${warning}</p>`}`;
}
