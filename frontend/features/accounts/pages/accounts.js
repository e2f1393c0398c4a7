import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { t, tc } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Check, Field, Form } from "../../../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";
import { Deactivate, Rename, ResetPassword, Tokens } from "../dialogs.js";

/** @typedef {import("../../../lib/types.js").Schemas["ListedUser"]} Account */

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
    return html`<li class="row spread" key=${account.id} aria-label=${account.username}>
      <strong class="prose">${account.username}</strong>
      <div class="row">
        <${Check} label=${t("Active")} checked=${account.is_active} onChange=${toggleActive} />
        <${Check} label=${t("Site admin")} checked=${account.is_site_admin} onChange=${toggleAdmin} />
        <button class="quiet" onClick=${() => show(Tokens)}>
          ${t("Tokens ({count})", { count: account.token_count })}
        </button>
        <button class="quiet" onClick=${() => show(Rename)}>${t("Rename")}</button>
        ${account.sign_on === "local"
          ? html`<button class="quiet" onClick=${() => show(ResetPassword)}>${t("Reset password")}</button>`
          : html`<span class="badge">${t("Company account")}</span>`}
      </div>
    </li>`;
  }
  /** @param {Account[]} list */
  const rows = (list) =>
    html`<ul class="stack">
      ${list.map(row)}
    </ul>`;

  return html`<${Page}
    title=${t("Accounts")}
    lead=${t("Site admins create projects and manage accounts. Roles are given in each project.")}
  >
    <${Card} title=${t("Add an account")}>
      <${Form} onSubmit=${add} submit=${t("Add")}>
        <div class="row bottom">
          <${Field} label=${tc("account", "Name")} name="username" autocomplete="off" required />
          <${Field}
            label=${t("Password")}
            name="password"
            type="password"
            autocomplete="new-password"
            required
          />
          <${Check} label=${t("Site admin")} name="is_site_admin" />
        </div>
      <//>
    <//>
    <${Card} title=${t("Everyone")}>
      <${ErrorNotice} error=${change.error} /><${Loaded} resource=${accounts}>${rows}<//>
    <//>
    ${open && html`<${open.Dialog} account=${open.account} onClose=${close} />`}
  <//>`;
}
