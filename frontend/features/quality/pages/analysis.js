import { TERMS } from "../parts.js";
import { listed, number, percent } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { rich, t, tn } from "../../../lib/i18n.js";
import { classColour, className } from "../../../lib/project.js";
import { useResource } from "../../../lib/resource.js";
import { Chart } from "../../../ui/chart.js";
import { Card, Empty, Loaded, Page } from "../../../ui/layout.js";
import { FigureTable } from "../../../ui/table.js";

/**
 * @typedef {import("../../../lib/types.js").Reply<"/api/projects/{slug}/analysis/">} Data
 * @typedef {NonNullable<Data["classes"]>[number]} ClassTally
 * @typedef {import("../../../lib/types.js").Project} Project
 */

/** @type {Record<string, {title: string, none: string}>} */
const GROUPS = {
  clarity: { title: t("Clarity"), none: t("No clarity") },
  shot: { title: t("Shot"), none: t("No shot") },
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Analysis({ project }) {
  const analysis = useResource(`projects/${project.slug}/analysis/`);
  const { perImage } = TERMS[project.geometry];

  /** @param {Data} data */
  const content = ({ gold, attributes, classes, count, overhang, resolution }) =>
    gold
      ? html`<div class="histograms">
            <${Histogram} title=${t("Count")} of=${perImage} label=${t("Images by count")} bins=${count} />
            <${Histogram}
              title=${t("Overhang")}
              label=${t("Images by overhang")}
              of=${t("Shortest in an image, px")}
              bins=${overhang}
            />
            <${Histogram}
              title=${t("Resolution")}
              label=${t("Images by resolution")}
              of=${t("Longer side, px")}
              bins=${resolution}
            />
          </div>
          ${classes && html`<${Classes} project=${project} classes=${classes} gold=${gold} />`}
          ${project.attributes.length > 0 && html`<${Attributes} project=${project} ...${attributes} />`}`
      : html`<${Empty} title=${t("No gold yet")}
          >${rich("Label some images, or {link}.", {
            link: html`<a href="/p/${project.slug}/import">${t("import labels")}</a>`,
          })}<//
        >`;
  const size = analysis.data?.gold;
  return html`<${Page}
    title=${t("Analysis")}
    lead=${size
      ? tn(
          "What the gold set is made of: {count} image.",
          "What the gold set is made of: {count} images.",
          size,
        )
      : t("What the gold set is made of.")}
  >
    <${Loaded} resource=${analysis}>${content}<//>
  <//>`;
}

/** @param {{title: string, label: string, of: string, bins: Data["count"]}} props */
function Histogram({ title, label, of, bins }) {
  if (!bins) return null;
  const { start, width, images } = bins;
  const x = images.map((_, index) => start + index * width);
  return html`<${Card}
    title=${title}
    lead=${width > 1 ? t("{measure}, in steps of {width}", { measure: of, width: number(width) }) : of}
  >
    <${Chart}
      label=${label}
      x=${x}
      xLabel=${width > 1 ? t("From") : title}
      series=${[{ label: t("Images"), values: images.map((n) => n || null) }]}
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
    t("Class"),
    html`<span class="visually-hidden">${t("Bar")}</span>`,
    TERMS[project.geometry].title,
    t("Images"),
    t("Of all images"),
  ];
  return html`<${Card}
    title=${t("Classes")}
    lead=${t("A model learns a rare class badly. Short bars show what to collect next.")}
  >
    <div class="class-bars"><${FigureTable} head=${head} rows=${rows} /></div>
  <//>`;
}

/** @param {{project: Project} & Data["attributes"]} props */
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
      title=${[...groups.map((group) => GROUPS[group]?.title ?? group), t("Attribute")].join(" × ")}
      lead=${t(
        "An image has the attributes that most of its annotators chose. Empty cells show what to collect next.",
      )}
    >
      <div class="matrix">
        <${FigureTable}
          head=${[
            listed(groups.map((group) => GROUPS[group]?.title ?? group)),
            t("Images"),
            ...free.map((key) => names[key]),
          ]}
          rows=${strata.map(({ keys, images, having }) => [
            keys
              .map((key, index) =>
                key ? names[key] : (GROUPS[groups[index]]?.none ?? t("No {group}", { group: groups[index] })),
              )
              .join(" · "),
            cell(images, keys, Infinity),
            ...having.map((images, index) => cell(images, [...keys, free[index]], mostInStratum)),
          ])}
        />
      </div>
    <//>
    <${Card}
      title=${t("Attributes together")}
      lead=${t("The images that have both. The diagonal is each attribute's total.")}
    >
      <div class="matrix">
        <${FigureTable}
          head=${[t("Attribute"), ...free.map((key) => names[key])]}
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
