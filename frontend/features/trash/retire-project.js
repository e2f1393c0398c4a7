/** Archiving or deleting a whole project. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { navigate } from "../../lib/router.js";
import { Confirm } from "../../ui/confirm.js";
import { Card, ErrorNotice } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";
import { DeleteButton } from "./buttons.js";

/** @param {Pick<import("../../lib/types.js").PageProps, "project" | "reloadProject">} props */
export function RetireProject({ project: { slug, name, is_archived }, reloadProject }) {
  const [isAsking, setAsking] = useState(false);
  /** @param {boolean} wanted */
  const setArchived = (wanted) =>
    api.put(`projects/${slug}/archive/`, { is_archived: wanted }).then(reloadProject);
  const unarchive = useAction(() => setArchived(false));
  const remove = () => api.post(`projects/${slug}/delete/`).then(() => navigate("/trash"));
  const actions = html`${is_archived
      ? html`<button disabled=${unarchive.busy} onClick=${unarchive.run}>
          ${t("Take out of the archive")}
        </button>`
      : html`<button onClick=${() => setAsking(true)}>${t("Archive the project")}</button>`}
    <${DeleteButton}
      label=${t("Delete the project")}
      title=${t("Delete {name}", { name })}
      onConfirm=${remove}
    >
      <p>${t("Its team loses access at once, its jobs are cancelled, and it no longer inspects images.")}</p>
    <//>`;
  return html`<${Card}
    title=${t("This project")}
    lead=${t("An archived project can be read, exported and used for inspection, but nothing in it changes.")}
    actions=${actions}
  >
    <${ErrorNotice} error=${unarchive.error} />
    ${isAsking &&
    html`<${Confirm}
      title=${name}
      confirm=${t("Archive the project")}
      onConfirm=${() => setArchived(true)}
      onClose=${() => setAsking(false)}
    >
      <p>${t("Everyone who is working in it is stopped at once. Their drafts are kept.")}</p>
    <//>`}
  <//>`;
}
