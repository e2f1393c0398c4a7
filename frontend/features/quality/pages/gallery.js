import { DeleteImages } from "../../trash/buttons.js";
import { useActions } from "../actions.js";
import { filterOf, Filters } from "../filters.js";
import { imageCount, TERMS } from "../parts.js";
import { useSelection } from "../selection.js";
import { Tile } from "../tile.js";
import { number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { useQuery, useScrollRestored } from "../../../lib/router.js";
import { Check, Select } from "../../../ui/forms.js";
import { Empty, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { Pager } from "../../../ui/pager.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {import("../types.js").Image} Image */

const ORDERS = {
  "-added": t("Newest first"),
  added: t("Oldest first"),
  name: t("By name"),
  "-uncertainty": t("Most uncertain first"),
  count: t("Lowest count first"),
  "-count": t("Highest count first"),
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Gallery({ project }) {
  const { query, change } = useQuery();
  const filter = filterOf(query);
  const orders = {
    ...(filter.suspect && { model_uncertainty: t("Surest model first") }),
    ...ORDERS,
    ...(TERMS[project.geometry].ranges.includes("overhang") && { overhang: t("Shortest overhang first") }),
  };
  const order = Object.keys(orders).find((key) => key === query.get("order")) ?? Object.keys(orders)[0];
  const search = new URLSearchParams(
    Object.entries(filter).flatMap(([name, values]) => [values].flat().map((value) => [name, value])),
  );
  const gallery = useResource(
    `projects/${project.slug}/samples/?${search}&order=${order}&page=${Number(query.get("page")) || 1}`,
  );
  /** @type {{images: Image[], total: number, page: number, pages: number}} */
  const { images, total, page, pages } = gallery.data ?? { images: [], total: 0, page: 1, pages: 1 };

  useScrollRestored(gallery.data !== undefined);

  const selection = useSelection(`projects/${project.slug}/samples/ids/?${search}`, images);
  const count = selection.ids.length;
  const [changes, setChanges] = useState(0);
  function refresh() {
    setChanges((count) => count + 1);
    selection.clear();
    gallery.reload();
  }
  const actions = useActions(
    project.slug,
    { ids: selection.ids, images: images.filter(selection.has) },
    refresh,
  );
  const marks = !query.has("bare");

  /** @param {number} to */
  function turn(to) {
    change({ page: to > 1 ? `${to}` : "" });
    scrollTo(0, 0);
  }
  const toolbar = html`<div class="row spread selection-bar">
    <div class="row">
      <${Check}
        label=${count
          ? t("{count} of {total} selected", { count: number(count), total: number(Math.max(count, total)) })
          : imageCount(total)}
        checked=${images.every(selection.has)}
        indeterminate=${count > 0 && !images.every(selection.has)}
        onChange=${count ? selection.clear : selection.choosePage}
      />
      ${count > 0 &&
      count < total &&
      html`<button class="as-link" disabled=${selection.all.busy} onClick=${selection.all.run}>
        ${t("Select all {total} that match", { total: number(total) })}
      </button>`}
    </div>
    <div class="row">
      ${count
        ? html`${actions.buttons}<${DeleteImages}
              slug=${project.slug}
              ids=${selection.ids}
              onDeleted=${refresh}
            />`
        : html`<${Check}
              label=${t("Show marks")}
              checked=${marks}
              onChange=${() => change({ bare: marks ? "1" : "" })}
            />
            <${Select}
              aria-label=${t("Order")}
              options=${orders}
              value=${order}
              onChange=${(/** @type {Event & {currentTarget: HTMLSelectElement}} */ event) =>
                change({ order: event.currentTarget.value, page: "" })}
            />`}
    </div>
  </div>`;
  const results = html`${toolbar}
    <ul class="gallery">
      ${images.map(
        (image, index) =>
          html`<${Tile}
            key=${image.id}
            project=${project}
            image=${image}
            marks=${marks}
            isChosen=${selection.has(image)}
            onChoose=${(/** @type {MouseEvent} */ event) => selection.toggle(index, event.shiftKey)}
          />`,
      )}
    </ul>
    <${Pager} page=${page} pages=${pages} onTurn=${turn} />`;
  const nothing = search.size
    ? html`<${Empty} title=${filter.suspect ? t("No suspect gold here") : t("No images match")}
        >${t("Try fewer filters.")}<//
      >`
    : html`<${Empty} title=${t("No images yet")}
        ><a href="/p/${project.slug}/upload">${t("Add images")}</a><//
      >`;
  const lead = filter.suspect
    ? t(
        "Gold that deserves a second look. Defective cells are real: correct only what is wrong, and mark the rest as right.",
      )
    : t("Open an image for its whole history, or select several to act on them.");
  const first = images.find(({ state }) => state !== "set_aside");
  // After an error, the images on hand belong to an earlier filter.
  return html`<${Page}
    title=${filter.suspect ? t("Suspect gold") : t("Images")}
    lead=${lead}
    actions=${html`${search.size > 0 &&
    html`<a class="button" href="/p/${project.slug}/images">${t("Clear filters")}</a>`}
    ${first &&
    html`<a class="button" href="/p/${project.slug}/images/${first.id}/edit?${search}&order=${order}"
      >${t("Go through in the editor")}</a
    >`}`}
  >
    <${Filters} project=${project} stamp=${changes} />
    ${actions.status}
    <${ErrorNotice} error=${selection.all.error} />
    <${Loaded} resource=${gallery}>${() => !gallery.error && (total ? results : nothing)}<//>
  <//>`;
}
