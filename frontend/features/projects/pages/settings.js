import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { ClassesCard } from "../classes.js";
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
    toast("Saved", "good");
  }
  const { name, guidelines } = project;
  return html`<${Page} title="Settings">
    <${Card} title="Name and guidelines">
      <${EditForm} saved=${{ name, guidelines }} onSave=${save} submit="Save">
        <${Field} label="Name" name="name" required />
        <${Field} label="Guidelines" hint="Plain text. Annotators open it with one key in the editor.">
          <textarea name="guidelines" rows="5" />
        <//>
      <//>
    <//>
    ${project.classes_editable && html`<${ClassesCard} project=${project} save=${save} />`}
    <${PolicyCard} project=${project} save=${save} />
  <//>`;
}
