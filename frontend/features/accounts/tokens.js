import { api } from "../../lib/api.js";
import { moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { ErrorNotice, Loaded } from "../../ui/layout.js";

/** @typedef {import("../../lib/types.js").Schemas["Token"]} Token */
/** @typedef {import("../../lib/resource.js").Resource<Token[]>} Tokens */

/** @param {{path: string, tokens: Tokens}} props */
export function TokenList({ path, tokens }) {
  const revoke = useAction((/** @type {Token} */ token) =>
    api.delete(`${path}${token.id}/`).finally(tokens.reload),
  );
  /** @param {Token} token */
  const row = (token) =>
    html`<div class="row spread" key=${token.id}>
      <span class="prose">${token.name} <span class="muted small">${moment(token.created_at)}</span></span>
      <button class="quiet danger" onClick=${() => revoke.run(token)}>${t("Revoke")}</button>
    </div>`;
  /** @param {Token[]} list */
  const rows = (list) =>
    list.length ? list.map(row) : html`<p class="muted">${t("There are no tokens.")}</p>`;
  return html`<${Loaded} resource=${tokens}>${rows}<//><${ErrorNotice} error=${revoke.error} />`;
}
