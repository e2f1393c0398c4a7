import { ApiError } from "../../lib/api.js";
import { listed } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Form } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {{key?: string, name: string, retired?: boolean}} Entry */

/** @param {Entry[]} classes */
const offered = (classes) => classes.filter((entry) => !entry.retired);

/** @param {{project: import("../../lib/types.js").Project, save: import("./pages/settings.js").Save}} props */
export function ClassesCard({ project, save }) {
  // Until someone edits the list, it follows the project.
  const [edit, setEdit] = useState(/** @type {{classes: Entry[], was: object[]} | null} */ (null));
  const [newer, setNewer] = useState("");
  /** @type {Entry[]} */
  const classes = edit?.classes ?? offered(project.classes);
  const was = edit?.was ?? project.classes;
  /** @param {Entry[]} classes */
  const setClasses = (classes) => setEdit({ classes, was });

  async function submit() {
    setNewer("");
    try {
      await save({ classes }, { classes: was });
      setEdit(null);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale")) throw error;
      const current = error.body.current.classes;
      setEdit({ classes, was: current });
      setNewer(listed(offered(current).map(({ name }) => name)));
    }
  }
  const rows = classes.map((entry, index) => {
    /** @param {InputEvent & {currentTarget: HTMLInputElement}} event */
    const rename = (event) => setClasses(classes.with(index, { ...entry, name: event.currentTarget.value }));
    return html`<div class="row">
      <input
        aria-label=${t("Class {number}", { number: index + 1 })}
        value=${entry.name}
        onInput=${rename}
        required
      />
      <button type="button" class="quiet danger" onClick=${() => setClasses(classes.toSpliced(index, 1))}>
        ${t("Remove")}
      </button>
    </div>`;
  });
  const add = html`<button onClick=${() => setClasses([...classes, { name: "" }])}>
    ${t("Add a class")}
  </button>`;
  return html`<${Card}
    title=${t("Classes")}
    lead=${t("A removed class is no longer offered. Its boxes are kept.")}
    actions=${add}
  >
    <${Form} onSubmit=${submit} submit=${t("Save classes")}
      ><div class="columns">${rows}</div>
      ${newer &&
      html`<p class="notice warn prose" role="alert">
        ${t(
          "Nothing was saved, because someone else changed the classes meanwhile. Save again to replace their list: {names}",
          { names: newer },
        )}
      </p>`}<//
    >
  <//>`;
}
