import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useAction } from "../../../lib/resource.js";
import { navigate } from "../../../lib/router.js";
import { Card, ErrorNotice, Page } from "../../../ui/layout.js";
import { DeleteButton } from "../buttons.js";
import { Entries } from "../entries.js";

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Trash({ project: { slug, name, is_archived }, reloadProject }) {
  const archive = useAction(() =>
    api.put(`projects/${slug}/archive/`, { is_archived: !is_archived }).then(reloadProject),
  );
  const remove = () => api.post(`projects/${slug}/delete/`).then(() => navigate("/trash"));
  const actions = html`<button disabled=${archive.busy} onClick=${archive.run}>
      ${is_archived ? t("Take out of the archive") : t("Archive the project")}
    </button>
    <${DeleteButton}
      label=${t("Delete the project")}
      title=${t("Delete {name}", { name })}
      onConfirm=${remove}
    >
      <p>${t("Its team loses access at once, its jobs are cancelled, and it no longer inspects images.")}</p>
    <//>`;
  return html`<${Page}
    title=${t("Trash")}
    lead=${t("What is in the trash can be restored for 30 days, and is then removed for good.")}
  >
    <${Entries} path="projects/${slug}/trash/" empty=${t("The trash is empty.")} />
    <${Card}
      title=${t("This project")}
      lead=${t(
        "An archived project can be read, exported and used for inspection, but nothing in it changes.",
      )}
      actions=${actions}
    >
      <${ErrorNotice} error=${archive.error} />
    <//>
  <//>`;
}
