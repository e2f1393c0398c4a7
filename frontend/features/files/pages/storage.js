import { html } from "../../../lib/html.js";
import { LANGUAGE, t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Card, Figure, Loaded, Page } from "../../../ui/layout.js";
import { FigureTable } from "../../../ui/table.js";

/** @typedef {import("../../../lib/types.js").Reply<"/api/storage/">} Usage */

const UNITS = ["kilobyte", "megabyte", "gigabyte", "terabyte"];

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 1), UNITS.length);
  return (bytes / 1000 ** power).toLocaleString(LANGUAGE, {
    style: "unit",
    unit: UNITS[power - 1],
    maximumFractionDigits: 1,
  });
}

export default function Storage() {
  return html`<${Page}
    title=${t("Storage")}
    lead=${t("Caches, exports, partial files and old rejected models are removed by themselves.")}
  >
    <${Loaded} resource=${useResource("storage/")}>${cards}<//>
  <//>`;
}

/** @param {Usage} usage */
function cards(usage) {
  const parts = [
    [t("Images"), usage.images],
    [t("Models"), usage.models],
    [t("Database"), usage.database],
    [t("Exports"), usage.exports],
    [t("Cache"), usage.cache],
    [t("Other files"), usage.other],
  ];
  const disk = t("This server's disk has {free} free, of {total}.", {
    free: size(usage.disk_free),
    total: size(usage.disk_total),
  });
  /** @param {Usage["projects"][number]} project */
  const totalOf = ({ images, models, trash }) => images + models + trash;
  const rows = usage.projects
    .toSorted((a, b) => totalOf(b) - totalOf(a))
    .map(({ slug, name, is_deleted, images, models, trash }) => [
      html`<a class="prose" href=${is_deleted ? "/trash" : `/p/${slug}/trash`}>${name}</a>`,
      ...[images, models, trash].map(size),
    ]);
  return html`<${Card} title=${t("The whole site")} lead=${disk}>
      <div class="tiles">
        ${parts.map(([label, bytes]) => html`<${Figure} label=${label} value=${size(Number(bytes))} />`)}
      </div>
    <//>
    <${Card}
      title=${t("By project")}
      lead=${t("A file that two projects share is stored once, and counts for both here.")}
    >
      <${FigureTable} head=${[t("Project"), t("Images"), t("Models"), t("Trash")]} rows=${rows} />
    <//>`;
}
