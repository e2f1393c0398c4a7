import { api } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { rich, t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Check, Field, Form } from "../../../ui/forms.js";
import { Card, Page } from "../../../ui/layout.js";
import { toast } from "../../../ui/toast.js";
import { useState } from "../../../vendor/hooks.js";
import { LanguageCard } from "../../projects/language.js";
import { TokenList } from "../tokens.js";

/** @typedef {{tokens: import("../tokens.js").Tokens}} Props */

/** @param {{user: import("../../../lib/types.js").User}} props */
export default function Me({ user }) {
  const tokens = useResource("tokens/");
  return html`<${Page} title=${user.username}>
    <div class="columns">
      <${Card} title=${t("Password")}>
        ${user.sign_on === "local"
          ? html`<${PasswordForm} tokens=${tokens} />`
          : html`<p class="muted">
              ${t("You sign in with your company account. Change its password there.")}
            </p>`}
      <//>
      <${OwnTokens} tokens=${tokens} />
      <${LanguageCard} />
    </div>
  <//>`;
}

/** @param {Props} props */
function PasswordForm({ tokens }) {
  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function change(values, form) {
    await api.put("session/password/", values);
    form.reset();
    tokens.reload();
    toast(t("Password changed"), "good");
  }
  return html`<${Form} onSubmit=${change} submit=${t("Change password")}>
    <${Field}
      label=${t("Current password")}
      name="current"
      type="password"
      autocomplete="current-password"
      required
    />
    <${Field}
      label=${t("New password")}
      name="password"
      type="password"
      autocomplete="new-password"
      required
    />
    ${Boolean(tokens.data?.length) &&
    html`<${Check} label=${t("Also revoke my API tokens")} name="revoke_tokens" defaultChecked />`}
  <//>`;
}

/** @param {Props} props */
function OwnTokens({ tokens }) {
  const [secret, setSecret] = useState("");

  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function create(values, form) {
    setSecret((await api.post("tokens/", values)).secret);
    form.reset();
    tokens.reload();
  }

  const link = html`<a href="/api/docs/">${t("API reference")}</a>`;
  return html`<${Card}
    title=${t("API tokens")}
    lead=${rich("A program with your token acts as you. See the {link}.", { link })}
  >
    <${TokenList} path="tokens/" tokens=${tokens} />
    ${secret &&
    html`<p class="notice good">
      ${rich("Copy it now; it is not shown again: {secret}", { secret: html`<code>${secret}</code>` })}
    </p>`}
    <${Form} onSubmit=${create} submit=${t("Make a token")}>
      <${Field} label=${t("What it is for")} name="name" required />
    <//>
  <//>`;
}
