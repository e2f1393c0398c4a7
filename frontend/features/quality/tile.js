/** One image in the gallery. */

import { counted, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Picture } from "../../ui/picture.js";
import { StateBadge, TERMS, UNITS } from "./parts.js";

/** @typedef {import("./types.js").Image} Image */
/** @typedef {import("../../lib/types.js").Project} Project */

/** @type {Record<string, string>} */
const ODDITIES = {
  missing_anode: "a missing anode",
  missing_cathode: "a missing cathode",
  outer_cathode: "a cathode outermost",
  doubled_plate: "a doubled mark",
  stray_mark: "a stray mark",
};

/**
 * Why gold is suspect, in sentences.
 * @param {import("./types.js").Suspicion} suspicion
 */
export const doubts = ({ faults, oddities, is_flagged }) =>
  [
    is_flagged && "Flagged during a check on known gold.",
    faults > 0 && `A model that never saw it disagrees on ${counted(faults, "mark")}.`,
    oddities.length > 0 && `Odd structure: ${oddities.map((type) => ODDITIES[type]).join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");

/**
 * @param {Project} project
 * @param {Image} image
 */
function facts(project, { state, count, overhang, uncertainty, shapes_from, reason }) {
  const terms = TERMS[project.geometry];
  if (state === "set_aside") return reason;
  if (shapes_from === "prediction")
    return uncertainty === null ? "Pre-label" : `Pre-label, uncertainty ${number(uncertainty, 2)}`;
  if (count === null) return ["pool", "screening"].includes(state) ? "No marks yet" : "Marks hidden for now";
  return `${counted(count, terms.counted, terms.plural)}${overhang === null ? "" : `, overhang ${UNITS.pixels(overhang)}`}`;
}

/** @param {{project: Project, image: Image, isChosen: boolean, onChoose: (event: MouseEvent) => void, marks: boolean}} props */
export function Tile({ project, image, isChosen, onChoose, marks }) {
  const { id, name, state, shapes, shapes_from, priority, suspicion } = image;
  // At this size, rings around points would run together.
  const outline = shapes_from === "prediction" && project.geometry === "box";
  const layers = marks && shapes ? [{ shapes, outline }] : [];
  const line = facts(project, image);
  return html`<li class="tile ${isChosen ? "chosen" : ""}">
    <a href="/p/${project.slug}/images/${id}" title=${name}>
      <${Picture}
        project=${project}
        image=${image}
        layers=${layers}
        spots=${marks ? suspicion?.spots : []}
        zone
      />
    </a>
    <label class="check">
      <input type="checkbox" checked=${isChosen} onClick=${onChoose} />
      <span class="truncate" title=${name}>${name.split("/").pop()}</span>
    </label>
    <div class="tile-badges">
      ${priority > 0 && state === "pool" && html`<span class="badge">Priority</span>`}
      <${StateBadge} state=${state} />
    </div>
    <p class="muted small truncate" title=${line}>${line}</p>
    ${suspicion && html`<p class="warn small">${doubts(suspicion)}</p>`}
  </li>`;
}
