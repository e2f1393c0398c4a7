/** The labels that a model was trained on. */

import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Card, Loaded } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("./types.js").Schemas["TrainingLabel"]} TrainingLabel */

const PAGE_SIZE = 200;

/** @param {{path: string, slug: string, count: number}} props */
export function TrainingLabels({ path, slug, count }) {
  // The id that each page so far began after.
  const [starts, setStarts] = useState([0]);
  const labels = useResource(`${path}labels/?after=${starts.at(-1)}`);
  const turn = html`<button disabled=${starts.length < 2} onClick=${() => setStarts(starts.slice(0, -1))}>
      ${t("Previous")}
    </button>
    <button
      disabled=${starts.length * PAGE_SIZE >= count || !(labels.data?.[0]?.id > Number(starts.at(-1)))}
      onClick=${() => setStarts([...starts, labels.data.at(-1).id])}
    >
      ${t("Next")}
    </button>`;
  /** @param {TrainingLabel} label */
  const item = ({ id, sample, name, superseded_at }) =>
    html`<li key=${id} class="truncate">
      ${superseded_at && html`<span class="badge warn">${t("Superseded")}</span> `}
      <a href="/p/${slug}/images/${sample}" title=${t("{name} (label {id})", { name, id })}>${name}</a>
    </li>`;
  return html`<${Card}
    title=${tn("Trained on {count} label", "Trained on {count} labels", count)}
    actions=${count > PAGE_SIZE && turn}
  >
    <${Loaded} resource=${labels}>
      ${(/** @type {TrainingLabel[]} */ list) =>
        html`<ul class="label-list">
          ${list.map(item)}
        </ul>`}
    <//>
  <//>`;
}
