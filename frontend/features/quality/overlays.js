/** An image, large, under any choice of the marks that were ever made on it. */

import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { classColour, PALETTE } from "../../lib/project.js";
import { Choice } from "../../ui/forms.js";
import { Picture } from "../../ui/picture.js";
import { useState } from "../../vendor/hooks.js";
import { predictionName, roundName } from "./record.js";

/** @typedef {import("../../ui/picture.js").Layer & {key: string, name: string, note: string, spots?: number[][]}} Overlay */

const ZOOMS = [1, 2, 4, 8];
const MARGIN = 0.1;

/**
 * Gold first. Everything else is an outline in a colour of its own.
 * @param {import("./types.js").History} history
 * @returns {Overlay[]}
 */
function overlaysOf(history) {
  const { image, labels, rounds, predictions } = history;
  const gold = labels
    .filter((label) => !label.superseded_at)
    .map(({ shapes }) => ({ key: "gold", name: t("Gold"), note: "", shapes, spots: image.suspicion?.spots }));
  const second = image.suspicion?.model_shapes;
  const others = [
    ...(second
      ? [{ key: "second", name: t("Second opinion"), note: t("A model that never saw it"), shapes: second }]
      : []),
    ...rounds.flatMap((round) =>
      round.seats.flatMap(({ id, task, by, shapes }) =>
        task === "label" && shapes
          ? {
              key: `seat${id}`,
              name: `${by}`,
              note: roundName(history, round.id),
              shapes,
              spots: round.conflicts,
            }
          : [],
      ),
    ),
    ...predictions.map((prediction) => ({
      key: `prediction${prediction.id}`,
      name: predictionName(prediction),
      note:
        prediction.uncertainty === null
          ? ""
          : t("Uncertainty {value}", { value: number(prediction.uncertainty, 2) }),
      shapes: prediction.shapes,
    })),
    ...labels.flatMap(({ id, shapes, superseded_at }) =>
      superseded_at
        ? {
            key: `label${id}`,
            name: t("Earlier gold"),
            note: t("Until {date}", { date: moment(superseded_at) }),
            shapes,
          }
        : [],
    ),
  ];
  const colours = PALETTE.slice(2);
  return [
    ...gold,
    ...others.map((overlay, index) => ({
      ...overlay,
      outline: true,
      colour: colours[index % colours.length],
    })),
  ];
}

/**
 * The zone with a margin, or the whole frame if there is none.
 * @param {import("./types.js").Image} image
 */
function zoneOf({ region, width, height }) {
  if (!region) return [0, 0, width, height];
  const [left, top, right, bottom] = region;
  const margin = MARGIN * Math.max(right - left, bottom - top);
  return [left - margin, top - margin, right + margin, bottom + margin];
}

/** @param {{project: import("../../lib/types.js").Project, history: import("./types.js").History, children: import("../../lib/html.js").Children}} props */
export function Overlays({ project, history, children }) {
  const { image } = history;
  const overlays = overlaysOf(history);
  const [toggled, setToggled] = useState(/** @type {Record<string, boolean>} */ ({}));
  const [framing, setFraming] = useState("zone");
  const [zoom, setZoom] = useState({ step: 0, x: 0, y: 0 });
  const first =
    overlays.find(({ key }) => key === "gold") ??
    overlays.findLast(({ key }) => key.startsWith("prediction"));
  const shown = overlays.filter(
    (overlay) => toggled[overlay.key] ?? (overlay === first || overlay.key === "second"),
  );

  const base = framing === "zone" ? zoneOf(image) : [0, 0, image.width, image.height];
  const [halfWidth, halfHeight] = [0, 1].map((axis) => (base[axis + 2] - base[axis]) / 2 / ZOOMS[zoom.step]);
  const view = zoom.step
    ? [zoom.x - halfWidth, zoom.y - halfHeight, zoom.x + halfWidth, zoom.y + halfHeight]
    : base;

  /** @param {MouseEvent & {currentTarget: HTMLElement}} event */
  function zoomIn({ currentTarget, clientX, clientY }) {
    const toImage = currentTarget.querySelector("svg")?.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toImage);
    setZoom({ step: (zoom.step + 1) % ZOOMS.length, x, y });
  }
  /** @param {string} chosen */
  function frame(chosen) {
    setFraming(chosen);
    setZoom({ ...zoom, step: 0 });
  }
  /** @param {Overlay} overlay */
  const control = (overlay) =>
    html`<label class="check">
        <input
          type="checkbox"
          checked=${shown.includes(overlay)}
          onChange=${() => setToggled({ ...toggled, [overlay.key]: !shown.includes(overlay) })}
        />
        ${overlay.colour && html`<span class="swatch hollow" style=${{ color: overlay.colour }} />`}
        <span class="truncate">${overlay.name} <span class="muted small">${overlay.note}</span></span>
      </label>
      ${!overlay.colour && html`<${Legend} project=${project} shapes=${overlay.shapes} />`}`;
  const spots = [...new Set(shown.flatMap(({ spots }) => spots ?? []))];
  const hints = [
    project.geometry === "point" &&
      shown.some(({ outline }) => outline) &&
      t("Rings are anodes, and diamonds are cathodes."),
    spots.length > 0 && t("Red marks a disagreement or an oddity."),
    t("Click to zoom in."),
  ];
  return html`<div class="image-record">
    <div class="stack">
      <div class="zoomable" onClick=${zoomIn}>
        <${Picture} project=${project} image=${image} layers=${shown} spots=${spots} view=${view} large />
      </div>
      <div class="row spread">
        <${Choice}
          label=${t("Framing")}
          options=${image.region ? { zone: t("Zone"), frame: t("Whole frame") } : { zone: t("Whole frame") }}
          value=${zoom.step ? "" : framing}
          onChange=${frame}
        />
        <span class="muted small">${hints.filter(Boolean).join(" ")}</span>
      </div>
    </div>
    <div class="stack">
      ${children}
      ${overlays.length > 0 &&
      html`<section class="card overlays">
        <h2>${t("Marks")}</h2>
        ${overlays.map(control)}
      </section>`}
    </div>
  </div>`;
}

/** @param {{project: import("../../lib/types.js").Project, shapes: import("../../lib/types.js").Shapes}} props */
const Legend = ({ project, shapes }) =>
  html`<div class="row legend small muted">
    ${project.classes
      .filter(({ key }) => shapes[key])
      .map(
        ({ key, name }) =>
          html`<span class="check"
            ><span
              class="swatch"
              style=${{ color: classColour(project, key) }}
            />${`${name} ${shapes[key].length}`}</span
          >`,
      )}
  </div>`;
