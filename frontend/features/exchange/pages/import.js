import { TagsField } from "../../intake/parts.js";
import { ReportView } from "../report.js";
import { ImportedPrelabels } from "../undo.js";
import { api, upload } from "../../../lib/api.js";
import { listed } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t, tn } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Dropzone } from "../../../ui/dropzone.js";
import { Field, Select } from "../../../ui/forms.js";
import { isActive, JobProgress, useJob } from "../../../ui/job.js";
import { Card, ErrorNotice, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/**
 * @typedef {import("../report.js").Options} Options
 * @typedef {import("../report.js").Report} Report
 * @typedef {import("../../../ui/dropzone.js").Picked} Picked
 */

const FILES_PER_REQUEST = 200;
const TARGETS = { prelabel: t("Pre-labels, for people to revise"), gold: t("Gold, as they are") };
/** @type {Options} */
const DEFAULTS = {
  target: "prelabel",
  format: "",
  encoding: "",
  mapping: {},
  swap: null,
  skip_problems: false,
  replace: false,
  keep_splits: true,
  tags: "",
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Import({ project, reloadProject }) {
  const path = `projects/${project.slug}/label-uploads/`;
  /** @type {import("../../../lib/types.js").Schemas["Format"][]} */
  const formats = useResource(`projects/${project.slug}/formats/`).data ?? [];
  const [options, setOptions] = useState(DEFAULTS);
  const [held, setHeld] = useState(/** @type {{id: number, files: number} | null} */ (null));
  const [sent, setSent] = useState(0);
  const [task, setTask] = useState(/** @type {{id: number, label: string} | null} */ (null));
  const [report, setReport] = useState(/** @type {Report | null} */ (null));
  const job = useJob(task?.id, ({ result }) => {
    setReport(result);
    if (!result?.is_applied) return;
    setHeld(null);
    setOptions({ ...DEFAULTS, target: options.target });
    reloadProject();
  });

  const action = useAction((/** @type {() => Promise<void>} */ work) => work());
  const busy = action.busy || (task !== null && (!job || isActive(job)));

  /**
   * @param {number} id The upload's.
   * @param {Options} chosen
   * @param {Report} [agreedTo] What the person has seen. Without it, this is a dry run.
   */
  async function start(id, chosen, agreedTo) {
    const dryRun = !agreedTo;
    const announced = agreedTo && agreedTo.replaced + agreedTo.cancelled;
    const started = await api.post(`${path}${id}/import/`, { ...chosen, announced, dry_run: dryRun });
    setTask({ id: started.id, label: dryRun ? t("Checking") : t("Importing") });
  }

  /** @param {Picked[]} picked */
  async function add(picked) {
    let now = held;
    setReport(null);
    setTask(null);
    try {
      for (let at = 0; at < picked.length; at += FILES_PER_REQUEST) {
        const form = new FormData();
        const batch = picked.slice(at, at + FILES_PER_REQUEST);
        for (const { file, path } of batch) {
          form.append("files", file, "file");
          form.append("paths", path);
        }
        if (now) form.append("upload", String(now.id));
        now = await upload(path, form, (done, all) =>
          setSent((at + (batch.length * done) / all) / picked.length),
        );
      }
    } catch (error) {
      // Half of the files must not pass for all of them.
      now = null;
      throw error;
    } finally {
      setHeld(now);
      setSent(0);
    }
    // Choices made for earlier files may not fit these.
    const chosen = { ...options, mapping: {}, swap: null };
    setOptions(chosen);
    if (now) await start(now.id, chosen);
  }

  /** @param {Partial<Options>} changes */
  function choose(changes) {
    const chosen = { ...options, ...changes };
    setOptions(chosen);
    if (held) action.run(() => start(held.id, chosen));
  }

  function clear() {
    setHeld(null);
    setTask(null);
    setReport(null);
    setOptions({ ...DEFAULTS, target: options.target });
  }

  /** @param {(value: string) => Partial<Options>} changes */
  const onSelect = (changes) => (/** @type {Event & {currentTarget: HTMLSelectElement}} */ event) =>
    choose(changes(event.currentTarget.value));
  const titles = Object.fromEntries(formats.map(({ name, title }) => [name, title]));
  // Importing again agrees to the new numbers.
  const { announced: hasGrown, ...unsettled } = report?.obstacles ?? {};
  const obstacles = Object.values(unsettled);

  return html`<${Page}
    title=${t("Import labels")}
    lead=${t("You see what would happen first. Then everything goes in, or nothing does.")}
  >
    <fieldset class="stack" disabled=${busy}>
      <div class="row bottom">
        <${Field} label=${t("Import as")}>
          <${Select}
            options=${TARGETS}
            value=${options.target}
            onChange=${onSelect((target) => ({ target: target === "gold" ? "gold" : "prelabel" }))}
          />
        <//>
        <${Field} label=${t("Format")}>
          <${Select}
            options=${{ "": t("Recognise it"), ...titles }}
            value=${options.format}
            onChange=${onSelect((format) => ({ format, mapping: {} }))}
          />
        <//>
        ${held && html`<button class="quiet" onClick=${clear}>${t("Start again")}</button>`}
      </div>
      <${Dropzone}
        onFiles=${(/** @type {Picked[]} */ picked) => action.run(() => add(picked))}
        disabled=${busy}
        slim=${held !== null}
      >
        ${held
          ? html`<span
              >${tn(
                "{count} file held. Drop more to add them, such as missing images.",
                "{count} files held. Drop more to add them, such as missing images.",
                held.files,
              )}</span
            >`
          : html`<strong>${t("Drop a zip, a folder or label files here")}</strong>
              <span class="muted">
                ${t("{formats}. Images may come with the labels, or be in the project already.", {
                  formats: listed(Object.values(titles)),
                })}
              </span>`}
      <//>
    </fieldset>
    ${sent > 0 && html`<progress aria-label=${t("Uploading")} value=${sent} />`}
    <${ErrorNotice} error=${action.error} />
    <${JobProgress} job=${job} label=${task?.label} />
    ${report?.is_applied &&
    html`<p class="notice good" role="status">
      ${t("Imported {shapes} on {images}.", {
        shapes: tn("{count} shape", "{count} shapes", report.shapes),
        images: tn("{count} image", "{count} images", report.images),
      })}${" "}
      <a href="/p/${project.slug}/images?batch=${report.batch}">${t("See the images")}</a>${" · "}
      <a href="/p/${project.slug}/batches/${report.batch}">${t("Report and undo")}</a>
    </p>`}
    ${report &&
    held &&
    html`<${Card}
      title=${t("{format} labels", { format: titles[report.format] })}
      lead=${t("Nothing has been imported yet.")}
    >
      <fieldset class="stack" disabled=${busy}>
        <${ReportView} project=${project} report=${report} options=${options} choose=${choose} />
        <${TagsField}
          value=${options.tags}
          onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) =>
            setOptions({ ...options, tags: event.currentTarget.value })}
        />
        <div class="row">
          <button
            class="primary"
            disabled=${obstacles.length > 0 || !report.images}
            onClick=${() => action.run(() => start(held.id, options, report))}
          >
            ${options.target === "gold"
              ? tn("Import {count} image as gold", "Import {count} images as gold", report.images)
              : tn(
                  "Import {count} image as pre-labels",
                  "Import {count} images as pre-labels",
                  report.images,
                )}
          </button>
          <span class="warn prose"
            >${report.obstacles.swap ? t("Say whether to swap the names.") : (obstacles[0] ?? hasGrown)}</span
          >
        </div>
      </fieldset>
    <//>`}
    ${!held && html`<${ImportedPrelabels} slug=${project.slug} stamp=${report?.batch} />`}
  <//>`;
}
