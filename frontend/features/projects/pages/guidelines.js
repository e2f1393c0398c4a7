import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Loaded, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";
import { GuidelinesEditor, keptDraft } from "../guidelines-editor.js";
import { GuidelinesView } from "../guidelines-view.js";

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Guidelines({ project, reloadProject }) {
  const isAdmin = project.role === "admin";
  const [isEditing, setEditing] = useState(isAdmin && keptDraft(project.slug) !== null);
  function close() {
    setEditing(false);
    reloadProject();
  }
  const edit =
    isAdmin &&
    !isEditing &&
    html`<button class="primary" onClick=${() => setEditing(true)}>${t("Edit")}</button>`;
  const lead = isAdmin
    ? t("They open beside the image in the editor, and each change is shown once to everyone.")
    : t("They also open beside the image in the editor.");
  return html`<${Page} title=${t("Guidelines")} lead=${lead} actions=${edit}>
    ${isEditing
      ? html`<${Editing} project=${project} onClose=${close} />`
      : html`<section class="card guidelines">
          <${GuidelinesView} project=${project} onSeen=${reloadProject} />
        </section>`}
  <//>`;
}

/** @param {{project: import("../../../lib/types.js").Project, onClose: () => void}} props */
function Editing({ project, onClose }) {
  /** @param {import("../../../lib/types.js").Schemas["Guidelines"]} saved */
  const editor = (saved) => html`<${GuidelinesEditor} ...${{ project, saved, onClose }} />`;
  return html`<${Loaded} resource=${useResource(`projects/${project.slug}/guidelines/`)}>${editor}<//>`;
}
