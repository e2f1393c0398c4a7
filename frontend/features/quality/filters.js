/** The gallery's filters. They live in the address, under the API's own names. */

import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { useQuery } from "../../lib/router.js";
import { Check, Field, Select } from "../../ui/forms.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { STATES, TERMS } from "./parts.js";

const LISTS = ["state", "attribute", "tag"];
const SINGLES = [
  "name",
  "annotator",
  "mistakes",
  "suspect",
  "batch",
  "source",
  "added_from",
  "added_until",
  ...TERMS.point.ranges.flatMap((name) => [`min_${name}`, `max_${name}`]),
];

const DOUBTS = {
  "": t("All images"),
  any: t("Any suspect"),
  model: t("A model disagrees"),
  structure: t("Odd structure"),
  flagged: t("Flagged"),
};
const SOURCES = {
  "": t("Any source"),
  upload: t("Uploaded"),
  watch: t("Watched folder"),
  import: t("Imported"),
};

/** @type {Record<string, Record<string, string>>} */
const LIMITS = {
  count: { min: t("Min count"), max: t("Max count") },
  overhang: { min: t("Min overhang"), max: t("Max overhang") },
  uncertainty: { min: t("Min uncertainty"), max: t("Max uncertainty") },
};
/** @type {Record<string, string>} */
const ENDS = { min: t("min"), max: t("max") };

/**
 * The filters in a query, as the API takes them in a body.
 * @param {URLSearchParams} query
 * @returns {Record<string, string | string[]>}
 */
export const filterOf = (query) =>
  Object.fromEntries(
    [...LISTS, ...SINGLES]
      .filter((name) => query.get(name))
      .map((name) => [name, LISTS.includes(name) ? query.getAll(name) : (query.get(name) ?? "")]),
  );

/** @param {{project: import("../../lib/types.js").Project, stamp: unknown}} props A new `stamp` means that tags may have changed. */
export function Filters({ project, stamp }) {
  const { query, change } = useQuery();
  const { data } = useResource(`projects/${project.slug}/members/`);
  /** @type {{id: number, username: string}[]} */
  const members = data ?? [];
  const batches = useResource(`projects/${project.slug}/batches/`).data?.batches ?? [];
  /** @type {{tag: string, images: number}[]} */
  const tags = useResource(`projects/${project.slug}/tags/`, { stamp }).data ?? [];
  const chosenTags = query.getAll("tag");
  const batch = query.get("batch");
  const chosen = query.getAll("attribute");
  const annotator = query.get("annotator") ?? "";
  const { title, ranges } = TERMS[project.geometry];
  /** @type {Record<string, string>} */
  const rangeTitles = { count: title, overhang: t("Overhang, px"), uncertainty: t("Uncertainty, 0 to 1") };

  /** @param {Record<string, string | string[]>} changes */
  const filter = (changes) => change({ ...changes, page: "" });
  /** @param {string} name */
  const bound = (name, alongside = {}) => ({
    value: query.get(name) ?? "",
    onChange: (/** @type {Event & {currentTarget: HTMLInputElement}} */ event) =>
      filter({ [name]: event.currentTarget.value.trim(), ...alongside }),
  });
  /**
   * @param {string} name
   * @param {Record<string, string>} options
   */
  const select = (name, options, alongside = {}) =>
    html`<${Select} options=${options} ...${bound(name, alongside)} />`;
  /** @param {string} name */
  const range = (name) =>
    html`<div class="field" role="group" aria-label=${rangeTitles[name]}>
      <span>${rangeTitles[name]}</span>
      <div class="range">
        ${["min", "max"].map(
          (end) =>
            html`<${Typed}
              type="number"
              step=${name === "count" ? 1 : "any"}
              placeholder=${ENDS[end]}
              aria-label=${LIMITS[name][end]}
              ...${bound(`${end}_${name}`)}
            />`,
        )}
      </div>
    </div>`;
  /** @param {import("../../lib/types.js").Attribute} attribute */
  function chip({ key, name, excludes }) {
    const rest = chosen.filter((held) => held !== key && !excludes.includes(held));
    const isOn = chosen.includes(key);
    return html`<button
      class="chip"
      aria-pressed=${isOn}
      onClick=${() => filter({ attribute: isOn ? rest : [...rest, key] })}
    >
      ${name}
    </button>`;
  }
  const people = {
    "": t("Anyone"),
    ...(annotator && data && { [annotator]: t("A former member") }),
    ...Object.fromEntries(members.map(({ id, username }) => [id, username])),
  };
  const batchNames = {
    "": t("Any batch"),
    ...(batch && { [batch]: t("Batch {number}", { number: batch }) }),
    ...Object.fromEntries(
      batches.map(
        (/** @type {{id: number, name: string, created_at: string}} */ { id, name, created_at }) => [
          id,
          `${moment(created_at)} ${name}`,
        ],
      ),
    ),
  };
  const otherTags = tags.filter(({ tag }) => !chosenTags.includes(tag));
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const addTag = (event) => filter({ tag: [...chosenTags, event.currentTarget.value.slice(1)] });
  // The mark before each keeps tags that are numbers in their order, and apart from the empty choice.
  const tagOptions = {
    "": t("Choose a tag"),
    ...Object.fromEntries(otherTags.map(({ tag, images }) => [`#${tag}`, `${tag} (${number(images)})`])),
  };
  /** @param {string} tag */
  const tagChip = (tag) =>
    html`<button
      class="chip"
      aria-pressed="true"
      onClick=${() => filter({ tag: chosenTags.filter((other) => other !== tag) })}
    >
      ${tag}
    </button>`;
  const states = { "": t("Any state"), ...STATES };
  return html`<section class="card" aria-label=${t("Filters")}>
    <div class="filters">
      <${Field} label=${t("Name")}
        ><${Typed} type="search" placeholder=${t("Any part")} ...${bound("name")}
      /><//>
      <${Field} label=${t("State")}>${select("state", states)}<//>
      <${Field} label=${t("Labeled by")}>${select("annotator", people, { mistakes: "" })}<//>
      <${Field} label=${t("Suspect gold")}>${select("suspect", DOUBTS)}<//>
      ${ranges.map(range)}
      <${Field} label=${t("Batch")}>${select("batch", batchNames)}<//>
      <${Field} label=${t("Source")}>${select("source", SOURCES)}<//>
      <${Field} label=${t("Added from")}><${Typed} type="date" ...${bound("added_from")} /><//>
      <${Field} label=${t("Added until")}><${Typed} type="date" ...${bound("added_until")} /><//>
      ${tags.length > 0 &&
      html`<${Field} label=${t("Tag")}><${Select} options=${tagOptions} value="" onChange=${addTag} /><//>`}
    </div>
    ${(project.attributes.length > 0 || annotator || chosenTags.length > 0) &&
    html`<div class="row filter-chips">
      ${chosenTags.map(tagChip)}${project.attributes.map(chip)}
      ${annotator &&
      html`<${Check}
        label=${t("Only their mistakes")}
        checked=${query.has("mistakes")}
        onChange=${() => filter({ mistakes: query.has("mistakes") ? "" : "true" })}
      />`}
    </div>`}
  </section>`;
}

/**
 * An input that takes `value` only when that changes, so that a reply which arrives meanwhile cannot undo typing.
 * @param {{value: string} & Record<string, unknown>} props
 */
function Typed({ value, ...input }) {
  const ref = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    if (ref.current) ref.current.value = value;
  }, [value]);
  return html`<input ref=${ref} ...${input} />`;
}
