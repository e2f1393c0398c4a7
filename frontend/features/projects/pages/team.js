import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Confirm } from "../../../ui/confirm.js";
import { Field, Form, Select } from "../../../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {{id: number, username: string, is_active: boolean, role: string}} Member */

const ROLES = { annotator: "Annotator", reviewer: "Reviewer", admin: "Admin" };

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Team({ project }) {
  const path = `projects/${project.slug}/members/`;
  const members = useResource(path);
  const change = useAction((/** @type {Promise<unknown>} */ call) => call.finally(members.reload));
  const [leaving, setLeaving] = useState(/** @type {Member | null} */ (null));

  /**
   * @param {{username: string, role: string, password: string}} member
   * @param {HTMLFormElement} form
   */
  async function add(member, form) {
    await api.post(path, { ...member, password: member.password || undefined, is_new: true });
    form.reset();
    members.reload();
  }

  /** @param {Member} member */
  function row(member) {
    const { id, username, is_active, role } = member;
    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    const setRole = (event) => change.run(api.post(path, { username, role: event.currentTarget.value }));
    return html`<tr key=${id}>
      <th scope="row">${username} ${!is_active && html`<span class="badge">Deactivated</span>`}</th>
      <td>
        <${Select} aria-label="Role of ${username}" options=${ROLES} value=${role} onChange=${setRole} />
      </td>
      <td class="number">
        <button class="quiet danger" onClick=${() => setLeaving(member)}>Remove</button>
      </td>
    </tr>`;
  }

  /** @param {Member} member */
  const removal = ({ id, username }) =>
    html`<${Confirm}
      title="Remove ${username} from the team?"
      confirm="Remove"
      danger
      onConfirm=${() => api.delete(`${path}${id}/`).finally(members.reload)}
      onClose=${() => setLeaving(null)}
    >
      They lose access to this project at once, and the images that they hold go to others. Their answers are
      kept.
    <//>`;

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
    ${leaving && removal(leaving)}
  <//>`;
}

/** @param {{policy: Record<string, number>, members: Member[], slug: string}} props */
function Shortage({ policy: { experts, voters }, members, slug }) {
  const active = members.filter((member) => member.is_active);
  const reviewers = active.filter((member) => member.role !== "annotator").length;
  const majority = voters ? Math.floor(voters / 2) + 1 : 0;
  if (active.length < experts)
    return html`<p class="notice warn">
      The <a href="/p/${slug}/settings">policy</a> asks for ${experts} to label each image. Add members or
      choose a smaller policy, or an admin will have to finish every image.
    </p>`;
  if (active.length >= experts + majority && reviewers >= majority) return null;
  return html`<p class="muted">This team is too small to hold a vote, so an admin settles disputes.</p>`;
}
