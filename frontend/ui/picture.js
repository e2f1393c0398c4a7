/** A sample's image with marks drawn over it. */

import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { classColour } from "../lib/project.js";
import { useState } from "../vendor/hooks.js";

/**
 * @typedef {object} Layer
 * @property {import("../lib/types.js").Shapes} shapes
 * @property {string} [colour] One colour for all its shapes, in place of each class's own.
 * @property {boolean} [outline] Rings and dashes, so that a layer beneath stays visible.
 *
 * @typedef {object} PictureProps
 * @property {import("../lib/types.js").Project} project
 * @property {{id: number, name?: string, width: number, height: number, region?: number[] | null}} image
 * @property {Layer[]} [layers]
 * @property {number[][]} [spots] Places [x, y] to draw attention to.
 * @property {boolean} [large] The preview in place of the thumbnail.
 * @property {boolean} [zone] Show only the image's region, if it has one.
 * @property {string} [href] A picture of exactly the part that is shown, in place of the thumbnail.
 * @property {number[]} [view] With `large` or `href`, the part to show: left, top, right, bottom.
 */

/** @param {PictureProps} props */
export function Picture({ project, image, layers = [], spots = [], large, zone, view, href: given }) {
  const [missing, setMissing] = useState("");
  const whole = [0, 0, image.width, image.height];
  const region = zone ? image.region : null;
  const shown = view ?? region ?? whole;
  const file = large ? "preview/" : region ? "thumbnail/?zone=1" : "thumbnail/";
  const href = given ?? `/api/samples/${image.id}/${file}`;
  const dot = large ? 6 : 3;
  const ring = Math.max(0.75 * (shown[2] - shown[0]), shown[3] - shown[1]) / 95;
  return html`<div class="picture ${large ? "large" : ""}">
    <svg
      viewBox=${Object.values(rectangle(shown)).join(" ")}
      role="img"
      aria-label=${image.name ?? t("Image")}
    >
      <image
        href=${href}
        ...${rectangle(large ? whole : shown)}
        preserveAspectRatio="none"
        onError=${() => setMissing(href)}
      />
      ${layers.map((layer) => drawn(project, layer, dot, ring))}
      <path class="spots" d=${spots.map(trace).join("")} stroke-width=${dot * 4.5} />
    </svg>
    ${missing === href && html`<span class="muted small">${t("The image cannot be shown.")}</span>`}
  </div>`;
}

/**
 * One path for each class, on a dark edge that keeps it visible on white. Strokes keep their width on screen,
 * so a dot is a stroke of no length.
 * @param {import("../lib/types.js").Project} project
 * @param {Layer} layer
 * @param {number} dot Its diameter on screen.
 * @param {number} ring Its radius in the image.
 */
function drawn(project, { shapes, colour, outline }, dot, ring) {
  const isBox = project.geometry === "box";
  const width = isBox ? 2 : outline ? 1.5 : dot;
  const circle = (/** @type {number[]} */ [x, y]) => `M${x} ${y - ring}a${ring} ${ring} 0 1 0 0.01 0Z`;
  const reach = 1.25 * ring;
  const diamond = (/** @type {number[]} */ [x, y]) =>
    `M${x - reach} ${y}L${x} ${y - reach}L${x + reach} ${y}L${x} ${y + reach}Z`;
  return Object.entries(shapes).map(([key, rows]) => {
    // As in the editor, so that one colour can show both polarities.
    const symbol = key === "cathode" ? diamond : circle;
    const path = rows.map(outline && !isBox ? symbol : trace).join("");
    const style = isBox ? `boxes ${outline ? "dashed" : ""}` : outline ? "rings" : "dots";
    return html`<path
        class="edge ${isBox && outline ? "dashed" : ""}"
        d=${path}
        stroke-width=${width + 1.5}
      />
      <path class=${style} d=${path} stroke=${colour ?? classColour(project, key)} stroke-width=${width} />`;
  });
}

/** @param {number[]} row */
const trace = ([x, y, right, bottom]) =>
  right === undefined ? `M${x} ${y}h0` : `M${x} ${y}H${right}V${bottom}H${x}Z`;

/** @param {number[]} corners */
const rectangle = ([x, y, right, bottom]) => ({ x, y, width: right - x, height: bottom - y });
