/** A form for something that others may be changing too. */

import { ApiError } from "../lib/api.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { controlOf, Form, labelOf, valuesOf } from "./forms.js";
import { toast } from "./toast.js";

/** @typedef {Record<string, any>} Values */

/** @type {(one: unknown, other: unknown) => boolean} */
const isSame = (one, other) => asTyped(one) === asTyped(other);

/** @param {unknown} value */
const asTyped = (value) => String(value ?? "").replace(/\r\n?/g, "\n");

/**
 * Put values into a form's named controls.
 * @param {HTMLFormElement} form
 * @param {Values} values
 */
export function fillForm(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = controlOf(form, name);
    if (control?.type === "checkbox") control.checked = Boolean(value);
    else if (control && !isSame(control.value, value)) control.value = value ?? "";
  }
  form.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * Fills its named controls from `saved`, and follows newer values in those that have not been edited.
 * `onSave` gets only the fields that changed, and what they were. If it is refused as `stale`, the refusal's
 * `current` values are shown beside what was typed, and saving again replaces them.
 * @param {{saved: Values, onSave: (changes: Values, was: Values) => unknown, submit: string, onCancel?: () => void, children: import("../lib/html.js").Children}} props
 */
export function EditForm({ saved, onSave, children, ...rest }) {
  const formRef = useRef(/** @type {HTMLFormElement | null} */ (null));
  // What each field held when the person began to edit it.
  const seen = useRef(/** @type {Values} */ ({})).current;
  const [newer, setNewer] = useState(/** @type {Values} */ ({}));

  useLayoutEffect(() => {
    const form = /** @type {HTMLFormElement} */ (formRef.current);
    const typed = valuesOf(form);
    const untouched = Object.entries(saved).filter(
      ([name, value]) => !(name in seen) || isSame(typed[name], seen[name]) || isSame(typed[name], value),
    );
    Object.assign(seen, Object.fromEntries(untouched));
    fillForm(form, Object.fromEntries(untouched));
  }, [JSON.stringify(saved)]);

  /** @param {Values} typed */
  async function save(typed) {
    const changed = Object.keys(typed).filter((name) => !isSame(typed[name], seen[name]));
    /** @param {Values} values */
    const changedOf = (values) => Object.fromEntries(changed.map((name) => [name, values[name]]));
    setNewer({});
    if (!changed.length) return toast(t("Nothing has changed."));
    try {
      await onSave(changedOf(typed), changedOf(seen));
      Object.assign(seen, changedOf(typed));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale" && error.body.current)) throw error;
      Object.assign(seen, error.body.current);
      setNewer(error.body.current);
    }
  }

  return html`<${Form} ...${rest} formRef=${formRef} onSubmit=${save}>
    ${children}
    ${formRef.current &&
    Object.keys(newer).length > 0 &&
    html`<${NewerValues} form=${formRef.current} values=${newer} />`}
  <//>`;
}

/** @param {{form: HTMLFormElement, values: Values}} props */
function NewerValues({ form, values }) {
  /** @param {unknown} value */
  const shown = (value) =>
    typeof value === "boolean" ? (value ? t("On") : t("Off")) : asTyped(value) || "–";
  return html`<div class="notice warn stack" role="alert">
    <p>
      ${t(
        "Nothing was saved, because someone else changed this meanwhile. Save again to replace their values:",
      )}
    </p>
    ${Object.entries(values).map(
      ([name, value]) =>
        html`<p class="prose"><strong>${labelOf(form, name) ?? name}</strong>: ${shown(value)}</p>`,
    )}
  </div>`;
}
