import { Clusters, Grid, titleOf } from "../set-aside.js";
import { ScreeningStatus, useScreening } from "../status.js";
import { api } from "../../../lib/api.js";
import { number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { rich, t, tn } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { navigate, useLocation } from "../../../lib/router.js";
import { Dialog } from "../../../ui/dialog.js";
import { Form } from "../../../ui/forms.js";
import { Empty, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { Pager } from "../../../ui/pager.js";
import { Picture } from "../../../ui/picture.js";
import { toast } from "../../../ui/toast.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {import("../set-aside.js").Screened} Screened */
/** @typedef {import("../set-aside.js").Cluster} Cluster */
/** @typedef {import("../../../lib/types.js").Project} Project */

/** @type {Record<string, string>} */
const NAMES = {
  duplicate: t("Duplicates"),
  blank: t("Blank"),
  cut_off: t("Cut off"),
  unreadable: t("Unreadable"),
  overexposed: t("Burnt out"),
  manual: t("By an admin"),
  unrecognised: t("Kept, but not recognised"),
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Screening({ project }) {
  const status = useScreening(project.slug);
  const asked = useLocation().searchParams.get("verdict") ?? "";
  const rebuild = useAction(() =>
    api.post(`projects/${project.slug}/screening/`, { rebuild_index: true }).finally(status.reload),
  );

  /** @param {import("../status.js").Screening} screening */
  function body(screening) {
    const { set_aside, unrecognised } = screening;
    /** @type {Record<string, number>} */
    const counts = { ...set_aside, ...(unrecognised > 0 && { unrecognised }) };
    const verdicts = Object.keys(counts).sort(
      (a, b) => +(b === "duplicate") - +(a === "duplicate") || a.localeCompare(b),
    );
    const verdict = verdicts.includes(asked) ? asked : verdicts[0];
    const tabs = verdicts.map(
      (key) =>
        html`<button aria-pressed=${key === verdict} onClick=${() => navigate(`?verdict=${key}`)}>
          ${NAMES[key] ?? key} <span class="muted">${number(counts[key])}</span>
        </button>`,
    );
    return html`<${ScreeningStatus} slug=${project.slug} screening=${screening} reload=${status.reload} />
      ${verdict
        ? html`<${Listing}
            key=${verdict}
            ...${{ project, verdict, tabs }}
            count=${counts[verdict]}
            onRestored=${status.reload}
          />`
        : html`<${Empty} title=${t("Nothing is set aside")}>
            <span
              >${rich("Duplicates and spoiled frames appear here as you {link}.", {
                link: html`<a href="/p/${project.slug}/upload">${t("add images")}</a>`,
              })}</span
            >
          <//>`}`;
  }

  return html`<${Page}
    title=${t("Screening")}
    lead=${t(
      "Set-aside images are kept out of the work. A restored one is never set aside by screening again.",
    )}
    actions=${html`<button class="quiet" disabled=${rebuild.busy} onClick=${rebuild.run}>
      ${t("Rebuild the index")}
    </button>`}
  >
    <${ErrorNotice} error=${rebuild.error} />
    <${Loaded} resource=${status}>${body}<//>
  <//>`;
}

/** @param {{project: Project, verdict: string, count: number, tabs: import("../../../lib/html.js").Children, onRestored: () => void}} props */
function Listing({ project, verdict, count, tabs, onRestored }) {
  const base = `projects/${project.slug}/screening`;
  const [page, setPage] = useState(1);
  const [chosen, setChosen] = useState(/** @type {Set<number>} */ (new Set()));
  const [enlarged, enlarge] = useState(/** @type {Screened[]} */ ([]));
  const [confirming, setConfirming] = useState(false);
  const list = useResource(
    verdict === "duplicate"
      ? `${base}/clusters/?page=${page}`
      : `${base}/set-aside/?verdict=${verdict}&page=${page}`,
    { stamp: count },
  );

  /** @param {{ids: number[]} | {verdict: string}} which */
  async function restore(which) {
    const { restored } = await api.post(`${base}/restore/`, which);
    toast(tn("Restored {count} image.", "Restored {count} images.", restored), "good");
    setChosen(new Set());
    setConfirming(false);
    onRestored();
  }
  const restoreChosen = useAction(() => restore({ ids: [...chosen] }));

  /** @param {number} id */
  const toggle = (id) =>
    setChosen(new Set(chosen.has(id) ? [...chosen].filter((other) => other !== id) : [...chosen, id]));
  const shared = { project, chosen, toggle, enlarge };
  /** @type {Screened[]} */
  const shown =
    list.data?.images ?? list.data?.clusters.flatMap((/** @type {Cluster} */ one) => one.copies) ?? [];
  const pages = list.data?.pages ?? 1;
  const current = Math.min(page, pages);

  return html`<div class="row spread">
      <div class="row">${tabs}</div>
      <div class="row" hidden=${verdict === "unrecognised"}>
        <button class="quiet" onClick=${() => setChosen(new Set([...chosen, ...shown.map(({ id }) => id)]))}>
          ${t("Select this page")}
        </button>
        <button onClick=${() => setConfirming(true)}>${t("Restore all")}</button>
        <button class="primary" disabled=${!chosen.size || restoreChosen.busy} onClick=${restoreChosen.run}>
          ${chosen.size
            ? t("Restore {count} selected", { count: number(chosen.size) })
            : t("Restore selected")}
        </button>
      </div>
    </div>
    <${ErrorNotice} error=${restoreChosen.error} />
    <${Loaded} resource=${list}>
      ${(/** @type {{clusters?: Cluster[]}} */ { clusters }) =>
        clusters
          ? html`<${Clusters} clusters=${clusters} ...${shared} />`
          : html`<${Grid} images=${shown} ...${shared} />`}
    <//>
    <${Pager} page=${current} pages=${pages} onTurn=${setPage} />
    ${confirming &&
    html`<${Dialog}
      title=${tn("Restore {count} image?", "Restore {count} images?", count)}
      onClose=${() => setConfirming(false)}
    >
      <${Form}
        submit=${t("Restore")}
        onSubmit=${() => restore({ verdict })}
        onCancel=${() => setConfirming(false)}
      >
        <p>${t("They go back to the pool, or to the gold set if they had a label.")}</p>
      <//>
    <//>`}
    ${enlarged.length > 0 &&
    html`<${Enlarged} project=${project} images=${enlarged} onClose=${() => enlarge([])} />`}`;
}

/** @param {{project: Project, images: Screened[], onClose: () => void}} props */
const Enlarged = ({ project, images, onClose }) =>
  html`<${Dialog} wide title=${images.at(-1)?.reason || t("The kept copy")} onClose=${onClose}>
    <div class="even">
      ${images.map(
        (image) =>
          html`<div class="stack">
            <${Picture} project=${project} image=${image} large />
            <a class="prose" href="/p/${project.slug}/images/${image.id}">${titleOf(image)}</a>
          </div>`,
      )}
    </div>
    <div class="row end"><button onClick=${onClose}>${t("Close")}</button></div>
  <//>`;
