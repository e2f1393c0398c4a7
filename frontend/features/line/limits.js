/** A project's inspection limits, and the rules that it can switch off. */

import { api, ApiError } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { EditForm } from "../../ui/edit-form.js";
import { Check } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { LimitFields } from "./limit-fields.js";

/** @typedef {import("../../ui/edit-form.js").Values} Values */

const RULES = {
  missing_anode: t("No anode is missing"),
  missing_cathode: t("No cathode is missing"),
  outer_cathode: t("The outermost plates are anodes"),
  doubled_plate: t("No plate is doubled"),
  stray_mark: t("No plate ends far from the others"),
  rows_shifted: t("The plates lead to the tips that they are paired with"),
  wound_cell: t("A wound cell that breaks a cathode rule is rechecked, not rejected"),
  short_overhang: t("No overhang is below the shortest"),
};

/** @param {{project: import("../../lib/types.js").Project, learning: import("../learning/types.js").Learning, onSaved: () => void}} props */
export function LimitSettings({ project, learning, onSaved }) {
  const { limits } = learning.settings;

  /** @type {(ignored: string[]) => Values} A rule's box is ticked while the rule applies. */
  const ticks = (ignored) =>
    Object.fromEntries(Object.keys(RULES).map((rule) => [rule, !ignored.includes(rule)]));
  /** @type {(limits: Values) => Values} */
  const asFields = ({ ignored_rules, ...rest }) => ({ ...rest, ...(ignored_rules && ticks(ignored_rules)) });

  /** @param {Values} fields */
  function asLimits(fields) {
    const own = Object.fromEntries(Object.entries(fields).filter(([name]) => !(name in RULES)));
    if (!Object.keys(fields).some((name) => name in RULES)) return own;
    const ticked = { ...ticks(limits.ignored_rules ?? []), ...fields };
    return { ...own, ignored_rules: Object.keys(RULES).filter((rule) => !ticked[rule]) };
  }

  /** @type {(changes: Values, was: Values) => Promise<void>} */
  async function save(changes, was) {
    try {
      await api.patch(`projects/${project.slug}/learning/`, {
        limits: asLimits(changes),
        was: { limits: asLimits(was) },
      });
    } catch (error) {
      if (error instanceof ApiError && error.body.current)
        error.body.current = asFields(error.body.current.limits);
      throw error;
    } finally {
      onSaved();
    }
    toast(t("Saved"), "good");
  }

  return html`<${Card}
    title=${t("Limits")}
    lead=${t("An image outside them is NG, unless it is of a product that has its own.")}
  >
    <${EditForm} saved=${asFields(limits)} onSave=${save} submit=${t("Save")}>
      <${LimitFields} project=${project} />
      ${project.geometry === "point" &&
      html`<p class="muted small">
          ${t(
            "These rules also give the editor's warnings and find suspect gold. For wound cells, switch off the rules on missing cathodes and outermost plates.",
          )}
        </p>
        <div class="tiles">
          ${Object.entries(RULES).map(([rule, label]) => html`<${Check} label=${label} name=${rule} />`)}
        </div>`}
    <//>
  <//>`;
}
