/** The held-out images on which a model is furthest from gold. */

import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Card } from "../../ui/layout.js";
import { Picture } from "../../ui/picture.js";

/** @typedef {import("./types.js").WorstImage} WorstImage */

/** @param {{breakdown: import("./types.js").Model["breakdown"], project: import("../../lib/types.js").Project}} props */
export function WorstImages({ breakdown: { worst, split }, project }) {
  if (!worst?.length) return null;
  /** @param {WorstImage} image */
  const tile = (image) =>
    html`<a class="worst" key=${image.sample} href="/p/${project.slug}/images/${image.sample}">
      <${Picture}
        project=${project}
        image=${{ ...image, id: image.sample }}
        layers=${[{ shapes: image.truth, colour: "#7ee08a", outline: true }, { shapes: image.predicted }]}
        spots=${image.places}
        view=${around(image)}
        large
      />
      <span class="truncate">${image.name}</span>
      <span class="muted small"
        >${tn(
          "{count} fault, uncertainty {uncertainty}",
          "{count} faults, uncertainty {uncertainty}",
          image.faults,
          { uncertainty: number(image.uncertainty, 2) },
        )}</span
      >
    </a>`;
  return html`<${Card}
    title=${split === "test" ? t("Worst test images") : t("Worst validation images")}
    lead=${t("Gold is outlined in green. Red shows where the model's marks differ.")}
  >
    <div class="worst-images">${worst.map(tile)}</div>
  <//>`;
}

/**
 * A square that holds every mark, cut to the image.
 * @param {WorstImage} image
 */
function around({ truth, predicted, width, height }) {
  const values = [truth, predicted].flatMap(Object.values).flat(2);
  const spans = [0, 1].map((axis) => {
    const own = values.filter((_, index) => index % 2 === axis);
    return [Math.min(...own), Math.max(...own)];
  });
  const reach = Math.max(...spans.map(([low, high]) => high - low), 64) * 0.56;
  const [x, y] = spans.map(([low, high]) => (low + high) / 2);
  return [
    Math.max(x - reach, 0),
    Math.max(y - reach, 0),
    Math.min(x + reach, width),
    Math.min(y + reach, height),
  ];
}
