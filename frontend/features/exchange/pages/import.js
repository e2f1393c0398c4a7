import { ReportView } from "../report.js";
import { api, upload } from "../../../lib/api.js";
import { counted } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Dropzone } from "../../../ui/dropzone.js";
import { Field, Select } from "../../../ui/forms.js";
import { isActive, JobProgress, useJob } from "../../../ui/job.js";
import { Card, ErrorNotice, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/**
 * @typedef {import("../types.js").ImportOptions} Options
 * @typedef {import("../types.js").Report} Report
 * @typedef {import("../../../ui/dropzone.js").Picked} Picked
 */

const FILES_PER_REQUEST = 200;
const TARGETS = { prelabel: "Pre-labels, for people to revise", gold: "Gold, as they are" };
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
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Import({ project, reloadProject }) {
  const path = `projects/${project.slug}/label-uploads/`;
  /** @type {import("../types.js").Format[]} */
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
   */
  async function start(id, chosen, dryRun = true) {
    const started = await api.post(`${path}${id}/import/`, { ...chosen, dry_run: dryRun });
    setTask({ id: started.id, label: dryRun ? "Checking" : "Importing" });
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
  const obstacles = Object.values(report?.obstacles ?? {});

  return html`<${Page}
    title="Import labels"
    lead="You see what would happen first. Then everything goes in, or nothing does."
  >
    <fieldset class="stack" disabled=${busy}>
      <div class="row bottom">
        <${Field} label="Import as">
          <${Select}
            options=${TARGETS}
            value=${options.target}
            onChange=${onSelect((target) => ({ target }))}
          />
        <//>
        <${Field} label="Format">
          <${Select}
            options=${{ "": "Recognise it", ...titles }}
            value=${options.format}
            onChange=${onSelect((format) => ({ format, mapping: {} }))}
          />
        <//>
        ${held && html`<button class="quiet" onClick=${clear}>Start again</button>`}
      </div>
      <${Dropzone}
        onFiles=${(/** @type {Picked[]} */ picked) => action.run(() => add(picked))}
        disabled=${busy}
        slim=${held !== null}
      >
        ${held
          ? html`<span
              >${counted(held.files, "file")} held. Drop more to add them, such as missing images.</span
            >`
          : html`<strong>Drop a zip, a folder or label files here</strong>
              <span class="muted">
                ${Object.values(titles).join(", ")}. Images may come with the labels, or be in the project
                already.
              </span>`}
      <//>
    </fieldset>
    ${sent > 0 && html`<progress aria-label="Uploading" value=${sent} />`}
    <${ErrorNotice} error=${action.error} />
    <${JobProgress} job=${job} label=${task?.label} />
    ${report?.is_applied &&
    html`<p class="notice good" role="status">
      Imported ${counted(report.shapes, "shape")} on ${counted(report.images, "image")}.${" "}
      <a href="/p/${project.slug}/images">See the images</a>
    </p>`}
    ${report &&
    held &&
    html`<${Card} title="${titles[report.format]} labels" lead="Nothing has been imported yet.">
      <fieldset class="stack" disabled=${busy}>
        <${ReportView} project=${project} report=${report} options=${options} choose=${choose} />
        <div class="row">
          <button
            class="primary"
            disabled=${obstacles.length > 0 || !report.images}
            onClick=${() => action.run(() => start(held.id, options, false))}
          >
            Import ${counted(report.images, "image")} as ${options.target === "gold" ? "gold" : "pre-labels"}
          </button>
          <span class="warn prose"
            >${report.obstacles.swap ? "Say whether to swap the names." : obstacles[0]}</span
          >
        </div>
      </fieldset>
    <//>`}
  <//>`;
}
