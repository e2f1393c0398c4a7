import { moment, number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t, tn } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Choice } from "../../../ui/forms.js";
import { Card, Figure, Loaded, Page } from "../../../ui/layout.js";
import { Pager } from "../../../ui/pager.js";
import { useState } from "../../../vendor/hooks.js";
import { Undo } from "../../exchange/undo.js";
import { authorOf, FileList, SOURCES, TagLink } from "../parts.js";

/** @typedef {import("../parts.js").Batch} Batch */

/** @type {Record<string, string>} */
const OUTCOMES = {
  refused: t("Refused"),
  known: t("Already here"),
  set_aside: t("Set aside"),
  skipped: t("Passed over"),
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function BatchReport({ project: { slug }, params: { id }, reloadProject }) {
  const path = `projects/${slug}/batches/${id}/`;
  const resource = useResource(path, { every: 5000 });
  /** @type {Batch | undefined} */
  const batch = resource.data;
  if (!batch) return html`<${Page} title=${t("Batch")}><${Loaded} resource=${resource} /><//>`;

  function reload() {
    resource.reload();
    reloadProject();
  }
  return html`<${Page}
    title=${batch.name}
    lead=${[SOURCES[batch.source], batch.source !== "watch" && authorOf(batch), moment(batch.created_at)]
      .filter(Boolean)
      .join(" · ")}
    actions=${html`<a class="button" href="/p/${slug}/images?batch=${id}">${t("See the images")}</a>`}
  >
    ${batch.tags.length > 0 &&
    html`<div class="row">${batch.tags.map((tag) => html`<${TagLink} slug=${slug} tag=${tag} />`)}</div>`}
    <div class="card batch-figures">
      <${Figure} label=${t("New images")} value=${number(batch.added)} />
      ${batch.target &&
      html`<${Figure}
        label=${batch.target === "gold" ? t("Gold labels") : t("Pre-labels")}
        value=${number(batch.labeled)}
        note=${Boolean(batch.replaced) &&
        tn("{count} replaced other gold", "{count} replaced other gold", Number(batch.replaced))}
      />`}
      ${Object.entries(OUTCOMES).map(
        ([outcome, label]) => html`<${Figure} label=${label} value=${number(batch.left_out[outcome])} />`,
      )}
    </div>
    <${LeftOut} slug=${slug} path=${path} counts=${batch.left_out} />
    <${Undo} slug=${slug} batch=${batch} onUndone=${reload} />
  <//>`;
}

/** @param {{slug: string, path: string, counts: Record<string, number>}} props */
function LeftOut({ slug, path, counts }) {
  const [asked, ask] = useState({ outcome: "", page: 1 });
  const present = Object.keys(OUTCOMES).filter((outcome) => counts[outcome]);
  const { outcome, page } = present.includes(asked.outcome) ? asked : { outcome: present[0], page: 1 };
  const list = useResource(outcome ? `${path}files/?outcome=${outcome}&page=${page}` : null, {
    stamp: counts[outcome],
  });
  if (!outcome) return null;

  /** @param {import("../../../lib/types.js").Schemas["BatchFilePage"]} found */
  const body = ({ files, pages }) =>
    html`<${FileList}
        title=${OUTCOMES[outcome]}
        files=${files.map(({ name, reason, image }) => ({
          file: image ? html`<a href="/p/${slug}/images/${image}">${name}</a>` : name,
          reason,
        }))}
      />
      <${Pager}
        page=${Math.min(page, pages)}
        pages=${pages}
        onTurn=${(/** @type {number} */ page) => ask({ outcome, page })}
      />`;
  return html`<${Card}
    title=${t("Files that are not in the work")}
    actions=${html`<a class="button" href="/api/${path}report/" download>${t("Save CSV")}</a>`}
  >
    <${Choice}
      label=${t("Outcome")}
      options=${Object.fromEntries(present.map((key) => [key, `${OUTCOMES[key]} ${number(counts[key])}`]))}
      value=${outcome}
      onChange=${(/** @type {string} */ outcome) => ask({ outcome, page: 1 })}
    />
    <div class="tall-list"><${Loaded} resource=${list}>${body}<//></div>
  <//>`;
}
