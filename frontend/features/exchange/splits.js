import { api, ApiError } from "../../lib/api.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tc, tn } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { EditForm } from "../../ui/edit-form.js";
import { Field } from "../../ui/forms.js";
import { Card, ErrorNotice, Figure } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";
import { LONG_WRITE } from "../intake/patterns.js";

/** @typedef {import("../../lib/types.js").Schemas} Schemas */
/** @typedef {import("../../ui/edit-form.js").Values} Values */

export const SPLITS = { train: tc("split", "Train"), validation: t("Validation"), test: t("Test") };

/** @type {(values: Values, factor: number) => Values} */
const scaled = (values, factor) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, Number((value * factor).toPrecision(12))]),
  );

/** @param {{gold: Record<string, number>}} props */
const Sizes = ({ gold }) =>
  html`<div class="even">
    ${Object.entries(SPLITS).map(
      ([split, name]) => html`<${Figure} label=${name} value=${number(gold[split])} />`,
    )}
  </div>`;

/** @param {{moving: number}} props */
export const Moving = ({ moving }) =>
  moving > 0 &&
  html`<p class="notice warn">
    ${tn(
      "{count} held-out image has a view of its cell, or a copy, in another split. The next training run or release moves it there.",
      "{count} held-out images have a view of their cell, or a copy, in another split. The next training run or release moves them there.",
      moving,
    )}
  </p>`;

/** @param {{slug: string, splits: Schemas["Splits"], onSaved: () => void}} props */
export function Splits({ slug, splits: { gold, moving, ...shares }, onSaved }) {
  const path = `projects/${slug}/splits/`;
  const [draw, setDraw] = useState(/** @type {Schemas["Redraw"] | null} */ (null));
  const preview = useAction(async () =>
    setDraw(await api.post(`${path}redraw/`, { dry_run: true }, LONG_WRITE)),
  );

  /** @type {(changes: Values, was: Values) => Promise<void>} */
  async function save(changes, was) {
    try {
      await api.put(path, { ...scaled(changes, 0.01), was: scaled(was, 0.01) });
    } catch (error) {
      if (error instanceof ApiError && error.body.current)
        error.body.current = scaled(error.body.current, 100);
      throw error;
    }
    toast(t("Saved. The shares apply to images that have no split yet."), "good");
    onSaved();
  }
  /**
   * @param {"test" | "validation"} name
   * @param {string} label
   * @param {number} min
   */
  const field = (name, label, min) =>
    html`<${Field} ...${{ name, label, min }} type="number" max="90" step="any" required />`;
  const hasSplits = gold.train + gold.validation + gold.test > 0;
  return html`<${Card}
    title=${t("Splits")}
    lead=${t("An image keeps its split. Views of one cell, and copies, share one.")}
    actions=${hasSplits &&
    html`<button class="quiet" disabled=${preview.busy} onClick=${preview.run}>${t("Draw afresh…")}</button>`}
  >
    <${ErrorNotice} error=${preview.error} />
    <${Sizes} gold=${gold} />
    ${gold.unassigned > 0 &&
    html`<p class="muted">
      ${tn(
        "{count} gold image will be placed by the next training run or release.",
        "{count} gold images will be placed by the next training run or release.",
        gold.unassigned,
      )}
    </p>`}
    <${Moving} moving=${moving} />
    <${EditForm} saved=${scaled(shares, 100)} onSave=${save} submit=${t("Save shares")}>
      <div class="row">
        ${field("test", t("Test, % of all"), 0)} ${field("validation", t("Validation, % of the rest"), 1)}
      </div>
    <//>
    ${draw &&
    html`<${Redraw}
      draw=${draw}
      onConfirm=${() => api.post(`${path}redraw/`, { seed: draw.seed }, LONG_WRITE).then(onSaved)}
      onClose=${() => setDraw(null)}
    />`}
  <//>`;
}

/** @param {{draw: Schemas["Redraw"], onConfirm: () => unknown, onClose: () => void}} props */
const Redraw = ({ draw: { gold, moved, exposures }, ...handlers }) =>
  html`<${Confirm} title=${t("Draw the splits afresh?")} confirm=${t("Draw afresh")} danger ...${handlers}>
    <${Sizes} gold=${gold} />
    <p>
      ${tn(
        "{count} gold image changes its split. Releases keep the splits that they froze.",
        "{count} gold images change their split. Releases keep the splits that they froze.",
        moved,
      )}
    </p>
    ${exposures.length > 0 &&
    html`<p class="notice warn">
        ${t(
          "These models have trained on images that would now be held out. Those images cannot test them, or any model that continues from them.",
        )}
      </p>
      <${FigureTable}
        head=${[t("Model"), t("Validation images seen"), t("Test images seen")]}
        rows=${exposures.map(({ model, validation, test }) => [model, number(validation), number(test)])}
      />`}
  <//>`;
