import { api } from "../../lib/api.js";
import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Field, Form } from "../../ui/forms.js";
import { Card, ErrorNotice, Loaded } from "../../ui/layout.js";
import { TagLink, TagsField } from "./parts.js";

/** @typedef {import("../../lib/types.js").Schemas["Watch"]} Watch */

/** @param {{slug: string, mayEdit: boolean}} props */
export function Watches({ slug, mayEdit }) {
  const path = `projects/${slug}/watches/`;
  const watches = useResource(path, { every: (list) => (list.length ? 3000 : 0) });
  const stop = useAction((/** @type {number} */ id) => api.delete(`${path}${id}/`).finally(watches.reload));

  /**
   * @param {{location: string, tags: string}} watch
   * @param {HTMLFormElement} form
   */
  async function add({ location, tags }, form) {
    await api.post(path, { location, tags: tags.trim() ? [tags] : [] });
    form.reset();
    watches.reload();
  }

  /** @param {Watch} watch */
  const item = ({ id, location, tags = [], checked_at, error, taken, waiting, refused }) =>
    html`<div key=${id} class="watch">
      <div class="row spread">
        <code>${location}</code>
        ${tags.map((tag) => html`<${TagLink} slug=${slug} tag=${tag} />`)}
        ${mayEdit &&
        html`<button class="quiet danger" onClick=${() => stop.run(id)}>${t("Stop watching")}</button>`}
      </div>
      <p class="muted small">
        ${tn("{count} file taken, {waiting} waiting.", "{count} files taken, {waiting} waiting.", taken, {
          waiting: number(waiting),
        })}${" "}
        ${checked_at ? t("Last looked at {time}.", { time: moment(checked_at) }) : t("Not looked at yet.")}
      </p>
      ${error && html`<p class="notice bad">${error}</p>`}
      ${refused.map(
        (file) => html`<p class="small prose"><span class="bad">${file.name}</span> ${file.error}</p>`,
      )}
    </div>`;

  return html`<${Card}
    title=${t("Watched folders")}
    lead=${t("New files are taken in once they stop changing.")}
  >
    <${Loaded} resource=${watches}>${(/** @type {Watch[]} */ list) => list.map(item)}<//>
    <${ErrorNotice} error=${stop.error} />
    ${mayEdit
      ? html`<${Form} onSubmit=${add} submit=${t("Watch")}>
          <${Field}
            label=${t("Folder or S3 prefix")}
            hint=${t("As the server sees it: /mnt/line1 or s3://bucket/prefix")}
            name="location"
            required
          />
          <${TagsField} label=${t("Tags for its images")} />
        <//>`
      : html`<p class="muted">${t("A site admin can add a folder or an S3 prefix here.")}</p>`}
  <//>`;
}
