import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { ClassesCard } from "../classes.js";
import { RetireProject } from "../../trash/retire-project.js";
import { PolicyCard } from "../../workflow/policy.js";
import { EditForm } from "../../../ui/edit-form.js";
import { Field } from "../../../ui/forms.js";
import { Card, Page } from "../../../ui/layout.js";
import { toast } from "../../../ui/toast.js";

/** @typedef {(changes: object, was: object) => Promise<void>} Save */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Settings({ project, reloadProject }) {
  /** @type {Save} */
  async function save(changes, was) {
    await api.patch(`projects/${project.slug}/`, { ...changes, was }).finally(reloadProject);
    toast(t("Saved"), "good");
  }
  return html`<${Page} title=${t("Settings")}>
    <${Card} title=${t("Project")}>
      <${EditForm} saved=${{ name: project.name }} onSave=${save} submit=${t("Save")}>
        <${Field} label=${t("Name")} name="name" required />
      <//>
    <//>
    ${project.classes_editable && html`<${ClassesCard} project=${project} save=${save} />`}
    <${PolicyCard} project=${project} save=${save} />
    <${RetireProject} project=${project} reloadProject=${reloadProject} />
  <//>`;
}
