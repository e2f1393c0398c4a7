import { Downloads } from "../downloads.js";
import { Comparison, Releases } from "../releases.js";
import { Splits } from "../splits.js";
import { html } from "../../../lib/html.js";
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

  /** @param {import("../types.js").Release[]} list */
  function cards(list) {
    const gold = Object.values(splits.data.gold).reduce((sum, count) => sum + count, 0);
    return html`${!gold &&
      html`<p class="notice">
        There is no gold yet. <a href="/p/${slug}/label">Label some images</a>, or${" "}
        <a href="/p/${slug}/import">import labels</a>.
      </p>`}
      <div class="columns">
        <${Downloads} slug=${slug} gold=${gold} formats=${formats.data} releases=${list} />
        <${Splits} slug=${slug} splits=${splits.data} onSaved=${splits.reload} />
      </div>
      <${Releases} slug=${slug} gold=${gold} releases=${list} onMade=${reload} />
      ${list.length > 1 && html`<${Comparison} key=${list.length} slug=${slug} releases=${list} />`}`;
  }
  return html`<${Page} title="Export and releases"><${Loaded} resource=${all}>${cards}<//><//>`;
}
