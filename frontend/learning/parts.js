/** Small pieces that the list of models and a model's page share. */

import { words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Chart } from "../ui/chart.js";
import { isActive } from "../ui/job.js";

export const BUSY_POLL_MS = 1000;

/** @param {import("./types.js").Learning} learning */
export const isBusy = ({ job }) => job !== null && isActive(job);

/** @param {{model: import("./types.js").ModelSummary, active: number | null}} props */
export function Standing({ model: { number, job, origin, was_promoted }, active }) {
  if (number === active) return html`<span class="badge good">In use</span>`;
  if (job && isActive(job)) return html`<span class="badge warn">Under way</span>`;
  if (job && job.status !== "done") return html`<span class="badge bad">${words(job.status)}</span>`;
  return html`<span class="badge"
    >${was_promoted || origin === "starter" ? "Replaced" : "Not promoted"}</span
  >`;
}

/** @param {{losses: [number, number][]}} props */
export const LossCurve = ({ losses }) =>
  losses.length > 1 &&
  html`<${Chart}
    label="Training loss by step"
    x=${losses.map(([step]) => step)}
    xLabel="Step"
    series=${[{ label: "Loss", values: losses.map(([, loss]) => loss) }]}
  />`;
