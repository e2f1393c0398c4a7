/** An image's superseded labels, and going back to one. */

import { api } from "../../lib/api.js";
import { moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { Picture } from "../../ui/picture.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";
import { provenance, tally } from "./record.js";

/** @typedef {import("./types.js").Label} Label */

/** @param {{project: import("../../lib/types.js").Project, history: import("./types.js").History, onChanged: () => void}} props */
export function EarlierGold({ project, history, onChanged }) {
  const { image, labels } = history;
  const [chosen, setChosen] = useState(/** @type {Label | null} */ (null));
  const earlier = labels.filter((label) => label.superseded_at).reverse();
  const current = labels.find((label) => !label.superseded_at);
  if (!earlier.length) return null;
  const close = () => setChosen(null);

  /** @param {{reason: string}} values */
  async function goBack({ reason }) {
    const change = { label: chosen?.id, replaces: current?.id ?? null, reason };
    await api.post(`samples/${image.id}/revert/`, change).finally(onChanged);
    close();
    toast(t("The earlier label is gold again."), "good");
  }
  /** @param {Label} label */
  const row = (label) =>
    html`<li key=${label.id}>
      <div>
        <strong>${moment(label.created_at)} · ${tally(project, label.shapes)}</strong>
        <p class="muted prose">${provenance(history, label)}</p>
      </div>
      ${image.state !== "set_aside" &&
      html`<button onClick=${() => setChosen(label)}>${t("Go back to this")}</button>`}
    </li>`;
  return html`<${Card} title=${t("Earlier gold")}>
    <ul class="blockers">
      ${earlier.map(row)}
    </ul>
    ${chosen &&
    html`<${Dialog} title=${t("Go back to this label?")} onClose=${close}>
      <${Picture} project=${project} image=${image} layers=${[{ shapes: chosen.shapes }]} zone large />
      <${Form} submit=${t("Go back")} onSubmit=${goBack} onCancel=${close}>
        <p class="muted">
          ${current
            ? t("The present gold is kept, and you can go back to it in turn.")
            : t("Any round that is under way is cancelled.")}
        </p>
        <${Field} label=${t("Reason")} hint=${t("Kept in the history.")} name="reason" maxlength="500" />
      <//>
    <//>`}
  <//>`;
}
