import { api } from "../../../lib/api.js";
import { moment } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Check, Field, Form } from "../../../ui/forms.js";
import { Card, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { toast } from "../../../ui/toast.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {{id: number, name: string, created_at: string}} Token */

/** @param {{user: import("../../../lib/types.js").User}} props */
export default function Me({ user }) {
  const tokens = useResource("tokens/");

  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function changePassword(values, form) {
    await api.put("session/password/", values);
    form.reset();
    tokens.reload();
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
          ${tokens.data?.length > 0 &&
          html`<${Check} label="Also revoke my API tokens" name="revoke_tokens" defaultChecked />`}
        <//>
      <//>
      <${OwnTokens} tokens=${tokens} />
    </div>
  <//>`;
}

/** @param {{tokens: ReturnType<typeof useResource>}} props */
function OwnTokens({ tokens }) {
  const [made, setMade] = useState(/** @type {Token & {secret: string} | null} */ (null));

  /**
   * @param {object} values
   * @param {HTMLFormElement} form
   */
  async function create(values, form) {
    setMade(await api.post("tokens/", values));
    form.reset();
    tokens.reload();
  }

  const lead = html`A program with your token acts as you. See the <a href="/api/docs/">API reference</a>.`;
  return html`<${Card} title="API tokens" lead=${lead}>
    <${TokenList} path="tokens/" tokens=${tokens} />
    ${made &&
    html`<p class="notice good">Copy it now; it is not shown again: <code>${made.secret}</code></p>`}
    <${Form} onSubmit=${create} submit="Make a token"
      ><${Field} label="What it is for" name="name" required
    /><//>
  <//>`;
}

/** @param {{path: string, tokens: ReturnType<typeof useResource>}} props */
export function TokenList({ path, tokens }) {
  const revoke = useAction((/** @type {Token} */ token) =>
    api.delete(`${path}${token.id}/`).finally(tokens.reload),
  );
  /** @param {Token} token */
  const row = (token) =>
    html`<div class="row spread" key=${token.id}>
      <span class="prose">${token.name} <span class="muted small">${moment(token.created_at)}</span></span>
      <button class="quiet danger" onClick=${() => revoke.run(token)}>Revoke</button>
    </div>`;
  /** @param {Token[]} list */
  const rows = (list) => (list.length ? list.map(row) : html`<p class="muted">There are no tokens.</p>`);
  return html`<${Loaded} resource=${tokens}>${rows}<//><${ErrorNotice} error=${revoke.error} />`;
}
