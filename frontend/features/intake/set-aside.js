/** Set-aside images, as clusters of copies or as a grid. */

import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Picture } from "../../ui/picture.js";

/**
 * @typedef {import("../../lib/types.js").Schemas["ScreenedImage"]} Screened
 * @typedef {import("../../lib/types.js").Schemas["Cluster"]} Cluster
 *
 * @typedef {object} Shared
 * @property {import("../../lib/types.js").Project} project
 * @property {Set<number>} chosen
 * @property {(id: number) => void} toggle
 * @property {(images: Screened[]) => void} enlarge
 */

/** @type {Record<string, string>} */
const GONE = { set_aside: t("Set aside too"), trashed: t("In the trash") };

/** @param {Screened} image */
export const titleOf = ({ name, page }) =>
  page ? t("{file} (page {page})", { file: name, page: page + 1 }) : name;

/** @param {Shared & {image: Screened, beside?: Screened, kept?: boolean, note: string}} props */
function Tile({ project, chosen, toggle, enlarge, image, beside, kept, note }) {
  const title = titleOf(image);
  const name = html`<span class="truncate" title=${title}>${title.split("/").at(-1)}</span>`;
  return html`<div class="screened ${chosen.has(image.id) ? "chosen" : ""}">
    <button
      class="quiet"
      aria-label=${t("Enlarge {name}", { name: title })}
      onClick=${() => enlarge(beside ? [beside, image] : [image])}
    >
      <${Picture} project=${project} image=${image} />
    </button>
    ${image.state === "set_aside" && !kept
      ? html`<label class="check">
          <input type="checkbox" checked=${chosen.has(image.id)} onChange=${() => toggle(image.id)} />${name}
        </label>`
      : html`<div class="check">
          <span class="badge ${GONE[image.state] ? "warn" : "good"}">${GONE[image.state] ?? t("Kept")}</span
          >${name}
        </div>`}
    <span class="muted small prose">${note}</span>
  </div>`;
}

/** @param {Screened} image */
const sizeOf = ({ width, height }) => `${width} × ${height}`;

/** @param {Shared & {clusters: Cluster[]}} props */
export const Clusters = ({ clusters, ...shared }) =>
  html`<div class="clusters">
    ${clusters.map(
      ({ kept, copies, copy_count }) =>
        html`<div key=${kept.id} class="card cluster">
          <${Tile} ...${shared} image=${kept} kept note=${sizeOf(kept)} />
          ${copies.map(
            (copy) =>
              html`<${Tile} key=${copy.id} ...${shared} image=${copy} beside=${kept} note=${sizeOf(copy)} />`,
          )}
          ${copy_count > copies.length &&
          html`<p class="muted">
            ${tn("And {count} more copy.", "And {count} more copies.", copy_count - copies.length)}
          </p>`}
        </div>`,
    )}
  </div>`;

/** @param {Shared & {images: Screened[]}} props */
export const Grid = ({ images, ...shared }) =>
  html`<div class="card cluster">
    ${images.map(
      (image) => html`<${Tile} key=${image.id} ...${shared} image=${image} note=${image.reason} />`,
    )}
  </div>`;
