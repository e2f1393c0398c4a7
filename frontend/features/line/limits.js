/** A project's inspection limits, and the rules that it can switch off. */

import { api, ApiError } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { EditForm } from "../../ui/edit-form.js";
import { Check, Field, Select } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";

/** @typedef {import("../../ui/edit-form.js").Values} Values */

const LIMITS = {
  mm_per_pixel: { label: "Millimetres per pixel", hint: "Empty: pixels only.", step: "any" },
  anodes: { label: "Anodes in a stack", hint: "Empty: any number.", min: 2 },
  min_overhang: { label: "Shortest overhang", step: "any", required: true },
  max_overhang: { label: "Longest overhang", hint: "Empty: no limit.", step: "any" },
  max_defects: { label: "Defects allowed", min: 0, required: true },
};

const RULES = {
  missing_anode: "No anode is missing",
  missing_cathode: "No cathode is missing",
  outer_cathode: "The outermost plates are anodes",
  doubled_plate: "No plate is doubled",
  stray_mark: "No plate ends far from the others",
  rows_shifted: "The plates lead to the tips that they are paired with",
  short_overhang: "No overhang is below the shortest",
};

/** @param {{base: string, learning: import("../learning/types.js").Learning, onSaved: () => void}} props */
export function LimitSettings({ base, learning, onSaved }) {
  const { limits } = learning.settings;
  const applies = (/** @type {string} */ name) => learning.network.limits.includes(name);

  /** @type {(ignored: string[]) => Values} A rule's box is ticked while the rule applies. */
  const ticks = (ignored) =>
    Object.fromEntries(Object.keys(RULES).map((rule) => [rule, !ignored.includes(rule)]));
  /** @type {(limits: Values) => Values} */
  const asFields = ({ ignored_rules, ...rest }) => ({ ...rest, ...(ignored_rules && ticks(ignored_rules)) });

  /** @param {Values} fields */
  function asLimits(fields) {
    const own = Object.fromEntries(Object.entries(fields).filter(([name]) => !(name in RULES)));
    if (!Object.keys(fields).some((name) => name in RULES)) return own;
    const ticked = { ...ticks(limits.ignored_rules), ...fields };
    return { ...own, ignored_rules: Object.keys(RULES).filter((rule) => !ticked[rule]) };
  }

  /** @type {(changes: Values, was: Values) => Promise<void>} */
  async function save(changes, was) {
    try {
      await api.patch(`${base}/learning/`, { limits: asLimits(changes), was: { limits: asLimits(was) } });
    } catch (error) {
      if (error instanceof ApiError && error.body.current)
        error.body.current = asFields(error.body.current.limits);
      throw error;
    } finally {
      onSaved();
    }
    toast("Saved", "good");
  }

  return html`<${Card}
    title="Limits"
    lead="An image outside them is NG, here, in the API and in platemark predict."
  >
    <${EditForm} saved=${asFields(limits)} onSave=${save} submit="Save">
      <div class="limit-fields">
        ${Object.entries(LIMITS).map(
          ([name, field]) => applies(name) && html`<${Field} name=${name} type="number" ...${field} />`,
        )}
        ${applies("overhang_unit") &&
        html`<${Field} label="Unit of these two">
          <${Select} name="overhang_unit" options=${{ px: "Pixels", mm: "Millimetres" }} />
        <//>`}
      </div>
      ${applies("ignored_rules") &&
      html`<p class="muted small">
          These rules also give the editor's warnings and find suspect gold. For wound cells, switch off the
          rules on missing cathodes and outermost plates.
        </p>
        <div class="tiles">
          ${Object.entries(RULES).map(([rule, label]) => html`<${Check} label=${label} name=${rule} />`)}
        </div>`}
    <//>
  <//>`;
}
