/** What a site admin can do to one account. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t, tc } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { toast } from "../../ui/toast.js";
import { TokenList } from "./tokens.js";

/** @typedef {{account: import("../../lib/types.js").User, onClose: () => void}} Props */

/** @param {Props} props */
export function ResetPassword({ account, onClose }) {
  /** @param {{password: string}} values */
  async function reset(values) {
    await api.patch(`users/${account.id}/`, values);
    onClose();
    toast(t("Password changed"), "good");
  }
  return html`<${Dialog}
    title=${t("Reset the password of {name}", { name: account.username })}
    onClose=${onClose}
  >
    <${Form} onSubmit=${reset} submit=${t("Reset")} onCancel=${onClose}>
      <p>${t("This signs the account out everywhere and revokes all of its API tokens.")}</p>
      <${Field}
        label=${t("New password")}
        name="password"
        type="password"
        autocomplete="new-password"
        required
      />
    <//>
  <//>`;
}

/** @param {Props} props */
export function Rename({ account, onClose }) {
  const rename = (/** @type {object} */ values) => api.patch(`users/${account.id}/`, values).then(onClose);
  return html`<${Dialog} title=${t("Rename {name}", { name: account.username })} onClose=${onClose}>
    <${Form} onSubmit=${rename} submit=${t("Rename")} onCancel=${onClose}>
      <${Field} label=${tc("account", "Name")} name="username" defaultValue=${account.username} required />
    <//>
  <//>`;
}

/** @param {Props} props */
export const Deactivate = ({ account, onClose }) =>
  html`<${Confirm}
    title=${t("Deactivate {name}", { name: account.username })}
    confirm=${t("Deactivate")}
    danger
    onConfirm=${() => api.patch(`users/${account.id}/`, { is_active: false })}
    onClose=${onClose}
  >
    <p>${t("This signs the account out everywhere and revokes all of its API tokens.")}</p>
    <p>${t("Its finished work stays. You can activate it again, but its tokens do not come back.")}</p>
  <//>`;

/** @param {Props} props */
export function Tokens({ account, onClose }) {
  const path = `users/${account.id}/tokens/`;
  return html`<${Dialog} title=${t("API tokens of {name}", { name: account.username })} onClose=${onClose}>
    <${TokenList} path=${path} tokens=${useResource(path)} />
    <div class="row"><button onClick=${onClose}>${t("Close")}</button></div>
  <//>`;
}
