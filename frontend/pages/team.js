import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useAction, useResource } from "../lib/resource.js";
import { Field, Form, Select } from "../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../ui/layout.js";

/** @typedef {{id: number, username: string, is_active: boolean, role: string}} Member */

const ROLES = { annotator: "Annotator", reviewer: "Reviewer", admin: "Admin" };

/** @param {import("../lib/types.js").PageProps} props */
export default function Team({ project }) {
  const path = `projects/${project.slug}/members/`;
  const members = useResource(path);
  const change = useAction((/** @type {Promise<unknown>} */ call) => call.finally(members.reload));

  /**
   * @param {{username: string, role: string, password: string}} member
   * @param {HTMLFormElement} form
   */
  async function add(member, form) {
    await api.post(path, { ...member, password: member.password || undefined });
    form.reset();
    members.reload();
  }

  /** @param {Member} member */
  function row({ id, username, is_active, role }) {
    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    const setRole = (event) => change.run(api.post(path, { username, role: event.currentTarget.value }));
    return html`<tr key=${id}>
      <th scope="row">${username} ${!is_active && html`<span class="badge">Deactivated</span>`}</th>
      <td>
        <${Select} aria-label="Role of ${username}" options=${ROLES} value=${role} onChange=${setRole} />
      </td>
      <td class="number">
        <button class="quiet danger" onClick=${() => change.run(api.delete(`${path}${id}/`))}>Remove</button>
      </td>
    </tr>`;
  }

  /** @param {Member[]} list */
  const table = (list) =>
    html`<${Shortage} policy=${project.policy} members=${list} slug=${project.slug} />
      <table>
        <thead>
          <tr>
            <th>Name</th>
            <th>Role</th>
            <th><span class="visually-hidden">Actions</span></th>
          </tr>
        </thead>
        <tbody>
          ${list.map(row)}
        </tbody>
      </table>`;
  return html`<${Page}
    title="Team"
    lead="Annotators label. Reviewers also vote. Admins also adjudicate and manage."
  >
    <div class="columns">
      <${Card} title="Members"
        ><${ErrorNotice} error=${change.error} /><${Loaded} resource=${members}>${table}<//><//
      >
      <${Card} title="Add a member">
        <${Form} onSubmit=${add} submit="Add">
          <${Field} label="Account name" name="username" autocomplete="off" required />
          <${Field} label="Role"><${Select} name="role" options=${ROLES} /><//>
          <${Field}
            label="First password"
            hint="Only for someone who has no account yet."
            name="password"
            type="password"
            autocomplete="new-password"
          />
        <//>
      <//>
    </div>
  <//>`;
}

/** @param {{policy: Record<string, number>, members: Member[], slug: string}} props */
function Shortage({ policy: { experts, voters }, members, slug }) {
  const active = members.filter((member) => member.is_active);
  const reviewers = active.filter((member) => member.role !== "annotator").length;
  if (active.length >= experts + voters && reviewers >= voters) return null;
  return html`<p class="notice warn">
    The <a href="/p/${slug}/settings">policy</a> asks for ${experts} to label and ${voters} other reviewers to
    vote. Images that this team cannot finish go to an admin.
  </p>`;
}
