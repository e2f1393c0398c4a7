import { Downloads } from "../downloads.js";
import { Comparison, Releases } from "../releases.js";
import { Splits } from "../splits.js";
import { html } from "../../../lib/html.js";
import { rich, t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Loaded, Page } from "../../../ui/layout.js";

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Export({ project: { slug } }) {
  const formats = useResource(`projects/${slug}/formats/`);
  const splits = useResource(`projects/${slug}/splits/`);
  const releases = useResource(`projects/${slug}/releases/`);
  function reload() {
    splits.reload();
    releases.reload();
  }
  const all = {
    data: formats.data && splits.data && releases.data,
    error: formats.error ?? splits.error ?? releases.error,
  };

  /** @param {import("../releases.js").Release[]} list */
  function cards(list) {
    const standing = list.filter(({ withdrawn_at }) => !withdrawn_at);
    const gold = Object.values(splits.data.gold).reduce((sum, count) => sum + count, 0);
    return html`${!gold &&
      html`<p class="notice">
        ${rich("There is no gold yet. {label}, or {import}.", {
          label: html`<a href="/p/${slug}/label">${t("Label some images")}</a>`,
          import: html`<a href="/p/${slug}/import">${t("import labels")}</a>`,
        })}
      </p>`}
      <div class="columns">
        <${Downloads} slug=${slug} gold=${gold} formats=${formats.data} releases=${standing} />
        <${Splits} slug=${slug} splits=${splits.data} onSaved=${splits.reload} />
      </div>
      <${Releases} slug=${slug} gold=${gold} moving=${splits.data.moving} releases=${list} onMade=${reload} />
      ${standing.length > 1 &&
      html`<${Comparison} key=${standing.length} slug=${slug} releases=${standing} />`}`;
  }
  return html`<${Page} title=${t("Export and releases")}><${Loaded} resource=${all}>${cards}<//><//>`;
}
