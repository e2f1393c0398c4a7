/** The limits that a project and each of its products have. */

import { listed } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { fillForm } from "../../ui/edit-form.js";
import { Field, Select } from "../../ui/forms.js";
import { useState } from "../../vendor/hooks.js";
import { GaugeDialog } from "./gauge.js";

/** @param {{project: import("../../lib/types.js").Project}} props */
export function LimitFields({ project }) {
  const [form, setForm] = useState(/** @type {HTMLFormElement | null} */ (null));
  if (project.geometry === "box") {
    return html`<div class="limit-fields">
      <${Field} name="max_defects" type="number" label=${t("Defects allowed")} min="0" required />
    </div>`;
  }
  const length = { type: "number", step: "any" };
  /** @param {{currentTarget: HTMLButtonElement}} event */
  const measure = (event) => setForm(event.currentTarget.form);
  return html`<div class="limit-fields">
      <${Field}
        name="anodes"
        type="number"
        min="2"
        label=${t("Anodes in a stack")}
        hint=${t("Empty: any number.")}
      />
      <${Field} name="min_overhang" ...${length} label=${t("Shortest overhang")} required />
      <${Field}
        name="max_overhang"
        ...${length}
        label=${t("Longest overhang")}
        hint=${t("Empty: no limit.")}
      />
      <${Field} label=${t("Unit of these two")}>
        <${Select} name="overhang_unit" options=${{ px: t("Pixels"), mm: t("Millimetres") }} />
      <//>
      <div>
        <${Field} name="mm_per_pixel" ...${length} label=${t("Millimetres per pixel")} />
        <button type="button" class="quiet" onClick=${measure}>${t("Take it from an image…")}</button>
      </div>
    </div>
    ${form &&
    html`<${GaugeDialog}
      project=${project}
      onScale=${(/** @type {number} */ mm_per_pixel) => fillForm(form, { mm_per_pixel })}
      onClose=${() => setForm(null)}
    />`}`;
}

/** @param {Record<string, any>} limits Those that apply to the project's kind. */
export function limitsInWords({
  anodes,
  min_overhang: least,
  max_overhang: most,
  overhang_unit: unit,
  ...rest
}) {
  const parts = [
    anodes && tn("{count} anode in a stack", "{count} anodes in a stack", anodes),
    unit && most === null && t("overhang from {least} {unit}", { least, unit }),
    unit && most !== null && t("overhang from {least} to {most} {unit}", { least, most, unit }),
    rest.mm_per_pixel && t("{scale} mm per pixel", { scale: rest.mm_per_pixel }),
    !unit && tn("{count} defect allowed", "{count} defects allowed", rest.max_defects),
    rest.ignored_rules?.length &&
      tn("{count} rule switched off", "{count} rules switched off", rest.ignored_rules.length),
  ];
  return listed(parts.filter(Boolean));
}
