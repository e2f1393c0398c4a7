/** The gallery's filters. They live in the address, under the API's own names. */

import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useResource } from "../../lib/resource.js";
import { useQuery } from "../../lib/router.js";
import { Check, Field, Select } from "../../ui/forms.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { STATES, TERMS } from "./parts.js";

const LISTS = ["state", "attribute"];
const SINGLES = [
  "name",
  "annotator",
  "mistakes",
  "suspect",
  ...TERMS.point.ranges.flatMap((name) => [`min_${name}`, `max_${name}`]),
];

const DOUBTS = {
  "": "All images",
  any: "Any suspect",
  model: "A model disagrees",
  structure: "Odd structure",
  flagged: "Flagged in a check",
};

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

/** @param {{project: import("../../lib/types.js").Project}} props */
export function Filters({ project }) {
  const { query, change } = useQuery();
  const { data } = useResource(`projects/${project.slug}/members/`);
  /** @type {{id: number, username: string}[]} */
  const members = data ?? [];
  const chosen = query.getAll("attribute");
  const annotator = query.get("annotator") ?? "";
  const { plural, ranges } = TERMS[project.geometry];
  /** @type {Record<string, string>} */
  const rangeTitles = { count: words(plural), overhang: "Overhang, px", uncertainty: "Uncertainty, 0 to 1" };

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
              placeholder=${end}
              aria-label="${words(end)} ${name}"
              ...${bound(`${end}_${name}`)}
            />`,
        )}
      </div>
    </div>`;
  /** @param {import("../../lib/types.js").Attribute} attribute */
  function chip({ key, name, group }) {
    const rivals = project.attributes.filter(
      (other) => other.key === key || (group && other.group === group),
    );
    const rest = chosen.filter((held) => !rivals.some((rival) => rival.key === held));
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
    "": "Anyone",
    ...(annotator && data && { [annotator]: "A former member" }),
    ...Object.fromEntries(members.map(({ id, username }) => [id, username])),
  };
  const states = { "": "Any state", ...Object.fromEntries(STATES.map((state) => [state, words(state)])) };
  return html`<section class="card" aria-label="Filters">
    <div class="filters">
      <${Field} label="Name"><${Typed} type="search" placeholder="Any part" ...${bound("name")} /><//>
      <${Field} label="State">${select("state", states)}<//>
      <${Field} label="Labeled by">${select("annotator", people, { mistakes: "" })}<//>
      <${Field} label="Suspect gold">${select("suspect", DOUBTS)}<//>
      ${ranges.map(range)}
    </div>
    ${(project.attributes.length > 0 || annotator) &&
    html`<div class="row filter-chips">
      ${project.attributes.map(chip)}
      ${annotator &&
      html`<${Check}
        label="Only their mistakes"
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
