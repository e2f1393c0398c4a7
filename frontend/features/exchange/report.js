/** What an import would do, with the choices that change it. */

import { listed, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Check } from "../../ui/forms.js";
import { Figure } from "../../ui/layout.js";
import { EncodingChoice, FileList } from "../intake/parts.js";
import { SPLITS } from "./splits.js";

/**
 * @typedef {import("../../lib/types.js").Schemas} Schemas
 * @typedef {Required<Omit<Schemas["ImportOptionsRequest"], "dry_run" | "format" | "announced">> & {format: string}} Options
 * @typedef {Schemas["ImportReport"]} Report
 * @typedef {import("../../lib/types.js").Project} Project
 * @typedef {{project: Project, report: Report, options: Options, choose: (changes: Partial<Options>) => void}} Props
 */

/** @type {Record<string, string>} */
const OTHER_POLARITY = { anode: "cathode", cathode: "anode" };

/**
 * @param {Record<string, number>} counts
 * @param {Record<string, string>} [names]
 */
const tallied = (counts, names = {}) =>
  listed(Object.entries(counts).map(([key, count]) => `${names[key] ?? key} ${number(count)}`));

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
  const splits = tallied(report.splits, SPLITS);
  const ignored = tallied(report.ignored);
  return html`<div class="tiles">
      <${Figure}
        label=${t("Images matched")}
        value=${number(report.images)}
        note=${t("{count} new to this project", { count: number(report.new_images) })}
      />
      <${Figure}
        label=${project.geometry === "point" ? t("Points") : t("Boxes")}
        value=${number(report.shapes)}
        note=${report.empty_images > 0 &&
        tn("{count} image without any", "{count} images without any", report.empty_images)}
      />
      <${Figure} label=${t("Passed over")} value=${number(report.skipped.count)} />
      <${Figure} label=${t("Problems")} value=${number(report.problems.count)} />
    </div>
    ${(report.guessed_encoding || options.encoding || report.is_misencoded) &&
    html`<${EncodingChoice}
      guess=${report.guessed_encoding}
      value=${options.encoding}
      warn=${"encoding" in report.obstacles}
      onChoose=${(/** @type {string} */ encoding) => choose({ encoding, mapping: {} })}
    />`}
    <${Swap} ...${props} />
    ${report.labels.length > 0 && html`<${Mapping} ...${props} />`}
    ${ignored &&
    html`<p class="muted">${t("Shapes of other types are left out: {types}.", { types: ignored })}</p>`}
    <${Files} title=${t("Problems")} tone="bad" listing=${report.problems} open />
    <${Files}
      title=${t("Passed over")}
      listing=${report.skipped}
      open=${!report.images || report.unlabeled_images > 0}
    />
    ${report.problems.count > 0 &&
    check("skip_problems", t("Import the rest, and leave out the files with problems"))}
    ${(report.can_replace || options.replace) &&
    check("replace", t("Put these labels in place of other gold, and cancel labeling under way"))}
    ${report.replaced + report.cancelled > 0 &&
    html`<p class="notice warn">
      ${t(
        "Gold to be replaced: {replaced}. Images on which labeling is cancelled: {cancelled}. Attributes stay, unless the files state their own.",
        {
          replaced: number(report.replaced),
          cancelled: number(report.cancelled),
        },
      )}
    </p>`}
    ${(splits || report.other_splits > 0 || !options.keep_splits) &&
    check(
      "keep_splits",
      splits ? t("Keep the files' own splits ({splits})", { splits }) : t("Keep the files' own splits"),
    )}
    ${report.other_splits > 0 &&
    html`<p class="notice warn">
      ${tn(
        "{count} image keeps the split that it has, against the files, since models may have seen it.",
        "{count} images keep the splits that they have, against the files, since models may have seen them.",
        report.other_splits,
      )}
    </p>`}`;
}

/** @param {Props} props */
function Swap({ report, options, choose }) {
  if (!report.looks_swapped && options.swap === null) return null;
  return html`<div class="notice stack ${options.swap === null ? "warn" : ""}">
    <p>
      ${report.obstacles.swap ??
      (options.swap
        ? t("Anodes and cathodes will be exchanged, as the table shows.")
        : t("The names are kept as the files have them."))}
    </p>
    <div class="row">
      <button aria-pressed=${options.swap === true} onClick=${() => choose({ swap: true })}>
        ${t("Swap anodes and cathodes")}
      </button>
      <button aria-pressed=${options.swap === false} onClick=${() => choose({ swap: false })}>
        ${t("Keep the names")}
      </button>
    </div>
  </div>`;
}

/** @param {Props} props */
function Mapping({ project, report, options, choose }) {
  /** @param {Schemas["LabelUse"]} use */
  function row({ name, count, target }) {
    const classes = project.classes.filter(({ key, retired }) => !retired || key === target);
    const fresh = report.labels.filter((use) => use.is_new).map((use) => String(use.target));
    const own = project.classes_editable && name && name in options.mapping ? [name] : [];
    const choices = [
      ...classes.map(({ key, name }) => [key, name]),
      ...[...new Set([...own, ...fresh])].map((name) => [name, t("New class: {name}", { name })]),
      ["", t("Leave out")],
    ];
    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    function map({ currentTarget: { value } }) {
      // The table shows the classes after the swap, which the server applies after the mapping.
      const key = (options.swap && OTHER_POLARITY[value]) || value;
      choose({ mapping: { ...options.mapping, [name]: key } });
    }
    return html`<tr key=${name}>
      <th scope="row" class="prose">${name || t("(no name)")}</th>
      <td class="number">${number(count)}</td>
      <td>
        <select
          aria-label=${t("Class for {name}", { name })}
          class=${target === null ? "warn" : ""}
          onChange=${map}
        >
          ${target === null && html`<option selected disabled>${t("Choose a class…")}</option>`}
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
        <th>${t("Label in the files")}</th>
        <th class="number">${t("Shapes")}</th>
        <th>${t("Becomes")}</th>
      </tr>
    </thead>
    <tbody>
      ${report.labels.map(row)}
    </tbody>
  </table>`;
}

/** @param {{title: string, listing: Schemas["FileListing"], open: boolean, tone?: string}} props */
function Files({ title, listing: { count, first }, open, tone }) {
  if (!count) return null;
  const figures = { title, count: number(count), shown: number(first.length) };
  return html`<details open=${open}>
    <summary class=${tone}>
      ${count > first.length
        ? t("{title}: {count}, the first {shown} shown", figures)
        : t("{title}: {count}", figures)}
    </summary>
    <${FileList} title=${title} files=${first} />
  </details>`;
}
