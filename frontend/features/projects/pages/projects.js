import { api } from "../../../lib/api.js";
import { number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t, tn } from "../../../lib/i18n.js";
import { ROLES } from "../../../lib/project.js";
import { useResource } from "../../../lib/resource.js";
import { navigate } from "../../../lib/router.js";
import { POLICY_PRESETS } from "../../workflow/policy.js";
import { Dialog } from "../../../ui/dialog.js";
import { Field, Form, Select } from "../../../ui/forms.js";
import { Empty, Figure, Loaded, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/** @type {Record<string, string>} */
const KINDS = { endpoints: t("Plate endpoints in radiographs"), defects: t("Casing defects in photographs") };

/** @type {Record<string, string>} */
const WAITING = { label: t("To label"), vote: t("To vote on"), adjudicate: t("To adjudicate") };

/** @param {{user: import("../../../lib/types.js").User}} props */
export default function Projects({ user }) {
  const projects = useResource("projects/");
  const [creating, setCreating] = useState(false);
  const create =
    user.is_site_admin &&
    html`<button class="primary" onClick=${() => setCreating(true)}>${t("New project")}</button>`;

  /** @param {import("../../../lib/types.js").Project[]} list */
  const content = (list) =>
    list.length
      ? html`<${Tiles} projects=${list.filter((project) => !project.is_archived)} /><${Archived}
            projects=${list.filter((project) => project.is_archived)}
          />`
      : html`<${Empty} title=${t("No projects yet")}>
          ${user.is_site_admin
            ? t("Create one, then add its images and its team.")
            : t("Ask an admin to add you to one.")}
        <//>`;
  return html`<${Page} title=${t("Projects")} actions=${create}>
    <${Loaded} resource=${projects}>${content}<//>
    ${creating && html`<${NewProject} onClose=${() => setCreating(false)} />`}
  <//>`;
}

/** @param {{projects: import("../../../lib/types.js").Project[]}} props */
const Tiles = ({ projects }) =>
  html`<div class="projects">
    ${projects.map((project) => html`<${Tile} key=${project.slug} project=${project} />`)}
  </div>`;

/** @param {{projects: import("../../../lib/types.js").Project[]}} props */
const Archived = ({ projects }) =>
  projects.length > 0 &&
  html`<details>
    <summary>${tn("{count} archived project", "{count} archived projects", projects.length)}</summary>
    <${Tiles} projects=${projects} />
  </details>`;

/** @param {{project: import("../../../lib/types.js").Project}} props */
function Tile({ project }) {
  /** @type {Record<string, number>} */
  const waiting = useResource(project.is_archived ? null : `projects/${project.slug}/queues/`).data ?? {};
  return html`<a class="card" href="/p/${project.slug}">
    <div>
      <div class="row spread">
        <h2 class="prose">${project.name}</h2>
        <span class="badge">${ROLES[project.role]}</span>
      </div>
      <p class="muted">${KINDS[project.kind]}</p>
    </div>
    <div class="even">
      ${Object.entries(waiting).map(
        ([task, count]) => html`<${Figure} label=${WAITING[task]} value=${number(count)} />`,
      )}
    </div>
  </a>`;
}

/** @param {string} name */
function slugOf(name) {
  const unaccented = name.normalize("NFKD").replace(/\p{M}/gu, "");
  return (unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 64);
}

/** @param {{onClose: () => void}} props */
function NewProject({ onClose }) {
  const [suggestion, setSuggestion] = useState("");
  /** @param {InputEvent & {currentTarget: HTMLInputElement}} event */
  const suggest = (event) => setSuggestion(slugOf(event.currentTarget.value));
  /** @param {Record<string, string>} values */
  async function create(values) {
    const project = await api.post("projects/", { ...values, slug: values.slug || suggestion });
    navigate(`/p/${project.slug}`);
  }
  return html`<${Dialog} title=${t("New project")} onClose=${onClose}>
    <${Form} onSubmit=${create} submit=${t("Create")} onCancel=${onClose}>
      <${Field} label=${t("Name")} name="name" onInput=${suggest} required />
      <${Field}
        label=${t("Slug")}
        hint=${t("Used in addresses and commands: Latin letters, digits and dashes.")}
        name="slug"
        placeholder=${suggestion}
        required=${!suggestion}
      />
      <${Field} label=${t("What is marked")}><${Select} name="kind" options=${KINDS} /><//>
      <${Field} label=${t("Who marks it")} hint=${t("You can change this later.")}
        ><${Select} name="preset" options=${POLICY_PRESETS}
      /><//>
    <//>
  <//>`;
}
