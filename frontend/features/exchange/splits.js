import { api } from "../../lib/api.js";
import { counted, number, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Field, Form } from "../../ui/forms.js";
import { Card, Figure } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";

export const SPLITS = ["train", "validation", "test"];

/** @param {{slug: string, splits: {test: number, validation: number, gold: Record<string, number>}, onSaved: () => void}} props */
export function Splits({ slug, splits: { gold, ...shares }, onSaved }) {
  /** @param {{test: number, validation: number}} percent */
  async function save({ test, validation }) {
    await api.put(`projects/${slug}/splits/`, { test: test / 100, validation: validation / 100 });
    toast("Saved. The shares apply to images that have no split yet.", "good");
    onSaved();
  }
  /**
   * @param {"test" | "validation"} name
   * @param {string} label
   * @param {number} min
   */
  const field = (name, label, min) =>
    html`<${Field}
      ...${{ name, label, min }}
      type="number"
      max="90"
      step="any"
      required
      defaultValue=${Number((shares[name] * 100).toFixed(2))}
    />`;
  return html`<${Card}
    title="Splits"
    lead="An image keeps its split. Views of one cell, and copies, share one."
  >
    <div class="even">
      ${SPLITS.map((split) => html`<${Figure} label=${words(split)} value=${number(gold[split])} />`)}
    </div>
    ${gold.unassigned > 0 &&
    html`<p class="muted">
      ${counted(gold.unassigned, "gold image")} will be placed by the next round or release.
    </p>`}
    <${Form} onSubmit=${save} submit="Save shares">
      <div class="row">
        ${field("test", "Test, % of all", 0)} ${field("validation", "Validation, % of the rest", 1)}
      </div>
    <//>
  <//>`;
}
