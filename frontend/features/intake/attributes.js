import { api, ApiError } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Field, Form } from "../../ui/forms.js";
import { Card, Loaded } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Schemas["OwnAttribute"]} Entry */

/** @param {{slug: string, onSaved: () => void}} props */
export function OwnAttributes({ slug, onSaved }) {
  const path = `projects/${slug}/attributes/`;
  const saved = useResource(path);
  const [edited, edit] = useState(/** @type {Entry[] | null} */ (null));
  /** @type {Entry[]} */
  const entries = edited ?? saved.data?.attributes ?? [];

  async function save() {
    try {
      await api.put(path, { attributes: entries, was: saved.data.attributes });
    } catch (error) {
      if (error instanceof ApiError && error.code === "stale") edit(null);
      throw error;
    } finally {
      saved.reload();
    }
    edit(null);
    toast(t("Saved"), "good");
    onSaved();
  }

  /** @type {(entry: Entry, index: number) => unknown} */
  function row(entry, index) {
    /** @param {"name" | "group"} field */
    const set = (field) => (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
      edit(entries.with(index, { ...entry, [field]: event.currentTarget.value }));
    return html`<div class="row bottom">
      <${Field} label=${t("Name")} value=${entry.name} onInput=${set("name")} maxlength="40" required />
      <${Field}
        label=${t("Group, if only one of it can hold")}
        value=${entry.group}
        onInput=${set("group")}
        maxlength="40"
        disabled=${Boolean(entry.key)}
      />
      <button type="button" class="quiet danger" onClick=${() => edit(entries.toSpliced(index, 1))}>
        ${t("Remove")}
      </button>
    </div>`;
  }

  return html`<${Card}
    title=${t("This project's own attributes")}
    lead=${t(
      "Annotators set attributes in the editor, as part of the label. Labels keep one that is removed.",
    )}
    actions=${html`<button
      disabled=${!saved.data}
      onClick=${() => edit([...entries, { name: "", group: "" }])}
    >
      ${t("Add an attribute")}
    </button>`}
  >
    <${Loaded} resource=${saved}>
      ${() =>
        (edited || entries.length > 0) &&
        html`<${Form} onSubmit=${save} submit=${t("Save attributes")}>${entries.map(row)}<//>`}
    <//>
  <//>`;
}
