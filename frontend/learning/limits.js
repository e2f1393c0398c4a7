/** A project's inspection limits, and the rules that it can switch off. */

import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Check, Field, Form, Select } from "../ui/forms.js";
import { Card } from "../ui/layout.js";
import { toast } from "../ui/toast.js";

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

/** @param {{base: string, learning: import("./types.js").Learning, onSaved: () => void}} props */
export function LimitSettings({ base, learning, onSaved }) {
  const { limits } = learning.settings;
  const applies = (/** @type {string} */ name) => learning.network.limits.includes(name);

  /** @param {Record<string, any>} values */
  async function save(values) {
    const ignored_rules = Object.keys(RULES).filter((rule) => values[rule] === false);
    const changed = Object.entries({ ...values, ignored_rules }).filter(
      ([name, value]) => applies(name) && String(value) !== String(limits[name]),
    );
    await api.patch(`${base}/learning/`, { limits: Object.fromEntries(changed) });
    toast("Saved", "good");
    onSaved();
  }

  return html`<${Card}
    title="Limits"
    lead="An image outside them is NG, here, in the API and in platemark predict."
  >
    <${Form} key=${JSON.stringify(limits)} onSubmit=${save} submit="Save">
      <div class="limit-fields">
        ${Object.entries(LIMITS).map(
          ([name, field]) =>
            applies(name) &&
            html`<${Field} name=${name} type="number" defaultValue=${limits[name]} ...${field} />`,
        )}
        ${applies("overhang_unit") &&
        html`<${Field} label="Unit of these two">
          <${Select}
            name="overhang_unit"
            options=${{ px: "Pixels", mm: "Millimetres" }}
            initial=${limits.overhang_unit}
          />
        <//>`}
      </div>
      ${applies("ignored_rules") &&
      html`<p class="muted small">
          These rules also give the editor's warnings and find suspect gold. For wound cells, switch off the
          rules on missing cathodes and outermost plates.
        </p>
        <div class="tiles">
          ${Object.entries(RULES).map(
            ([rule, label]) =>
              html`<${Check}
                label=${label}
                name=${rule}
                defaultChecked=${!limits.ignored_rules.includes(rule)}
              />`,
          )}
        </div>`}
    <//>
  <//>`;
}
