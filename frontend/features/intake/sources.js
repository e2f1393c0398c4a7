/** The cards for watched locations and for the serial-number pattern. */

import { api, ApiError } from "../../lib/api.js";
import { counted, moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { Card, ErrorNotice, Loaded } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/**
 * @typedef {object} Watch
 * @property {number} id
 * @property {string} location
 * @property {string | null} checked_at
 * @property {string} error
 * @property {number} taken
 * @property {number} waiting
 * @property {{name: string, error: string}[]} refused
 *
 * @typedef {{pattern: string, found: number, examples: {name: string, serial: string}[]}} Serials
 */

/** @param {{slug: string, mayEdit: boolean}} props */
export function Watches({ slug, mayEdit }) {
  const path = `projects/${slug}/watches/`;
  const watches = useResource(path, { every: (list) => (list.length ? 3000 : 0) });
  const stop = useAction((/** @type {number} */ id) => api.delete(`${path}${id}/`).finally(watches.reload));

  /**
   * @param {{location: string}} watch
   * @param {HTMLFormElement} form
   */
  async function add(watch, form) {
    await api.post(path, watch);
    form.reset();
    watches.reload();
  }

  /** @param {Watch} watch */
  const item = ({ id, location, checked_at, error, taken, waiting, refused }) =>
    html`<div key=${id} class="watch">
      <div class="row spread">
        <code>${location}</code>
        ${mayEdit && html`<button class="quiet danger" onClick=${() => stop.run(id)}>Stop watching</button>`}
      </div>
      <p class="muted small">
        ${counted(taken, "file")} taken, ${number(waiting)} waiting.${" "}
        ${checked_at ? `Last looked at ${moment(checked_at)}.` : "Not looked at yet."}
      </p>
      ${error && html`<p class="notice bad">${error}</p>`}
      ${refused.map(
        (file) => html`<p class="small prose"><span class="bad">${file.name}</span> ${file.error}</p>`,
      )}
    </div>`;

  return html`<${Card} title="Watched folders" lead="New files are taken in once they stop changing.">
    <${Loaded} resource=${watches}>${(/** @type {Watch[]} */ list) => list.map(item)}<//>
    <${ErrorNotice} error=${stop.error} />
    ${mayEdit
      ? html`<${Form} onSubmit=${add} submit="Watch">
          <${Field}
            label="Folder or S3 prefix"
            hint="As the server sees it: /mnt/line1 or s3://bucket/prefix"
            name="location"
            required
          />
        <//>`
      : html`<p class="muted">A site admin can add a folder or an S3 prefix here.</p>`}
  <//>`;
}

/** @param {{slug: string, added: number}} props */
export function SerialPattern({ slug, added }) {
  const path = `projects/${slug}/serial-pattern/`;
  const serials = useResource(path, { stamp: added });

  const [doubt, setDoubt] = useState(/** @type {{pattern: string, effect: string} | null} */ (null));

  /** @param {{pattern: string, confirm?: boolean}} values */
  async function save(values) {
    try {
      const { found } = await api.put(path, values);
      toast(`Saved. ${counted(found, "image has", "images have")} a serial number.`);
      setDoubt(null);
      serials.reload();
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "ties_splits")) throw error;
      setDoubt({ pattern: values.pattern, effect: error.message });
    }
  }

  /** @param {Serials} data */
  const body = ({ pattern, examples }) =>
    html`<${Form} onSubmit=${save} submit="Save">
        <${Field}
          label="Pattern"
          hint="A regular expression whose first group is the number: _SN([0-9A-Z]+)"
          name="pattern"
          defaultValue=${pattern}
          spellcheck=${false}
        />
      <//>
      ${examples.map(
        ({ name, serial }) =>
          html`<div class="serial-example small">
            <span class="muted truncate" title=${name}>${name}</span
            ><span>${pattern && (serial || "No match")}</span>
          </div>`,
      )}`;

  return html`<${Card}
    title="Serial numbers"
    lead="Read from file names, so that one cell's images share a split."
  >
    <${Loaded} resource=${serials}>${body}<//>
    ${doubt &&
    html`<${Dialog} title="Is this the serial number?" onClose=${() => setDoubt(null)}>
      <${Form}
        submit="Save it anyway"
        onSubmit=${() => save({ pattern: doubt.pattern, confirm: true })}
        onCancel=${() => setDoubt(null)}
      >
        <p class="prose">${doubt.effect}</p>
      <//>
    <//>`}
  <//>`;
}
