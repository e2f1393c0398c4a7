/** The entries of a trash, each with its ways out: restoring and purging. */

import { api, ApiError } from "../../lib/api.js";
import { listed, moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Check, Form } from "../../ui/forms.js";
import { JobProgress, useJob } from "../../ui/job.js";
import { Card, Empty, ErrorNotice, Loaded } from "../../ui/layout.js";
import { Pager } from "../../ui/pager.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/**
 * @typedef {import("../../lib/types.js").Schemas} Schemas
 * @typedef {Schemas["Deletion"]} Deletion
 * @typedef {Schemas["DeletionContents"]} Contents
 */

const WHILE_PURGING_MS = 1000;
const NAMES_BEFORE_PURGING = 5;

/** @param {{path: string, empty: string}} props */
export function Entries({ path, empty }) {
  const trash = useResource(path, {
    every: (/** @type {Deletion[]} */ all) => (all.some((entry) => entry.is_purging) ? WHILE_PURGING_MS : 0),
  });
  /** @param {Deletion[]} all */
  const cards = (all) =>
    all.length
      ? all.map((entry) => html`<${Entry} key=${entry.id} entry=${entry} onChanged=${trash.reload} />`)
      : html`<${Empty} title=${empty} />`;
  return html`<${Loaded} resource=${trash}>${cards}<//>`;
}

/** @param {Deletion} entry */
const titleOf = ({ name, images }) => name || tn("{count} image", "{count} images", images);

/** @param {{entry: Deletion, onChanged: () => void}} props */
function Entry({ entry, onChanged }) {
  const [isOpen, setOpen] = useState(false);
  const [isAsking, setAsking] = useState(false);
  const [jobId, setJobId] = useState(/** @type {number | null} */ (null));
  const job = useJob(jobId, ({ result }) => (result ? report(result) : onChanged()));
  const restore = useAction(async (/** @type {number[] | undefined} */ ids) => {
    try {
      const reply = await api.post(`trash/${entry.id}/restore/`, { ids });
      if ("restored" in reply) report(reply);
      else setJobId(reply.id);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
      toast(t("This is no longer in the trash."), "warn");
      onChanged();
    }
  });

  /** @param {Schemas["Restored"]} counts */
  function report({ restored, added_again }) {
    if (added_again) {
      const message = tn(
        "{count} image stays in the trash, because it has been added to the project again.",
        "{count} images stay in the trash, because they have been added to the project again.",
        added_again,
      );
      toast(message, "warn");
    } else if (restored) toast(t("Restored"), "good");
    onChanged();
  }

  const times = { when: moment(entry.at), until: moment(entry.purge_at), name: entry.user };
  const lead = entry.user
    ? t("Deleted by {name} on {when}. It is kept until {until}.", times)
    : t("Deleted on {when}. It is kept until {until}.", times);
  const actions = entry.is_purging
    ? html`<span class="badge" role="status">${t("Being purged")}</span>`
    : html`${entry.kind === "images" &&
        html`<button class="quiet" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
          ${t("Show images")}
        </button>`}
        <button disabled=${restore.busy} onClick=${() => restore.run(undefined)}>${t("Restore")}</button>
        <button class="danger" onClick=${() => setAsking(true)}>${t("Purge now")}</button>`;
  return html`<${Card} title=${titleOf(entry)} lead=${lead} actions=${actions}>
    ${entry.note && html`<p class="prose">${entry.note}</p>`}
    <${ErrorNotice} error=${restore.error} />
    <${JobProgress} job=${job} label=${t("Restoring")} />
    ${isOpen && !entry.is_purging && html`<${Images} entry=${entry} onRestore=${restore.run} />`}
    ${isAsking && html`<${Purge} entry=${entry} onClose=${() => setAsking(false)} onBegun=${onChanged} />`}
  <//>`;
}

/** @param {{entry: Deletion, onRestore: (ids: number[]) => void}} props */
function Images({ entry, onRestore }) {
  const [page, setPage] = useState(1);
  const contents = useResource(`trash/${entry.id}/?page=${page}`, { stamp: entry.images });
  /** @param {Contents["images"][number]} image */
  const tile = ({ id, name }) =>
    html`<div class="stack" key=${id}>
      <img
        src="/api/trash/${entry.id}/images/${id}/thumbnail/"
        alt=""
        loading="lazy"
        height="140"
        style=${{ width: "100%", objectFit: "contain" }}
      />
      <div class="row spread">
        <span class="prose small">${name}</span>
        <button class="quiet" aria-label=${t("Restore {name}", { name })} onClick=${() => onRestore([id])}>
          ${t("Restore")}
        </button>
      </div>
    </div>`;
  /** @param {Contents} shown */
  const tiles = (shown) =>
    html`${shown.releases.length > 0 &&
      html`<p class="notice">
        ${t("Images in these releases stay here until an admin purges them: {releases}.", {
          releases: listed(shown.releases),
        })}
      </p>`}
      <div class="tiles">${shown.images.map(tile)}</div>
      <${Pager} page=${shown.page} pages=${shown.pages} onTurn=${setPage} />`;
  return html`<${Loaded} resource=${contents}>${tiles}<//>`;
}

/** @param {{entry: Deletion, onClose: () => void, onBegun: () => void}} props */
function Purge({ entry, onClose, onBegun }) {
  const contents = useResource(`trash/${entry.id}/`);
  /** @param {string[]} releases */
  async function purge(releases) {
    await api.post(`trash/${entry.id}/purge/`, { withdraw_releases: releases });
    onClose();
    onBegun();
  }
  /** @param {Contents} contents */
  const form = ({ images, releases }) =>
    html`<${Form} onSubmit=${() => purge(releases)} submit=${t("Purge for good")} onCancel=${onClose}>
      ${images.length > 0 &&
      html`<ul class="prose muted small">
        ${images.slice(0, NAMES_BEFORE_PURGING).map(({ name }) => html`<li>${name}</li>`)}
        ${images.length > NAMES_BEFORE_PURGING && html`<li>…</li>`}
      </ul>`}
      <p>${t("This removes it with its files and history. Only an earlier backup can bring it back.")}</p>
      ${releases.length > 0 &&
      html`<p class="notice warn">
          ${t("These releases will be withdrawn, and can never be exported again: {releases}.", {
            releases: listed(releases),
          })}
        </p>
        <${Check} label=${t("Withdraw the releases")} required />`}
      <${Check} label=${t("I understand that this cannot be undone")} required />
    <//>`;
  return html`<${Dialog} title=${t("Purge {name}", { name: titleOf(entry) })} onClose=${onClose}>
    <${Loaded} resource=${contents}>${form}<//>
  <//>`;
}
