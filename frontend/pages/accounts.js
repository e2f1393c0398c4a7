import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useAction, useResource } from "../lib/resource.js";
import { Dialog } from "../ui/dialog.js";
import { Check, Field, Form } from "../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../ui/layout.js";
import { toast } from "../ui/toast.js";
import { useState } from "../vendor/hooks.js";

/** @typedef {import("../lib/types.js").User} User */

export default function Accounts() {
  const users = useResource("users/");
  const [resetting, setResetting] = useState(/** @type {User | null} */ (null));
  const toggle = useAction((/** @type {User} */ user, /** @type {"is_active" | "is_site_admin"} */ field) =>
    api.patch(`users/${user.id}/`, { [field]: !user[field] }).finally(users.reload),
  );

  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function add(values, form) {
    await api.post("users/", values);
    form.reset();
    users.reload();
  }

  /** @param {{password: string}} values */
  async function reset(values) {
    await api.patch(`users/${resetting?.id}/`, values);
    setResetting(null);
    toast("Password changed", "good");
  }

  /** @param {User} user */
  const row = (user) =>
    html`<tr key=${user.id}>
      <th scope="row">${user.username}</th>
      <td>
        <${Check} label="Active" checked=${user.is_active} onChange=${() => toggle.run(user, "is_active")} />
      </td>
      <td>
        <${Check}
          label="Site admin"
          checked=${user.is_site_admin}
          onChange=${() => toggle.run(user, "is_site_admin")}
        />
      </td>
      <td class="number">
        <button class="quiet" onClick=${() => setResetting(user)}>Reset password</button>
      </td>
    </tr>`;
  /** @param {User[]} list */
  const table = (list) =>
    html`<table>
      <tbody>
        ${list.map(row)}
      </tbody>
    </table>`;
  const close = () => setResetting(null);

  return html`<${Page}
    title="Accounts"
    lead="Site admins create projects and manage accounts. Roles are given in each project."
  >
    <div class="columns">
      <${Card} title="Everyone"
        ><${ErrorNotice} error=${toggle.error} /><${Loaded} resource=${users}>${table}<//><//
      >
      <${Card} title="Add an account">
        <${Form} onSubmit=${add} submit="Add">
          <${Field} label="Name" name="username" autocomplete="off" required />
          <${Field} label="Password" name="password" type="password" autocomplete="new-password" required />
          <${Check} label="Site admin" name="is_site_admin" />
        <//>
      <//>
    </div>
    ${resetting &&
    html`<${Dialog} title="Reset the password of ${resetting.username}" onClose=${close}>
      <${Form} onSubmit=${reset} submit="Reset" onCancel=${close}>
        <${Field} label="New password" name="password" type="password" autocomplete="new-password" required />
      <//>
    <//>`}
  <//>`;
}
