/** What an import would do, with the choices that change it. */

import { counted, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Check, Field, Select } from "../../ui/forms.js";
import { Figure } from "../../ui/layout.js";

/**
 * @typedef {import("./types.js").ImportOptions} Options
 * @typedef {import("./types.js").Report} Report
 * @typedef {import("../../lib/types.js").Project} Project
 * @typedef {{project: Project, report: Report, options: Options, choose: (changes: Partial<Options>) => void}} Props
 */

/** @type {Record<string, string>} */
const OTHER_POLARITY = { anode: "cathode", cathode: "anode" };
/** @type {Record<string, string>} */
const ENCODINGS = {
  gb18030: "Simplified Chinese (GBK)",
  cp950: "Traditional Chinese (Big5)",
  cp949: "Korean",
  cp932: "Japanese (Shift JIS)",
  cp1252: "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
};

/** @param {Record<string, number>} counts */
const listed = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${number(count)} ${name}`)
    .join(", ");

/** @param {Props} props */
export function ReportView(props) {
  const { project, report, options, choose } = props;
  /**
   * @param {"skip_problems" | "replace" | "keep_splits"} option
   * @param {string} label
   */
  const check = (option, label) =>
    html`<${Check}
      label=${label}
      checked=${options[option]}
      onChange=${() => choose({ [option]: !options[option] })}
    />`;
  const splits = listed(report.splits);
  const ignored = listed(report.ignored);
  return html`<div class="tiles">
      <${Figure}
        label="Images matched"
        value=${number(report.images)}
        note="${number(report.new_images)} new to this project"
      />
      <${Figure}
        label=${project.geometry === "point" ? "Points" : "Boxes"}
        value=${number(report.shapes)}
        note=${report.empty_images > 0 && `${counted(report.empty_images, "image")} without any`}
      />
      <${Figure} label="Passed over" value=${number(report.skipped.count)} />
      <${Figure} label="Problems" value=${number(report.problems.count)} />
    </div>
    <${Encoding} ...${props} />
    <${Swap} ...${props} />
    ${report.labels.length > 0 && html`<${Mapping} ...${props} />`}
    ${ignored && html`<p class="muted">Shapes of other types are left out: ${ignored}.</p>`}
    <${Files} title="Problems" tone="bad" listing=${report.problems} open />
    <${Files} title="Passed over" listing=${report.skipped} open=${!report.images} />
    ${report.problems.count > 0 &&
    check("skip_problems", "Import the rest, and leave out the files with problems")}
    ${(report.can_replace || options.replace) &&
    check("replace", "Put these labels in place of other gold, and cancel labeling under way")}
    ${report.replaced + report.cancelled > 0 &&
    html`<p class="notice warn">
      This replaces the gold of ${counted(report.replaced, "image")}, and cancels labeling on${" "}
      ${number(report.cancelled)}. Attributes stay, unless the files state their own.
    </p>`}
    ${(splits || report.other_splits > 0 || !options.keep_splits) &&
    check("keep_splits", `Keep the files' own splits ${splits && `(${splits})`}`)}
    ${report.other_splits > 0 &&
    html`<p class="notice warn">
      The files' split is not applied to ${counted(report.other_splits, "image")}: an image keeps the split
      that it has, since models may have seen it.
    </p>`}`;
}

/** @param {Props} props */
function Encoding({ report, options, choose }) {
  const unreadable = report.problems.first.some(({ reason }) => reason.includes("UTF-8"));
  if (!report.guessed_encoding && !options.encoding && !unreadable) return null;
  const guess = ENCODINGS[report.guessed_encoding];
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const set = (event) => choose({ encoding: event.currentTarget.value, mapping: {} });
  return html`<div class="notice ${report.obstacles.encoding ? "warn" : ""}">
    <${Field} label="Text encoding" hint="The files do not state it. Check that the labels below read right.">
      <${Select}
        options=${{ "": guess ? `A guess: ${guess}` : "Guess it", ...ENCODINGS }}
        value=${options.encoding}
        onChange=${set}
      />
    <//>
  </div>`;
}

/** @param {Props} props */
function Swap({ report, options, choose }) {
  if (!report.looks_swapped && options.swap === null) return null;
  return html`<div class="notice stack ${options.swap === null ? "warn" : ""}">
    <p>
      ${report.obstacles.swap ??
      (options.swap
        ? "Anodes and cathodes will be exchanged, as the table shows."
        : "The names are kept as the files have them.")}
    </p>
    <div class="row">
      <button aria-pressed=${options.swap === true} onClick=${() => choose({ swap: true })}>
        Swap anodes and cathodes
      </button>
      <button aria-pressed=${options.swap === false} onClick=${() => choose({ swap: false })}>
        Keep the names
      </button>
    </div>
  </div>`;
}

/** @param {Props} props */
function Mapping({ project, report, options, choose }) {
  /** @param {import("./types.js").LabelUse} use */
  function row({ name, count, target }) {
    const classes = project.classes.filter(({ key, retired }) => !retired || key === target);
    const fresh = report.labels.filter((use) => use.is_new).map((use) => String(use.target));
    const own = project.classes_editable && name && name in options.mapping ? [name] : [];
    const choices = [
      ...classes.map(({ key, name }) => [key, name]),
      ...[...new Set([...own, ...fresh])].map((name) => [name, `New class: ${name}`]),
      ["", "Leave out"],
    ];
    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    function map({ currentTarget: { value } }) {
      // The table shows the classes after the swap, which the server applies after the mapping.
      const key = (options.swap && OTHER_POLARITY[value]) || value;
      choose({ mapping: { ...options.mapping, [name]: key } });
    }
    return html`<tr key=${name}>
      <th scope="row" class="prose">${name || "(no name)"}</th>
      <td class="number">${number(count)}</td>
      <td>
        <select aria-label="Class for ${name}" class=${target === null ? "warn" : ""} onChange=${map}>
          ${target === null && html`<option selected disabled>Choose a class…</option>`}
          ${choices.map(
            ([value, text]) => html`<option value=${value} selected=${value === target}>${text}</option>`,
          )}
        </select>
      </td>
    </tr>`;
  }
  return html`<table class="mapping">
    <thead>
      <tr>
        <th>Label in the files</th>
        <th class="number">Shapes</th>
        <th>Becomes</th>
      </tr>
    </thead>
    <tbody>
      ${report.labels.map(row)}
    </tbody>
  </table>`;
}

/** @param {{title: string, listing: import("./types.js").Listing, open: boolean, tone?: string}} props */
function Files({ title, listing: { count, first }, open, tone }) {
  if (!count) return null;
  return html`<details open=${open}>
    <summary class=${tone}>
      ${title}: ${number(count)}${count > first.length && `, the first ${first.length} shown`}
    </summary>
    <div class="file-list" tabindex="0" role="group" aria-label=${title}>
      <table>
        <tbody>
          ${first.map(
            ({ file, reason }) =>
              html`<tr>
                <th scope="row" class="prose">${file}</th>
                <td class="prose">${reason}</td>
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
  </details>`;
}
