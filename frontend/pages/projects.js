import { api } from "../lib/api.js";
import { words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useResource } from "../lib/resource.js";
import { navigate } from "../lib/router.js";
import { POLICY_PRESETS } from "../settings/policy.js";
import { Dialog } from "../ui/dialog.js";
import { Field, Form, Select } from "../ui/forms.js";
import { Empty, Loaded, Page } from "../ui/layout.js";
import { useState } from "../vendor/hooks.js";

/** @type {Record<string, string>} */
const KINDS = { endpoints: "Plate endpoints in radiographs", defects: "Casing defects in photographs" };

/** @param {{user: import("../lib/types.js").User}} props */
export default function Projects({ user }) {
  const projects = useResource("projects/");
  const [creating, setCreating] = useState(false);
  const create =
    user.is_site_admin &&
    html`<button class="primary" onClick=${() => setCreating(true)}>New project</button>`;

  /** @param {import("../lib/types.js").Project[]} list */
  const content = (list) =>
    list.length
      ? html`<div class="tiles">
          ${list.map(
            (project) =>
              html`<a class="card" href="/p/${project.slug}">
                <h2 class="prose">${project.name}</h2>
                <p class="muted">${KINDS[project.kind]}</p>
                <p><span class="badge">${words(project.role)}</span></p>
              </a>`,
          )}
        </div>`
      : html`<${Empty} title="No projects yet">
          ${user.is_site_admin
            ? "Create one, then add its images and its team."
            : "Ask an admin to add you to one."}
        <//>`;
  return html`<${Page} title="Projects" actions=${create}>
    <${Loaded} resource=${projects}>${content}<//>
    ${creating && html`<${NewProject} onClose=${() => setCreating(false)} />`}
  <//>`;
}

/** @param {{onClose: () => void}} props */
function NewProject({ onClose }) {
  const [suggestion, setSuggestion] = useState("");
  /** @param {InputEvent & {currentTarget: HTMLInputElement}} event */
  const suggest = (event) =>
    setSuggestion(
      (
        event.currentTarget.value
          .normalize("NFKD")
          .toLowerCase()
          .replace(/\p{M}/gu, "")
          .match(/[a-z0-9]+/g) ?? []
      )
        .join("-")
        .slice(0, 64),
    );
  /** @param {Record<string, string>} values */
  async function create(values) {
    const project = await api.post("projects/", { ...values, slug: values.slug || suggestion });
    navigate(`/p/${project.slug}/upload`);
  }
  return html`<${Dialog} title="New project" onClose=${onClose}>
    <${Form} onSubmit=${create} submit="Create" onCancel=${onClose}>
      <${Field} label="Name" name="name" onInput=${suggest} required />
      <${Field}
        label="Slug"
        hint="Used in addresses and commands: Latin letters, digits and dashes."
        name="slug"
        placeholder=${suggestion}
        required=${!suggestion}
      />
      <${Field} label="What is marked"><${Select} name="kind" options=${KINDS} /><//>
      <${Field} label="Who marks it" hint="You can change this later."
        ><${Select} name="preset" options=${POLICY_PRESETS}
      /><//>
    <//>
  <//>`;
}
