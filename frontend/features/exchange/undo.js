/** Taking a batch back, after showing what that would do. */

import { api } from "../../lib/api.js";
import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { rich, t, tn } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { isActive, JobProgress, useJob } from "../../ui/job.js";
import { Card, ErrorNotice } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Schemas["UndoPlan"]} Plan */
/** @typedef {import("../intake/parts.js").Batch} Batch */

/** @param {Plan} plan */
const changesNothing = ({ images, labels, tags, images_in_other_batches }) =>
  !(images || labels || tags || images_in_other_batches);

/**
 * @param {Plan} plan
 * @param {Batch} batch
 */
function effects(plan, batch) {
  /** @type {[number, (count: number) => string][]} */
  const lines = [
    [plan.images, (n) => tn("{count} image goes to the trash.", "{count} images go to the trash.", n)],
    [
      plan.labels,
      (n) => tn("{count} imported label is taken away.", "{count} imported labels are taken away.", n),
    ],
    [
      plan.labels_restored,
      (n) =>
        tn(
          "{count} image gets back the label that it had before.",
          "{count} images get back the labels that they had before.",
          n,
        ),
    ],
    [
      plan.displaced,
      (n) =>
        tn(
          "{count} image that was set aside as a copy comes back.",
          "{count} images that were set aside as copies come back.",
          n,
        ),
    ],
    [
      plan.tags,
      (n) => tn("{count} tag is taken from other images.", "{count} tags are taken from other images.", n),
    ],
    [
      plan.images_with_work,
      (n) =>
        tn(
          "{count} image stays, because later work rests on it.",
          "{count} images stay, because later work rests on them.",
          n,
        ),
    ],
    [
      plan.images_in_other_batches,
      (n) =>
        tn(
          "{count} image stays, because another batch brought it too.",
          "{count} images stay, because another batch brought them too.",
          n,
        ),
    ],
    [
      plan.labels_kept,
      (n) =>
        tn(
          "{count} label is left alone, because it has been changed, released or worked from.",
          "{count} labels are left alone, because they have been changed, released or worked from.",
          n,
        ),
    ],
    [
      plan.labels && Number(batch.cancelled),
      (n) =>
        tn(
          "The import cancelled labeling on {count} image. That starts anew.",
          "The import cancelled labeling on {count} images. That starts anew.",
          n,
        ),
    ],
  ];
  return html`<ul>
    ${lines.map(([count, sentence]) => count > 0 && html`<li>${sentence(count)}</li>`)}
  </ul>`;
}

/** @param {{slug: string, batch: Batch, onUndone: () => void}} props */
export function Undo({ slug, batch, onUndone }) {
  const path = `projects/${slug}/batches/${batch.id}/undo/`;
  const earlier = useResource(batch.undone_at ? path : null).data?.job;
  const [plan, setPlan] = useState(/** @type {Plan | null} */ (null));
  const [started, setStarted] = useState(/** @type {number | null} */ (null));
  const job = useJob(started ?? earlier?.id, onUndone);
  const preview = useAction(async () => {
    const found = await api.get(path);
    if (!changesNothing(found)) return setPlan(found);
    const isKept = found.images_with_work + found.labels_kept > 0;
    toast(
      isKept ? t("Later work rests on all that is left of this batch.") : t("There is nothing to take back."),
    );
  });
  const isRunning = job !== undefined && isActive(job);
  const { images = 0, labels = 0 } = batch.undo_counts;

  return html`<${Card}
    title=${t("Undo")}
    lead=${t("Takes the batch back, as far as no later work rests on it. You see what would happen first.")}
    actions=${html`<button class="danger" disabled=${preview.busy || isRunning} onClick=${preview.run}>
      ${batch.undone_at ? t("Undo what is left…") : t("Undo this batch…")}
    </button>`}
  >
    <${ErrorNotice} error=${preview.error} />
    <${JobProgress} job=${job} label=${t("Undo")} />
    ${batch.undone_at &&
    !isRunning &&
    html`<p class="notice" role="status">
      ${rich(
        "Undone by {user}, {time}. Labels taken away: {labels}. Images moved to the {trash}: {images}.",
        {
          user: batch.undone_by ?? t("Command line"),
          time: moment(batch.undone_at),
          labels: number(labels),
          images: number(images),
          trash: html`<a href="/p/${slug}/trash">${t("trash")}</a>`,
        },
      )}
    </p>`}
    ${plan &&
    html`<${Confirm}
      title=${t("Undo {name}?", { name: batch.name })}
      confirm=${t("Undo the batch")}
      danger
      onConfirm=${async () => setStarted((await api.post(path)).id)}
      onClose=${() => setPlan(null)}
    >
      ${effects(plan, batch)}
    <//>`}
  <//>`;
}

/** @param {{slug: string, stamp: unknown}} props */
export function ImportedPrelabels({ slug, stamp }) {
  const path = `projects/${slug}/imported-prelabels/`;
  const { data, reload } = useResource(path, { stamp });
  const [asking, setAsking] = useState(false);
  async function withdraw() {
    const { images } = await api.delete(path, undefined, { timeLimit: 300_000 }).finally(reload);
    toast(tn("{count} pre-label was withdrawn.", "{count} pre-labels were withdrawn.", images), "good");
  }
  if (!data?.images) return null;
  const count = tn(
    "{count} image that nobody has opened yet has an imported pre-label.",
    "{count} images that nobody has opened yet have imported pre-labels.",
    data.images,
  );
  return html`<${Card}
    title=${t("Imported pre-labels")}
    lead=${count}
    actions=${html`<button onClick=${() => setAsking(true)}>${t("Withdraw them…")}</button>`}
  >
    ${asking &&
    html`<${Confirm}
      title=${t("Withdraw the imported pre-labels?")}
      confirm=${t("Withdraw")}
      danger
      onConfirm=${withdraw}
      onClose=${() => setAsking(false)}
    >
      <p>${count}</p>
      <p>${t("The model in use, if there is one, pre-labels those images instead.")}</p>
    <//>`}
  <//>`;
}
