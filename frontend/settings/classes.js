import { html } from "../lib/html.js";
import { Form } from "../ui/forms.js";
import { Card } from "../ui/layout.js";
import { useState } from "../vendor/hooks.js";

/** @param {{project: import("../lib/types.js").Project, save: (change: object) => Promise<void>}} props */
export function ClassesCard({ project, save }) {
  const [classes, setClasses] = useState(
    /** @type {{key?: string, name: string}[]} */ (project.classes.filter((entry) => !entry.retired)),
  );
  const rows = classes.map((entry, index) => {
    /** @param {InputEvent & {currentTarget: HTMLInputElement}} event */
    const rename = (event) => setClasses(classes.with(index, { ...entry, name: event.currentTarget.value }));
    return html`<div class="row">
      <input aria-label="Class ${index + 1}" value=${entry.name} onInput=${rename} required />
      <button type="button" class="quiet danger" onClick=${() => setClasses(classes.toSpliced(index, 1))}>
        Remove
      </button>
    </div>`;
  });
  const add = html`<button onClick=${() => setClasses([...classes, { name: "" }])}>Add a class</button>`;
  return html`<${Card}
    title="Classes"
    lead="A removed class is no longer offered. Its boxes are kept."
    actions=${add}
  >
    <${Form} onSubmit=${() => save({ classes })} submit="Save classes"><div class="columns">${rows}</div><//>
  <//>`;
}
