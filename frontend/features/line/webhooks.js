/** Webhooks and their delivery logs. */

import { api } from "../../lib/api.js";
import { listed, moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { Dialog } from "../../ui/dialog.js";
import { Check, Field, Form } from "../../ui/forms.js";
import { Card, ErrorNotice, Loaded } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Schemas} Schemas */

const REFRESH_MS = 2000;
const EVENTS = {
  "verdict.ok": t("Each OK"),
  "verdict.ng": t("Each NG"),
  "verdict.recheck": t("Each RECHECK"),
  "line.drifted": t("Drift"),
  "model.in_use": t("A new model in use"),
  "model.published": t("A model published to stations"),
  "release.made": t("A release"),
  "work.blocked": t("Blocked work"),
};
const STATUSES = { waiting: t("Waiting"), delivered: t("Delivered"), failed: t("Failed") };

/** @param {{path: string}} props */
export function Webhooks({ path }) {
  const webhooks = useResource(path);
  const [secret, setSecret] = useState("");
  const [logged, setLogged] = useState(/** @type {Schemas["Webhook"] | null} */ (null));
  const [removing, setRemoving] = useState(/** @type {Schemas["Webhook"] | null} */ (null));

  /** @type {(values: Record<string, any>, form: HTMLFormElement) => Promise<void>} */
  async function add(values, form) {
    const events = Object.keys(EVENTS).filter((event) => values[event]);
    if (!events.length) throw new Error(t("Choose at least one event."));
    setSecret((await api.post(path, { url: values.url, events })).secret);
    form.reset();
    webhooks.reload();
  }
  /** @param {Schemas["Webhook"]} webhook */
  const row = (webhook) => [
    html`<span class="prose">${webhook.url}</span>`,
    listed(webhook.events.map((event) => EVENTS[event])),
    html`<div class="row end">
      <button onClick=${() => setLogged(webhook)}>${t("Delivery log")}</button>
      <button onClick=${() => setRemoving(webhook)}>${t("Remove")}</button>
    </div>`,
  ];
  return html`<${Card}
    title=${t("Webhooks")}
    lead=${t("Signed messages to other systems. Only site admins see them.")}
  >
    <${Loaded} resource=${webhooks}>
      ${(/** @type {Schemas["Webhook"][]} */ all) =>
        all.length > 0 &&
        html`<${FigureTable} head=${[t("Address"), t("Events"), t("Actions")]} rows=${all.map(row)} />`}
    <//>
    ${secret &&
    html`<p class="notice good prose">
      ${t("The receiver checks signatures with this secret. It is not shown again.")}<br /><code
        >${secret}</code
      >
    </p>`}
    <${Form} onSubmit=${add} submit=${t("Add a webhook")}>
      <${Field} label=${t("Address")} name="url" type="url" required />
      <div class="tiles">
        ${Object.entries(EVENTS).map(([event, label]) => html`<${Check} name=${event} label=${label} />`)}
      </div>
    <//>
    ${logged &&
    html`<${DeliveryLog} path="${path}${logged.id}/" webhook=${logged} onClose=${() => setLogged(null)} />`}
    ${removing &&
    html`<${Confirm}
      title=${t("Remove this webhook?")}
      confirm=${t("Remove")}
      danger
      onConfirm=${() => api.delete(`${path}${removing.id}/`).then(webhooks.reload)}
      onClose=${() => setRemoving(null)}
    >
      ${t("Messages that wait for {address} will not be sent.", { address: removing.url })}
    <//>`}
  <//>`;
}

/** @param {{path: string, webhook: Schemas["Webhook"], onClose: () => void}} props */
function DeliveryLog({ path, webhook, onClose }) {
  const log = useResource(`${path}deliveries/`, { every: REFRESH_MS });
  const post = useAction((/** @type {string} */ where) => api.post(path + where).then(log.reload));
  /** @param {Schemas["Delivery"]} delivery */
  const row = ({ created_at, event, status, attempts, outcome }) => [
    moment(created_at),
    event,
    STATUSES[status],
    number(attempts),
    outcome,
  ];
  return html`<${Dialog} title=${t("Delivery log")} onClose=${onClose} wide>
    ${webhook.dropped > 0 &&
    html`<p class="notice warn">
      ${tn(
        "{count} message was dropped because too many were waiting.",
        "{count} messages were dropped because too many were waiting.",
        webhook.dropped,
      )}
    </p>`}
    <${Loaded} resource=${log}>
      ${(/** @type {Schemas["Delivery"][]} */ all) =>
        html`<div class="measurements" tabindex="0" role="region" aria-label=${t("Messages")}>
          <${FigureTable}
            head=${[t("Time"), t("Event"), t("Status"), t("Attempts"), t("Last answer")]}
            rows=${all.map(row)}
          />
        </div>`}
    <//>
    <${ErrorNotice} error=${post.error} />
    <div class="row">
      <button disabled=${post.busy} onClick=${() => post.run("deliveries/")}>${t("Send a test")}</button>
      <button disabled=${post.busy} onClick=${() => post.run("retry/")}>
        ${t("Send failed messages again")}
      </button>
      <button onClick=${onClose}>${t("Close")}</button>
    </div>
  <//>`;
}
