/** One image in the gallery. */

import { listed, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Picture } from "../../ui/picture.js";
import { StateBadge, TERMS, UNITS } from "./parts.js";

/** @typedef {import("./types.js").Image} Image */
/** @typedef {import("../../lib/types.js").Project} Project */

/** @type {Record<string, string>} */
const ODDITIES = {
  missing_anode: t("a missing anode"),
  missing_cathode: t("a missing cathode"),
  outer_cathode: t("a cathode outermost"),
  doubled_plate: t("a doubled mark"),
  stray_mark: t("a stray mark"),
};

/**
 * Why gold is suspect, in sentences.
 * @param {import("./types.js").Suspicion} suspicion
 */
export const doubts = ({ faults, oddities, is_flagged }) =>
  [
    is_flagged && t("Someone has flagged this gold."),
    faults > 0 &&
      tn(
        "A model that never saw it disagrees on {count} mark.",
        "A model that never saw it disagrees on {count} marks.",
        faults,
      ),
    oddities.length > 0 &&
      t("Odd structure: {faults}.", { faults: listed(oddities.map((type) => ODDITIES[type])) }),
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
    return uncertainty === null
      ? t("Pre-label")
      : t("Pre-label, uncertainty {value}", { value: number(uncertainty, 2) });
  if (count === null)
    return ["pool", "screening"].includes(state) ? t("No marks yet") : t("Marks hidden for now");
  const marks = terms.counted(count);
  return overhang === null
    ? marks
    : t("{marks}, overhang {length}", { marks, length: UNITS.pixels(overhang) });
}

/** @param {{project: Project, image: Image, isChosen: boolean, onChoose: (event: MouseEvent) => void, marks: boolean}} props */
export function Tile({ project, image, isChosen, onChoose, marks }) {
  const { id, name, state, shapes, shapes_from, priority, suspicion, verdict } = image;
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
      ${priority > 0 && state === "pool" && html`<span class="badge">${t("Priority")}</span>`}
      ${verdict === "unrecognised" && html`<span class="badge">${t("Not recognised")}</span>`}
      <${StateBadge} state=${state} />
    </div>
    <p class="muted small truncate" title=${line}>${line}</p>
    ${suspicion && html`<p class="warn small">${doubts(suspicion)}</p>`}
  </li>`;
}
