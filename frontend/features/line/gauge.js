/** Taking the scale from an image: as a DICOM file states it, or from two clicks on a known length. */

import { upload } from "../../lib/api.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/forms.js";
import { ErrorNotice } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Schemas["Gauge"]} Gauge */

const DIGITS = 5;

/** @param {{project: import("../../lib/types.js").Project, onScale: (mmPerPixel: number) => void, onClose: () => void}} props */
export function GaugeDialog({ project, onScale, onClose }) {
  const [gauge, setGauge] = useState(/** @type {Gauge | null} */ (null));
  const [ends, setEnds] = useState(/** @type {number[][]} */ ([]));
  const [millimetres, setMillimetres] = useState("");
  const open = useAction(async (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget }) => {
    const [file] = currentTarget.files ?? [];
    if (!file) return;
    const form = new FormData();
    form.set("file", file);
    setGauge(await upload(`projects/${project.slug}/inspect/gauge/`, form));
    setEnds([]);
  });

  const pixels = ends.length === 2 ? Math.hypot(ends[0][0] - ends[1][0], ends[0][1] - ends[1][1]) : 0;
  const exact = ends.length ? pixels && Number(millimetres) / pixels : gauge?.mm_per_pixel;
  const scale = exact && exact > 0 ? Number(exact.toPrecision(DIGITS)) : null;
  function use() {
    onScale(Number(scale));
    onClose();
  }
  return html`<${Dialog} title=${t("Take the scale from an image")} onClose=${onClose} wide>
    <${Field}
      label=${t("A DICOM file, or an image of a gauge that stood where the cells stand")}
      type="file"
      onChange=${open.run}
    />
    <${ErrorNotice} error=${open.error} />
    ${gauge &&
    html`<p class="muted">
        ${gauge.mm_per_pixel
          ? t("The file states its scale. To measure it instead, click both ends of a known length.")
          : t("Click both ends of a known length.")}
      </p>
      <${Picture}
        gauge=${gauge}
        ends=${ends}
        onPick=${(/** @type {number[]} */ at) => setEnds([...ends.slice(-1), at])}
      />
      <${Field}
        label=${t("That length, in millimetres")}
        hint=${pixels ? t("{length} px", { length: number(pixels, 1) }) : ""}
        type="number"
        step="any"
        value=${millimetres}
        onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) =>
          setMillimetres(event.currentTarget.value)}
        onKeyDown=${(/** @type {KeyboardEvent} */ event) => event.key === "Enter" && event.preventDefault()}
      />`}
    <div class="row">
      <button type="button" class="primary" disabled=${!scale} onClick=${use}>
        ${scale ? t("Use {scale} mm per pixel", { scale }) : t("Use this scale")}
      </button>
      <button type="button" onClick=${onClose}>${t("Cancel")}</button>
    </div>
  <//>`;
}

/** @param {{gauge: Gauge, ends: number[][], onPick: (at: number[]) => void}} props */
function Picture({ gauge: { picture, width, height }, ends, onPick }) {
  const [isEnlarged, setEnlarged] = useState(false);
  /** @param {MouseEvent & {currentTarget: SVGSVGElement}} event */
  function pick({ clientX, clientY, currentTarget }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM()?.inverse());
    onPick([x, y]);
  }
  return html`<div class="gauge" tabindex="0" role="region" aria-label=${t("The image")}>
      <svg
        viewBox="0 0 ${width} ${height}"
        width=${isEnlarged ? 2 * width : "100%"}
        height=${isEnlarged ? 2 * height : "100%"}
        onClick=${pick}
      >
        <image href=${picture} width=${width} height=${height} preserveAspectRatio="none" />
        <polyline points=${ends.join(" ")} />
        ${ends.map(([x, y]) => html`<path d="M${x} ${y}h0" />`)}
      </svg>
    </div>
    <div class="row">
      <button type="button" aria-pressed=${isEnlarged} onClick=${() => setEnlarged(!isEnlarged)}>
        ${t("Enlarge")}
      </button>
    </div>`;
}
