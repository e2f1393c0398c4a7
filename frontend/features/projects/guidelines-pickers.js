/** The dialogs that the guidelines' editor chooses from. */

import { moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/forms.js";
import { Empty, Loaded } from "../../ui/layout.js";
import { Pager } from "../../ui/pager.js";
import { Picture } from "../../ui/picture.js";
import { useState } from "../../vendor/hooks.js";

/** @param {{project: import("../../lib/types.js").Project, onPick: (id: number) => void, onClose: () => void}} props */
export function GoldPicker({ project, onPick, onClose }) {
  const [{ name, page }, setQuery] = useState({ name: "", page: 1 });
  const query = new URLSearchParams({ state: "gold", page: String(page), ...(name.trim() && { name }) });
  const gallery = useResource(`projects/${project.slug}/samples/?${query}`);
  /** @param {{currentTarget: HTMLInputElement}} event */
  const search = (event) => setQuery({ name: event.currentTarget.value, page: 1 });

  /** @param {import("../../lib/types.js").Reply<"/api/projects/{slug}/samples/">} found */
  const content = ({ images, pages }) =>
    images.length
      ? html`<div class="gold-picker">
            ${images.map(
              (image) =>
                html`<button
                  key=${image.id}
                  aria-label=${image.name}
                  onClick=${() => [onClose(), onPick(image.id)]}
                >
                  <${Picture}
                    project=${project}
                    image=${image}
                    layers=${[{ shapes: image.shapes ?? {} }]}
                    zone
                  />
                  <span class="truncate">${image.name}</span>
                </button>`,
            )}
          </div>
          <${Pager}
            page=${page}
            pages=${pages}
            onTurn=${(/** @type {number} */ page) => setQuery({ name, page })}
          />`
      : html`<${Empty} title=${t("There is no such gold image.")} />`;
  return html`<${Dialog} title=${t("Pin a gold image")} wide onClose=${onClose}>
    <p class="muted">${t("Everyone will see its marks, so it will no longer be used to check people.")}</p>
    <div class="row spread bottom">
      <${Field} label=${t("Image name")} type="search" onInput=${search} />
      <button onClick=${onClose}>${t("Cancel")}</button>
    </div>
    <${Loaded} resource=${gallery}>${content}<//>
  <//>`;
}

/** @param {{path: string, onPick: (text: string) => void, onClose: () => void}} props */
export function VersionPicker({ path, onPick, onClose }) {
  /** @param {import("../../lib/types.js").Schemas["GuidelinesVersion"]} version */
  const entry = ({ number, text, author, created_at }) =>
    html`<details key=${number}>
      <summary>
        ${t("Version {number}", { number })} <span class="muted">${moment(created_at)} ${author}</span>
      </summary>
      <div class="stack">
        <p class="prose small">${text}</p>
        <div>
          <button onClick=${() => [onClose(), onPick(text)]}>${t("Replace my text with this")}</button>
        </div>
      </div>
    </details>`;
  /** @param {any[]} versions */
  const content = (versions) =>
    versions.length ? versions.map(entry) : html`<${Empty} title=${t("None has been saved yet.")} />`;
  return html`<${Dialog} title=${t("Earlier versions")} wide onClose=${onClose}>
    <${Loaded} resource=${useResource(`${path}versions/`)}>${content}<//>
    <div class="row end"><button onClick=${onClose}>${t("Close")}</button></div>
  <//>`;
}
