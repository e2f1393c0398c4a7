import { moment, number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { navigate, useLocation } from "../../../lib/router.js";
import { Choice } from "../../../ui/forms.js";
import { Empty, Loaded, Page } from "../../../ui/layout.js";
import { Pager } from "../../../ui/pager.js";
import { authorOf, SOURCES } from "../parts.js";

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Batches({ project: { slug } }) {
  const asked = useLocation().searchParams;
  const source = asked.get("source") ?? "";
  const page = Number(asked.get("page")) || 1;
  /** @type {(source: string, page?: number) => string} */
  const query = (source, page = 1) => `?page=${page}${source && `&source=${encodeURIComponent(source)}`}`;
  const list = useResource(`projects/${slug}/batches/${query(source, page)}`, { every: 5000 });

  /** @param {import("../parts.js").Batch} batch */
  const row = (batch) =>
    html`<tr key=${batch.id}>
      <th scope="row" class="prose">
        <a href="/p/${slug}/batches/${batch.id}">${batch.name}</a>${" "}
        ${batch.undone_at && html`<span class="badge">${t("Undone")}</span>`}
      </th>
      <td>${SOURCES[batch.source]}</td>
      <td>${authorOf(batch)}</td>
      <td>${moment(batch.created_at)}</td>
      <td class="number">${number(batch.added)}</td>
      <td class="number">${number(batch.source === "import" ? batch.labeled : null)}</td>
      <td class="number ${batch.left_out.refused ? "bad" : ""}">${number(batch.left_out.refused)}</td>
    </tr>`;

  /** @param {import("../../../lib/types.js").Schemas["BatchPage"]} found */
  const table = ({ batches, pages }) =>
    batches.length
      ? html`<div class="card">
            <table>
              <thead>
                <tr>
                  ${[t("Name"), t("Source"), t("Who"), t("When")].map((title) => html`<th>${title}</th>`)}
                  ${[t("New images"), t("Images labeled"), t("Refused")].map(
                    (title) => html`<th class="number">${title}</th>`,
                  )}
                </tr>
              </thead>
              <tbody>
                ${batches.map(row)}
              </tbody>
            </table>
          </div>
          <${Pager}
            page=${Math.min(page, pages)}
            pages=${pages}
            onTurn=${(/** @type {number} */ next) => navigate(query(source, next))}
          />`
      : html`<${Empty} title=${t("No batch yet")}><a href="/p/${slug}/upload">${t("Add images")}</a><//>`;

  return html`<${Page}
    title=${t("Batches")}
    lead=${t("Every upload, import and day of a watched folder has a report, and can be undone.")}
  >
    <${Choice}
      label=${t("Source")}
      options=${{ "": t("All"), ...SOURCES }}
      value=${source}
      onChange=${(/** @type {string} */ chosen) => navigate(query(chosen))}
    />
    <${Loaded} resource=${list}>${table}<//>
  <//>`;
}
