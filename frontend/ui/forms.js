import { ApiError } from "../lib/api.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useAction } from "../lib/resource.js";
import { useRef } from "../vendor/hooks.js";
import { useKeyboardOwner } from "./keyboard.js";
import { ErrorNotice } from "./layout.js";

/** @typedef {import("../lib/html.js").Children} Children */

/**
 * A form's named controls: checkboxes as booleans, numbers as numbers (null when empty), the rest as text.
 * @param {HTMLFormElement} form
 */
export function valuesOf(form) {
  /** @type {Record<string, any>} */
  const values = Object.fromEntries(new FormData(form));
  for (const input of form.querySelectorAll("input")) {
    if (!input.name) continue;
    if (input.type === "checkbox") values[input.name] = input.checked;
    if (input.type === "number") values[input.name] = input.value === "" ? null : input.valueAsNumber;
  }
  return values;
}

/**
 * The words beside a named control, if it has any.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function labelOf(form, name) {
  const label = controlOf(form, name)?.labels?.[0];
  return (label?.querySelector("span") ?? label)?.textContent;
}

/** @type {(form: HTMLFormElement, name: string) => HTMLInputElement | null} */
export const controlOf = (form, name) => form.querySelector(`[name="${CSS.escape(name)}"]`);

/**
 * The server names refused fields by their keys, which the person never sees.
 * @param {ApiError} error
 * @param {HTMLFormElement} form
 */
function withLabels(error, form) {
  /** @type {(fields: object) => [string, string[]][]} */
  const leaves = (fields) =>
    Object.entries(fields).flatMap(([name, inner]) =>
      Array.isArray(inner) ? [[name, inner]] : typeof inner === "object" ? leaves(inner) : [],
    );
  const refused = leaves(error.body.fields ?? {}).map(([name, causes]) => ({
    field: labelOf(form, name),
    cause: causes.join(" "),
  }));
  if (refused.length && refused.every(({ field }) => field)) {
    error.message = refused.map((parts) => t("{field}: {cause}", parts)).join(" ");
  }
  return error;
}

/**
 * A form with a submit button, which shows the error that `onSubmit` throws.
 * @param {object} props
 * @param {(values: any, form: HTMLFormElement) => unknown} props.onSubmit
 * @param {string} props.submit
 * @param {() => void} [props.onCancel]
 * @param {boolean} [props.modal] It gets every key for as long as it is rendered, and Escape cancels it.
 * @param {{current: HTMLFormElement | null}} [props.formRef]
 * @param {Children} props.children
 */
export function Form({ onSubmit, submit, onCancel, modal = false, formRef, children }) {
  const ownRef = useRef(/** @type {HTMLFormElement | null} */ (null));
  const ref = formRef ?? ownRef;
  useKeyboardOwner(ref, modal, onCancel);
  const action = useAction(async (/** @type {object} */ values, /** @type {HTMLFormElement} */ form) => {
    try {
      await onSubmit(values, form);
    } catch (error) {
      throw error instanceof ApiError ? withLabels(error, form) : error;
    }
  });
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function handle(event) {
    event.preventDefault();
    if (!action.busy) action.run(valuesOf(event.currentTarget), event.currentTarget);
  }
  return html`<form class="stack" ref=${ref} aria-busy=${action.busy} onSubmit=${handle}>
    ${children}
    <${ErrorNotice} error=${action.error} />
    <div class="row">
      <button class="primary" disabled=${action.busy}>${submit}</button>
      ${onCancel && html`<button type="button" onClick=${onCancel}>${t("Cancel")}</button>`}
    </div>
  </form>`;
}

/**
 * A labelled control: the child if there is one, or else an input that takes the other props.
 * @param {{label: string, hint?: string, children?: Children} & Record<string, unknown>} props
 */
export const Field = ({ label, hint, children, ...input }) =>
  html`<label class="field">
    <span>${label}</span>${children ?? html`<input ...${input} />`}${hint && html`<small>${hint}</small>`}
  </label>`;

/** @param {{label: string} & Record<string, unknown>} props */
export const Check = ({ label, ...input }) =>
  html`<label class="check"><input type="checkbox" ...${input} />${label}</label>`;

/**
 * `options` maps each value to its words. Give `value` to control it, or `initial` to leave it to a form.
 * @param {{options: Record<string, string>, initial?: string} & Record<string, unknown>} props
 */
export const Select = ({ options, initial, ...select }) =>
  html`<select ...${select}>
    ${Object.entries(options).map(
      ([value, text]) => html`<option value=${value} defaultSelected=${value === initial}>${text}</option>`,
    )}
  </select>`;

/**
 * Buttons of which one is pressed.
 * @param {{label: string, options: Record<string, string>, value: string, onChange: (value: string) => void}} props
 */
export const Choice = ({ label, options, value, onChange }) =>
  html`<div class="row choice" role="group" aria-label=${label}>
    ${Object.entries(options).map(
      ([key, text]) =>
        html`<button type="button" class="quiet" aria-pressed=${key === value} onClick=${() => onChange(key)}>
          ${text}
        </button>`,
    )}
  </div>`;
