import { number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Card, Empty, Loaded, Page } from "../../../ui/layout.js";
import { OwnAttributes } from "../attributes.js";
import { TagLink } from "../parts.js";
import { MetadataPattern } from "../patterns.js";
import { TagTable } from "../tag-table.js";

/** @typedef {import("../../../lib/types.js").Schemas["Tag"]} Tag */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Tags({ project: { slug }, reloadProject }) {
  const tags = useResource(`projects/${slug}/tags/`);

  /** @param {Tag[]} all */
  function byKey(all) {
    if (!all.length)
      return html`<${Empty} title=${t("No tags yet")}>
        ${t("Give them when you add images, to a selection in the gallery, or in the ways below.")}
      <//>`;
    /** @param {Tag} tag */
    const link = ({ tag, value, images }) =>
      html`<${TagLink} slug=${slug} tag=${tag}>${value} <span class="muted">(${number(images)})</span><//>`;
    return html`<table class="tag-list">
      <tbody>
        ${[...new Set(all.map(({ key }) => key))].map(
          (key) =>
            html`<tr>
              <th scope="row" class="prose">${key || t("Free tags")}</th>
              <td><div class="row tag-values">${all.filter((tag) => tag.key === key).map(link)}</div></td>
            </tr>`,
        )}
      </tbody>
    </table>`;
  }

  return html`<${Page}
    title=${t("Tags")}
    lead=${t("Tags and metadata filter the gallery, break down a model's scores, and go into exports.")}
  >
    <${Card} title=${t("In use")}><${Loaded} resource=${tags}>${byKey}<//><//>
    <div class="columns">
      <${MetadataPattern} slug=${slug} onSaved=${tags.reload} />
      <${TagTable} slug=${slug} onApplied=${tags.reload} />
    </div>
    <${OwnAttributes} slug=${slug} onSaved=${reloadProject} />
  <//>`;
}
