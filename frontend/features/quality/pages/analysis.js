import { TERMS } from "../parts.js";
import { counted, number, percent, words } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { classColour, className } from "../../../lib/project.js";
import { useResource } from "../../../lib/resource.js";
import { Chart } from "../../../ui/chart.js";
import { Card, Empty, Loaded, Page } from "../../../ui/layout.js";
import { FigureTable } from "../../../ui/table.js";

/**
 * @typedef {{start: number, width: number, images: number[]}} Bins
 * @typedef {{keys: (string | null)[], images: number, having: number[]}} Stratum
 * @typedef {{groups: string[], free: string[], strata: Stratum[], together: number[][]}} Composition
 * @typedef {{key: string, shapes: number, images: number}} ClassTally
 * @typedef {import("../../../lib/types.js").Project} Project
 */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Analysis({ project }) {
  const analysis = useResource(`projects/${project.slug}/analysis/`);
  const { plural } = TERMS[project.geometry];

  /** @param {{gold: number, attributes: Composition, classes: ClassTally[] | null} & Record<"count" | "overhang" | "resolution", Bins | null>} data */
  const content = ({ gold, attributes, classes, count, overhang, resolution }) =>
    gold
      ? html`<div class="histograms">
            <${Histogram} title="Count" of="${words(plural)} in an image" bins=${count} />
            <${Histogram} title="Overhang" of="Shortest in an image, px" bins=${overhang} />
            <${Histogram} title="Resolution" of="Longer side, px" bins=${resolution} />
          </div>
          ${classes && html`<${Classes} project=${project} classes=${classes} gold=${gold} />`}
          ${project.attributes.length > 0 && html`<${Attributes} project=${project} ...${attributes} />`}`
      : html`<${Empty} title="No gold yet"
          >Label some images, or <a href="/p/${project.slug}/import">import labels</a>.<//
        >`;
  const size = analysis.data?.gold;
  return html`<${Page}
    title="Analysis"
    lead="What the gold set is made of${size ? `: ${counted(size, "image")}` : ""}."
  >
    <${Loaded} resource=${analysis}>${content}<//>
  <//>`;
}

/** @param {{title: string, of: string, bins: Bins | null}} props */
function Histogram({ title, of, bins }) {
  if (!bins) return null;
  const { start, width, images } = bins;
  const x = images.map((_, index) => start + index * width);
  return html`<${Card} title=${title} lead="${of}${width > 1 ? `, in steps of ${number(width)}` : ""}.">
    <${Chart}
      label="Images by ${title.toLowerCase()}"
      x=${x}
      xLabel=${width > 1 ? "From" : title}
      series=${[{ label: "Images", values: images.map((n) => n || null) }]}
      height=${170}
      bars
    />
  <//>`;
}

/** @param {{project: Project, classes: ClassTally[], gold: number}} props */
function Classes({ project, classes, gold }) {
  const most = Math.max(1, ...classes.map(({ shapes }) => shapes));
  const rows = classes.map(({ key, shapes, images }) => [
    className(project, key),
    html`<span
      class="bar"
      style=${{ width: percent(shapes / most, 1), color: classColour(project, key) }}
    />`,
    number(shapes),
    number(images),
    percent(images / gold),
  ]);
  const head = [
    "Class",
    html`<span class="visually-hidden">Bar</span>`,
    words(TERMS[project.geometry].plural),
    "Images",
    "Of all images",
  ];
  return html`<${Card}
    title="Classes"
    lead="A model learns a rare class badly. Short bars show what to collect next."
  >
    <div class="class-bars"><${FigureTable} head=${head} rows=${rows} /></div>
  <//>`;
}

/** @param {{project: Project} & Composition} props */
function Attributes({ project, groups, free, strata, together }) {
  const names = Object.fromEntries(project.attributes.map(({ key, name }) => [key, name]));

  /**
   * A count that leads to its images, shaded by its share of the largest.
   * @param {number} images
   * @param {(string | null)[]} keys
   * @param {number} largest
   */
  function cell(images, keys, largest) {
    if (!images) return html`<span class="heat muted">0</span>`;
    const style = { "--heat": Math.min(images / largest, 1) };
    if (keys.includes(null)) return html`<span class="heat" style=${style}>${number(images)}</span>`;
    const query = new URLSearchParams([
      ["state", "gold"],
      ...[...new Set(keys)].map((key) => ["attribute", `${key}`]),
    ]);
    return html`<a class="heat" style=${style} href="/p/${project.slug}/images?${query}"
      >${number(images)}</a
    >`;
  }
  const mostInStratum = Math.max(...strata.flatMap(({ having }) => having));
  const mostTogether = Math.max(1, ...together.flatMap((row, index) => row.slice(index + 1)));
  return html`<${Card}
      title="${words(groups.join(" × "))} × attribute"
      lead="An image has the attributes that most of its annotators chose. Empty cells show what to collect next."
    >
      <div class="matrix">
        <${FigureTable}
          head=${[words(groups.join(", ")), "Images", ...free.map((key) => names[key])]}
          rows=${strata.map(({ keys, images, having }) => [
            keys.map((key, index) => (key ? names[key] : `No ${groups[index]}`)).join(" · "),
            cell(images, keys, Infinity),
            ...having.map((images, index) => cell(images, [...keys, free[index]], mostInStratum)),
          ])}
        />
      </div>
    <//>
    <${Card}
      title="Attributes together"
      lead="The images that have both. The diagonal is each attribute's total."
    >
      <div class="matrix">
        <${FigureTable}
          head=${["Attribute", ...free.map((key) => names[key])]}
          rows=${together.map((row, first) => [
            names[free[first]],
            ...row.map((images, second) =>
              cell(images, [free[first], free[second]], first === second ? Infinity : mostTogether),
            ),
          ])}
        />
      </div>
    <//>`;
}
