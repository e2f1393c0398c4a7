/** The labels that a model was trained on. */

import { counted } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useResource } from "../../lib/resource.js";
import { Card, Loaded } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {{id: number, sample: number, name: string, superseded_at: string | null}} TrainingLabel */

const PAGE_SIZE = 200;

/** @param {{path: string, slug: string, count: number}} props */
export function TrainingLabels({ path, slug, count }) {
  // The id that each page so far began after.
  const [starts, setStarts] = useState([0]);
  const labels = useResource(`${path}labels/?after=${starts.at(-1)}`);
  const turn = html`<button disabled=${starts.length < 2} onClick=${() => setStarts(starts.slice(0, -1))}>
      Previous
    </button>
    <button
      disabled=${starts.length * PAGE_SIZE >= count || !(labels.data?.[0]?.id > Number(starts.at(-1)))}
      onClick=${() => setStarts([...starts, labels.data.at(-1).id])}
    >
      Next
    </button>`;
  /** @param {TrainingLabel} label */
  const item = ({ id, sample, name, superseded_at }) =>
    html`<li key=${id} class="truncate">
      ${superseded_at && html`<span class="badge warn">Superseded</span> `}
      <a href="/p/${slug}/images/${sample}" title="${name} (label ${id})">${name}</a>
    </li>`;
  return html`<${Card} title="Trained on ${counted(count, "label")}" actions=${count > PAGE_SIZE && turn}>
    <${Loaded} resource=${labels}>
      ${(/** @type {TrainingLabel[]} */ list) =>
        html`<ul class="label-list">
          ${list.map(item)}
        </ul>`}
    <//>
  <//>`;
}
