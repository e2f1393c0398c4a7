/** The products of a line, each with its own counts, limits and scale. */

import { api, ApiError } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { Dialog } from "../../ui/dialog.js";
import { EditForm } from "../../ui/edit-form.js";
import { Field } from "../../ui/forms.js";
import { Card, Loaded } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";
import { LimitFields, limitsInWords } from "./limit-fields.js";

/**
 * @typedef {import("../../lib/types.js").Schemas["Product"]} Product
 * @typedef {import("../../ui/edit-form.js").Values} Values
 */

const NEW = { name: "", name_contains: "", limits: { min_overhang: 0, overhang_unit: "px", max_defects: 0 } };

/** @type {(product: Values) => Values} */
const asFields = ({ limits, ...names }) => ({ ...names, ...limits });

/** @type {(fields: Values) => Values} */
const asProduct = ({ name, name_contains, ...limits }) => ({ name, name_contains, limits });

/** @param {{project: import("../../lib/types.js").Project}} props */
export function Products({ project }) {
  const path = `projects/${project.slug}/products/`;
  const products = useResource(path);
  const [editing, setEditing] = useState(/** @type {Values | null} */ (null));
  const [removing, setRemoving] = useState(/** @type {Product | null} */ (null));

  /** @type {(changes: Values, was: Values) => Promise<void>} */
  async function save(changes, was) {
    try {
      if (editing?.id)
        await api.patch(`${path}${editing.id}/`, { ...asProduct(changes), was: asProduct(was) });
      else await api.post(path, asProduct(changes));
    } catch (error) {
      if (error instanceof ApiError && error.body.current) error.body.current = asFields(error.body.current);
      throw error;
    }
    products.reload();
    setEditing(null);
  }
  /** @param {Product} product */
  const row = (product) => [
    product.name,
    product.name_contains,
    limitsInWords(
      project.geometry === "point" ? { ...product.limits } : { max_defects: product.limits?.max_defects },
    ),
    html`<div class="row end">
      <button onClick=${() => setEditing(product)}>${t("Edit")}</button>
      <button onClick=${() => setRemoving(product)}>${t("Remove")}</button>
    </div>`,
  ];
  return html`<${Card}
    title=${t("Products")}
    lead=${t("A frame of no product is judged by the limits on the Inspect page.")}
    actions=${html`<button onClick=${() => setEditing(NEW)}>${t("Add a product")}</button>`}
  >
    <${Loaded} resource=${products}>
      ${(/** @type {Product[]} */ all) =>
        all.length > 0 &&
        html`<${FigureTable}
          head=${[t("Product"), t("File name contains"), t("Limits"), t("Actions")]}
          rows=${all.map(row)}
        />`}
    <//>
    ${editing &&
    html`<${Dialog} title=${editing.name || t("Add a product")} onClose=${() => setEditing(null)} wide>
      <${EditForm}
        saved=${asFields(editing)}
        onSave=${save}
        submit=${t("Save")}
        onCancel=${() => setEditing(null)}
      >
        <div class="limit-fields">
          <${Field} name="name" label=${t("Name")} maxlength="100" required />
          <${Field}
            name="name_contains"
            label=${t("File name contains")}
            hint=${t("Empty: only when a request names the product.")}
            maxlength="100"
          />
        </div>
        <${LimitFields} project=${project} />
      <//>
    <//>`}
    ${removing &&
    html`<${Confirm}
      title=${t("Remove {name}?", { name: removing.name })}
      confirm=${t("Remove")}
      danger
      onConfirm=${() => api.delete(`${path}${removing.id}/`).then(products.reload)}
      onClose=${() => setRemoving(null)}
    >
      ${t("Its frames will be judged by the project's own limits. Its recorded inspections stay.")}
    <//>`}
  <//>`;
}
