import { api } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useAction, useResource } from "../lib/resource.js";
import { Field, Form } from "../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../ui/layout.js";
import { toast } from "../ui/toast.js";
import { useState } from "../vendor/hooks.js";

/** @typedef {{id: number, name: string, created_at: string}} Token */

/** @param {{user: import("../lib/types.js").User}} props */
export default function Me({ user }) {
  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function changePassword(values, form) {
    await api.put("session/password/", values);
    form.reset();
    toast("Password changed", "good");
  }
  return html`<${Page} title=${user.username}>
    <div class="columns">
      <${Card} title="Password">
        <${Form} onSubmit=${changePassword} submit="Change password">
          <${Field}
            label="Current password"
            name="current"
            type="password"
            autocomplete="current-password"
            required
          />
          <${Field}
            label="New password"
            name="password"
            type="password"
            autocomplete="new-password"
            required
          />
        <//>
      <//>
      <${Tokens} />
    </div>
  <//>`;
}

function Tokens() {
  const tokens = useResource("tokens/");
  const [secret, setSecret] = useState("");
  const revoke = useAction((/** @type {Token} */ token) =>
    api.delete(`tokens/${token.id}/`).finally(tokens.reload),
  );

  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function create(values, form) {
    setSecret((await api.post("tokens/", values)).secret);
    form.reset();
    tokens.reload();
  }

  /** @param {Token} token */
  const row = (token) =>
    html`<div class="row spread">
      <span class="prose">${token.name} <span class="muted small">${moment(token.created_at)}</span></span>
      <button class="quiet danger" onClick=${() => revoke.run(token)}>Revoke</button>
    </div>`;
  const lead = html`A program with your token acts as you. See the <a href="/api/docs/">API reference</a>.`;
  return html`<${Card} title="API tokens" lead=${lead}>
    <${Loaded} resource=${tokens}>${(/** @type {Token[]} */ list) => list.map(row)}<//>
    <${ErrorNotice} error=${revoke.error} />
    ${secret && html`<p class="notice good">Copy it now; it is not shown again: <code>${secret}</code></p>`}
    <${Form} onSubmit=${create} submit="Make a token"
      ><${Field} label="What it is for" name="name" required
    /><//>
  <//>`;
}
