import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { ClassesCard } from "../settings/classes.js";
import { PolicyCard } from "../settings/policy.js";
import { Field, Form } from "../ui/forms.js";
import { Card, Page } from "../ui/layout.js";
import { toast } from "../ui/toast.js";

/** @param {import("../lib/types.js").PageProps} props */
export default function Settings({ project, reloadProject }) {
  /** @param {object} change */
  async function save(change) {
    await api.patch(`projects/${project.slug}/`, change);
    reloadProject();
    toast("Saved", "good");
  }
  return html`<${Page} title="Settings">
    <${Card} title="Name and guidelines">
      <${Form} onSubmit=${save} submit="Save">
        <${Field} label="Name" name="name" defaultValue=${project.name} required />
        <${Field} label="Guidelines" hint="Plain text. Annotators open it with one key in the editor.">
          <textarea name="guidelines" rows="5" defaultValue=${project.guidelines} />
        <//>
      <//>
    <//>
    ${project.classes_editable &&
    html`<${ClassesCard} key=${JSON.stringify(project.classes)} project=${project} save=${save} />`}
    <${PolicyCard} project=${project} save=${save} />
  <//>`;
}
