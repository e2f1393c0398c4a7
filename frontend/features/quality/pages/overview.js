import { Audit, ModelQuality, Routes, Trend } from "../measures.js";
import { usePeriod } from "../periods.js";
import { Blockers, Flow } from "../progress.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Empty, Loaded, Page } from "../../../ui/layout.js";

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Overview({ project }) {
  const base = `/p/${project.slug}`;
  const period = usePeriod();
  const overview = useResource(`projects/${project.slug}/overview/${period.search}`, { every: 5000 });

  /** @param {import("../types.js").Overview} data */
  function content(data) {
    const props = { base, data };
    if (!Object.values(data.stages).some(Boolean) && !data.blockers.length)
      return html`<${Empty} title=${t("No images yet")}><a href="${base}/upload">${t("Add images")}</a><//>`;
    return html`<${Flow} ...${props} />
      <${Blockers} ...${props} />
      <${Routes} ...${props} period=${period.control} />
      <${Trend} ...${props} />
      <div class="columns"><${ModelQuality} ...${props} /><${Audit} ...${props} /></div>`;
  }
  return html`<${Page}
    title=${t("Overview")}
    lead=${t("How far the work is, what is stuck, and whether the model helps.")}
    actions=${html`<a class="button" href="${base}/images?suspect=any">${t("Review suspect gold")}</a>`}
  >
    <${Loaded} resource=${overview}>${content}<//>
  <//>`;
}
