import { api } from "../../lib/api.js";
import { moment, number, percent } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tc, tn } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form, Select } from "../../ui/forms.js";
import { JobProgress, useJob } from "../../ui/job.js";
import { Card, Empty, Figure, Loaded } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";
import { Moving, SPLITS } from "./splits.js";

/** @typedef {import("../../lib/types.js").Schemas["Release"]} Release */

const CHANGES = {
  added: t("Added"),
  removed: t("Removed"),
  relabeled: t("Relabeled"),
  moved: t("In another split"),
  unchanged: t("Unchanged"),
};

/** @param {{slug: string, gold: number, moving: number, releases: Release[], onMade: () => void}} props */
export function Releases({ slug, gold, moving, releases, onMade }) {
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
        ${release.name} ${release.withdrawn_at && html`<span class="badge warn">${t("Withdrawn")}</span>`}
        <div class="muted small truncate release-note">${release.note}</div>
      </th>
      <td>${moment(release.created_at)}</td>
      ${[images, ...splits].map((count) => html`<td class="number">${number(count)}</td>`)}
      <td class="number">${grades.map(({ count }) => number(count)).join(" · ")}</td>
      <td class="number">${percent(agreement.compared ? agreement.unanimous / agreement.compared : null)}</td>
      <td class="number">
        <button class="quiet" onClick=${() => setShown(release)}>${t("Dataset card")}</button>
      </td>
    </tr>`;
  }

  const headings = [
    t("Images"),
    ...Object.values(SPLITS),
    t("Test: regular · difficult · tough"),
    t("Agreed at once"),
  ];
  return html`<${Card}
    title=${t("Releases")}
    lead=${t(
      "A release freezes the gold set. Its export has the same bytes every time, with checksums and a dataset card.",
    )}
    actions=${html`<button disabled=${!gold} onClick=${() => setNaming(true)}>${t("New release")}</button>`}
  >
    <${JobProgress} job=${job} label=${t("Release")} />
    ${releases.length
      ? html`<table>
          <thead>
            <tr>
              <th>${t("Name")}</th>
              <th>${t("Made")}</th>
              ${headings.map((heading) => html`<th class="number">${heading}</th>`)}
              <th><span class="visually-hidden">${t("Actions")}</span></th>
            </tr>
          </thead>
          <tbody>
            ${releases.map(row)}
          </tbody>
        </table>`
      : html`<${Empty} title=${t("No release yet")}
          >${t("Make one before you train elsewhere or publish a figure.")}<//
        >`}
    ${naming &&
    html`<${Dialog} title=${t("New release")} onClose=${() => setNaming(false)}>
      <${Form}
        onSubmit=${make}
        submit=${tn("Freeze {count} image", "Freeze {count} images", gold)}
        onCancel=${() => setNaming(false)}
      >
        <${Field}
          label=${t("Name")}
          name="name"
          required
          maxlength="64"
          defaultValue="v${releases.length + 1}"
        />
        <${Field} label=${t("Note")} hint=${t("It opens the dataset card.")}>
          <textarea name="note" rows="3" maxlength="5000" />
        <//>
        <${Moving} moving=${moving} />
      <//>
    <//>`}
    ${shown &&
    html`<${Dialog}
      title=${t("Dataset card of {name}", { name: shown.name })}
      wide
      onClose=${() => setShown(null)}
    >
      <pre lang="en" class="dataset-card prose" tabindex="0">${shown.card}</pre>
      <div class="row"><button onClick=${() => setShown(null)}>${t("Close")}</button></div>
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
            html`<span class="muted"
              >${t("and {count} more", { count: number(count - examples.length) })}</span
            >`}
          </div>
        </div>`;
      })}
    </div>`;
  return html`<${Card}
    title=${t("Compare releases")}
    actions=${[choice("before", t("From")), choice("after", tc("release", "to"))]}
  >
    <${Loaded} resource=${changes}>${columns}<//>
  <//>`;
}
