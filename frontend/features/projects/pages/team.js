import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { rich, t, tc } from "../../../lib/i18n.js";
import { ROLES } from "../../../lib/project.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Confirm } from "../../../ui/confirm.js";
import { Field, Form, Select } from "../../../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {import("../../../lib/types.js").Schemas["Member"]} Member */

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
      <th scope="row">${username} ${!is_active && html`<span class="badge">${t("Deactivated")}</span>`}</th>
      <td>
        <${Select}
          aria-label=${t("Role of {name}", { name: username })}
          options=${ROLES}
          value=${role}
          onChange=${setRole}
        />
      </td>
      <td class="number">
        <button class="quiet danger" onClick=${() => setLeaving(member)}>${t("Remove")}</button>
      </td>
    </tr>`;
  }

  /** @param {Member} member */
  const removal = ({ id, username }) =>
    html`<${Confirm}
      title=${t("Remove {name} from the team?", { name: username })}
      confirm=${t("Remove")}
      danger
      onConfirm=${() => api.delete(`${path}${id}/`).finally(members.reload)}
      onClose=${() => setLeaving(null)}
    >
      ${t(
        "They lose access to this project at once, and the images that they hold go to others. Their answers are kept.",
      )}
    <//>`;

  /** @param {Member[]} list */
  const table = (list) =>
    html`<${Shortage} policy=${project.policy} members=${list} slug=${project.slug} />
      <table>
        <thead>
          <tr>
            <th>${tc("account", "Name")}</th>
            <th>${t("Role")}</th>
            <th><span class="visually-hidden">${t("Actions")}</span></th>
          </tr>
        </thead>
        <tbody>
          ${list.map(row)}
        </tbody>
      </table>`;
  return html`<${Page}
    title=${t("Team")}
    lead=${t("Annotators label. Reviewers also vote. Admins also adjudicate and manage.")}
  >
    <div class="columns">
      <${Card} title=${t("Members")}
        ><${ErrorNotice} error=${change.error} /><${Loaded} resource=${members}>${table}<//><//
      >
      <${Card} title=${t("Add a member")}>
        <${Form} onSubmit=${add} submit=${t("Add")}>
          <${Field} label=${t("Account name")} name="username" autocomplete="off" required />
          <${Field} label=${t("Role")}><${Select} name="role" options=${ROLES} /><//>
          <${Field}
            label=${t("First password")}
            hint=${t("Only for someone who has no account yet.")}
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
      ${rich(
        "The {policy} asks for {experts} to label each image. Add members or choose a smaller policy, or an admin will have to finish every image.",
        { policy: html`<a href="/p/${slug}/settings">${t("policy")}</a>`, experts },
      )}
    </p>`;
  if (active.length >= experts + majority && reviewers >= majority) return null;
  return html`<p class="muted">
    ${t("This team is too small to hold a vote, so an admin settles disputes.")}
  </p>`;
}
