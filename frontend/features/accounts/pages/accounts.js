import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Dialog } from "../../../ui/dialog.js";
import { Check, Field, Form } from "../../../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { toast } from "../../../ui/toast.js";
import { useState } from "../../../vendor/hooks.js";
import { TokenList } from "./me.js";

/** @typedef {import("../../../lib/types.js").User & {token_count: number}} Account */
/** @typedef {{account: Account, onClose: () => void}} DialogProps */

export default function Accounts() {
  const accounts = useResource("users/");
  const [open, setOpen] = useState(/** @type {{Dialog: Function, account: Account} | null} */ (null));
  const change = useAction((/** @type {Account} */ account, /** @type {object} */ values) =>
    api.patch(`users/${account.id}/`, values).finally(accounts.reload),
  );

  function close() {
    setOpen(null);
    accounts.reload();
  }

  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function add(values, form) {
    await api.post("users/", values);
    form.reset();
    accounts.reload();
  }

  /** @param {Account} account */
  function row(account) {
    const show = (/** @type {Function} */ Dialog) => setOpen({ Dialog, account });
    const toggleActive = () =>
      account.is_active ? show(Deactivate) : change.run(account, { is_active: true });
    const toggleAdmin = () => change.run(account, { is_site_admin: !account.is_site_admin });
    return html`<tr key=${account.id}>
      <th scope="row" class="prose">${account.username}</th>
      <td class="number">
        <${Check} label="Active" checked=${account.is_active} onChange=${toggleActive} />
      </td>
      <td class="number">
        <${Check} label="Site admin" checked=${account.is_site_admin} onChange=${toggleAdmin} />
      </td>
      <td class="number">
        <button class="quiet" onClick=${() => show(Tokens)}>Tokens (${account.token_count})</button>
        <button class="quiet" onClick=${() => show(ResetPassword)}>Reset password</button>
      </td>
    </tr>`;
  }
  /** @param {Account[]} list */
  const table = (list) =>
    html`<table>
      <tbody>
        ${list.map(row)}
      </tbody>
    </table>`;

  return html`<${Page}
    title="Accounts"
    lead="Site admins create projects and manage accounts. Roles are given in each project."
  >
    <${Card} title="Everyone">
      <${ErrorNotice} error=${change.error} /><${Loaded} resource=${accounts}>${table}<//>
    <//>
    <${Card} title="Add an account">
      <${Form} onSubmit=${add} submit="Add">
        <div class="columns">
          <${Field} label="Name" name="username" autocomplete="off" required />
          <${Field} label="Password" name="password" type="password" autocomplete="new-password" required />
        </div>
        <${Check} label="Site admin" name="is_site_admin" />
      <//>
    <//>
    ${open && html`<${open.Dialog} account=${open.account} onClose=${close} />`}
  <//>`;
}

/** @param {DialogProps} props */
function ResetPassword({ account, onClose }) {
  /** @param {{password: string}} values */
  async function reset(values) {
    await api.patch(`users/${account.id}/`, values);
    onClose();
    toast("Password changed", "good");
  }
  return html`<${Dialog} title="Reset the password of ${account.username}" onClose=${onClose}>
    <${Form} onSubmit=${reset} submit="Reset" onCancel=${onClose}>
      <p>This signs the account out everywhere and revokes all of its API tokens.</p>
      <${Field} label="New password" name="password" type="password" autocomplete="new-password" required />
    <//>
  <//>`;
}

/** @param {DialogProps} props */
function Deactivate({ account, onClose }) {
  const deactivate = () => api.patch(`users/${account.id}/`, { is_active: false }).then(onClose);
  return html`<${Dialog} title="Deactivate ${account.username}" onClose=${onClose}>
    <${Form} onSubmit=${deactivate} submit="Deactivate" onCancel=${onClose}>
      <p>
        This signs the account out everywhere and revokes all of its API tokens. Its finished work stays. You
        can activate it again, but its tokens do not come back.
      </p>
    <//>
  <//>`;
}

/** @param {DialogProps} props */
function Tokens({ account, onClose }) {
  const path = `users/${account.id}/tokens/`;
  return html`<${Dialog} title="API tokens of ${account.username}" onClose=${onClose}>
    <${TokenList} path=${path} tokens=${useResource(path)} />
    <div class="row"><button onClick=${onClose}>Close</button></div>
  <//>`;
}
