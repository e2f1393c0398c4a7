/** The buttons by which other pages move things to the trash. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { navigate } from "../../lib/router.js";
import { Confirm } from "../../ui/confirm.js";
import { isActive, JobProgress, useJob } from "../../ui/job.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/**
 * @param {{title: string, label?: string, onConfirm: () => unknown, children?: import("../../lib/html.js").Children}} props
 */
export function DeleteButton({ title, label = t("Delete"), onConfirm, children }) {
  const [isAsking, setAsking] = useState(false);
  return html`<button class="danger" onClick=${() => setAsking(true)}>${label}</button> ${isAsking &&
    html`<${Confirm}
      title=${title}
      confirm=${t("Move to the trash")}
      danger
      onConfirm=${onConfirm}
      onClose=${() => setAsking(false)}
    >
      ${children}
      <p>${t("What is in the trash can be restored for 30 days, and is then removed for good.")}</p>
    <//>`}`;
}

/** @param {{slug: string, ids: number[], onDeleted: () => void}} props */
export function DeleteImages({ slug, ids, onDeleted }) {
  const [jobId, setJobId] = useState(/** @type {number | null} */ (null));
  const job = useJob(jobId, ({ status, result }) => {
    if (status === "failed") return;
    if (result)
      toast(
        tn(
          "{count} image was moved to the trash.",
          "{count} images were moved to the trash.",
          result.deleted,
        ),
        "good",
      );
    onDeleted();
  });
  const start = async () => setJobId((await api.post(`projects/${slug}/trash/`, { ids })).id);
  return html`${!(job && isActive(job)) &&
    html`<${DeleteButton}
      title=${tn("Delete {count} image", "Delete {count} images", ids.length)}
      onConfirm=${start}
    >
      <p>
        ${t(
          "Deleted images leave the work and the gold set, and rounds under way are cancelled. Releases keep them.",
        )}
      </p>
    <//>`} <${JobProgress} job=${job} label=${t("Deleting")} />`;
}

/** @param {{project: import("../../lib/types.js").Project, model: {number: number, name: string}}} props */
export function DeleteModel({ project: { slug }, model: { number, name } }) {
  async function remove() {
    await api.post(`projects/${slug}/models/${number}/delete/`);
    toast(t("{name} was moved to the trash.", { name }), "good");
    navigate(`/p/${slug}/models`);
  }
  return html`<${DeleteButton} title=${t("Delete {name}", { name })} onConfirm=${remove} />`;
}
