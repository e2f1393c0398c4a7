import { api } from "../../lib/api.js";
import { counted, moment, number, percent, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useResource } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form, Select } from "../../ui/forms.js";
import { JobProgress, useJob } from "../../ui/job.js";
import { Card, Empty, Figure, Loaded } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";
import { SPLITS } from "./splits.js";

/** @typedef {import("./types.js").Release} Release */

const CHANGES = {
  added: "Added",
  removed: "Removed",
  relabeled: "Relabeled",
  moved: "In another split",
  unchanged: "Unchanged",
};

/** @param {{slug: string, gold: number, releases: Release[], onMade: () => void}} props */
export function Releases({ slug, gold, releases, onMade }) {
  const [naming, setNaming] = useState(false);
  const [shown, setShown] = useState(/** @type {Release | null} */ (null));
  const [started, setStarted] = useState(/** @type {number | null} */ (null));
  const earlier = useResource(`projects/${slug}/jobs/?kind=release&active=true`).data?.[0];
  const job = useJob(started ?? earlier?.id, onMade);

  /** @param {{name: string, note: string}} values */
  async function make(values) {
    setStarted((await api.post(`projects/${slug}/releases/`, values)).id);
    setNaming(false);
  }

  /** @param {Release} release */
  function row(release) {
    const { images, splits, grades, agreement } = release.facts;
    return html`<tr key=${release.id}>
      <th scope="row" class="prose">
        ${release.name}
        <div class="muted small truncate release-note">${release.note}</div>
      </th>
      <td>${moment(release.created_at)}</td>
      ${[images, ...splits].map((count) => html`<td class="number">${number(count)}</td>`)}
      <td class="number">${grades.map(({ count }) => number(count)).join(" · ")}</td>
      <td class="number">${percent(agreement.compared ? agreement.unanimous / agreement.compared : null)}</td>
      <td class="number"><button class="quiet" onClick=${() => setShown(release)}>Dataset card</button></td>
    </tr>`;
  }

  const headings = ["Images", ...SPLITS.map(words), "Test: regular · difficult · tough", "Agreed at once"];
  return html`<${Card}
    title="Releases"
    lead="A release freezes the gold set. Its export has the same bytes every time, with checksums and a dataset card."
    actions=${html`<button disabled=${!gold} onClick=${() => setNaming(true)}>New release</button>`}
  >
    <${JobProgress} job=${job} label="Release" />
    ${releases.length
      ? html`<table>
          <thead>
            <tr>
              <th>Name</th>
              <th>Made</th>
              ${headings.map((heading) => html`<th class="number">${heading}</th>`)}
              <th><span class="visually-hidden">Actions</span></th>
            </tr>
          </thead>
          <tbody>
            ${releases.map(row)}
          </tbody>
        </table>`
      : html`<${Empty} title="No release yet">Make one before you train elsewhere or publish a figure.<//>`}
    ${naming &&
    html`<${Dialog} title="New release" onClose=${() => setNaming(false)}>
      <${Form} onSubmit=${make} submit="Freeze ${counted(gold, "image")}" onCancel=${() => setNaming(false)}>
        <${Field} label="Name" name="name" required maxlength="64" defaultValue="v${releases.length + 1}" />
        <${Field} label="Note" hint="It opens the dataset card.">
          <textarea name="note" rows="3" maxlength="5000" />
        <//>
      <//>
    <//>`}
    ${shown &&
    html`<${Dialog} title="Dataset card of ${shown.name}" wide onClose=${() => setShown(null)}>
      <pre class="dataset-card prose" tabindex="0">${shown.card}</pre>
      <div class="row"><button onClick=${() => setShown(null)}>Close</button></div>
    <//>`}
  <//>`;
}

/** @param {{slug: string, releases: Release[]}} props Newest first, and at least two. */
export function Comparison({ slug, releases }) {
  const [pair, setPair] = useState({ before: releases[1].id, after: releases[0].id });
  const changes = useResource(`projects/${slug}/releases/${pair.before}/changes/${pair.after}/`);
  const options = Object.fromEntries(releases.map(({ id, name }) => [id, name]));
  /**
   * @param {"before" | "after"} side
   * @param {string} label
   */
  function choice(side, label) {
    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    const set = (event) => setPair({ ...pair, [side]: Number(event.currentTarget.value) });
    return html`<label class="row"
      >${label}<${Select} options=${options} value=${pair[side]} onChange=${set}
    /></label>`;
  }

  /** @param {Record<string, {count: number, examples: {id: number, name: string}[]}>} found */
  const columns = (found) =>
    html`<div class="even">
      ${Object.entries(CHANGES).map(([key, label]) => {
        const { count, examples } = found[key];
        return html`<div class="stack">
          <${Figure} label=${label} value=${number(count)} />
          <div class="file-list small">
            ${examples.map(
              ({ id, name }) =>
                html`<a class="truncate" title=${name} href="/p/${slug}/images/${id}">${name}</a>`,
            )}
            ${examples.length > 0 &&
            count > examples.length &&
            html`<span class="muted">and ${number(count - examples.length)} more</span>`}
          </div>
        </div>`;
      })}
    </div>`;
  return html`<${Card} title="Compare releases" actions=${[choice("before", "From"), choice("after", "to")]}>
    <${Loaded} resource=${changes}>${columns}<//>
  <//>`;
}
