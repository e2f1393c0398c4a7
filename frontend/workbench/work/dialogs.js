import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { bindingsOf } from "./actions.js";
import { labelOf } from "./keyboard.js";

/** @typedef {import("./seat.js").Seat} Seat */

const VIEW_GESTURES = [
  [t("Zoom"), t("Wheel")],
  [t("Pan (or the middle button)"), t("Space+drag")],
  [t("Pan and zoom"), t("Two fingers")],
  [t("Window and level"), t("Right drag")],
];
const EDIT_GESTURES = [
  [t("Select by lasso"), t("Shift+drag")],
  [t("Select one more"), t("Shift+click")],
  [t("Delete"), t("Right click")],
];

/** @param {{commands: import("./actions.js").Commands, gestures?: string[][], onClose: () => void}} props */
export function KeySheet({ commands, gestures, onClose }) {
  const pointer = [...(gestures ? [...gestures, ...EDIT_GESTURES] : []), ...VIEW_GESTURES];
  /** @type {Record<string, Record<string, string[]>>} */
  const groups = {
    [t("Pointer")]: Object.fromEntries(pointer.map(([title, how]) => [title, [how]])),
  };
  for (const { key, action } of bindingsOf(commands))
    ((groups[action.group] ??= {})[action.title] ??= []).push(labelOf(key));
  return html`<${Dialog} title=${t("Keys")} wide onClose=${onClose}>
    <div class="key-sheet" tabindex="0">
      ${Object.entries(groups).map(
        ([group, rows]) =>
          html`<section>
            <h3>${group}</h3>
            ${Object.entries(rows).map(([title, keys]) => html`<p>${title}<kbd>${shortened(keys)}</kbd></p>`)}
          </section>`,
      )}
    </div>
    <div class="row end"><button autofocus onClick=${onClose}>${t("Close")}</button></div>
  <//>`;
}

/**
 * "Shift+1 2 3" for keys that share their modifiers, and only the ends of a long run.
 * @param {string[]} keys
 */
function shortened(keys) {
  const modifiers = keys[0].match(/^(\w+\+)*/)?.[0] ?? "";
  if (!keys.every((key) => key.startsWith(modifiers))) return keys[0];
  const bare = keys.map((key) => key.slice(modifiers.length));
  return modifiers + (bare.length > 4 ? `${bare[0]} … ${bare.at(-1)}` : bare.join(" "));
}

/**
 * Enter confirms, and Escape goes back.
 * @param {{title: string, confirm: string, onConfirm: () => void, onClose: () => void, children: import("../../lib/html.js").Children}} props
 */
export function Question({ title, confirm, onConfirm, onClose, children }) {
  function agree() {
    onClose();
    onConfirm();
  }
  /** @param {KeyboardEvent} event The key that asked the question may still be down. */
  const ignoreHeld = (event) => event.repeat && event.preventDefault();
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <p class="muted">${children}</p>
    <div class="row">
      <button class="primary" onKeyDown=${ignoreHeld} onClick=${agree}>${confirm}</button>
      <button onClick=${onClose}>${t("Go back")}</button>
    </div>
  <//>`;
}

/** @param {{seat: Seat}} props */
export function FlagForm({ seat }) {
  const note = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => note.current?.focus(), [seat.flag]);
  const cancel = () => seat.set({ flag: null });
  const at = seat.flag?.at;
  return html`<${Form}
    modal
    submit=${t("Send to an admin")}
    onCancel=${cancel}
    onSubmit=${(/** @type {object} */ values) => seat.finish("flag", { ...values, at })}
  >
    <${Field}
      label=${t("What is wrong?")}
      hint=${at ? t("Click the image to move the pin.") : t("Click the image to pin this to a place.")}
    >
      <input ref=${note} name="note" maxlength="2000" autocomplete="off" required />
    <//>
  <//>`;
}

/** @param {{title: string, name: string, work?: object, onNext: () => void, children: import("../../lib/html.js").Children}} props */
export function LostWork({ title, name, work, onNext, children }) {
  const file = work && `data:application/json,${encodeURIComponent(JSON.stringify(work))}`;
  // The focus starts on the words, so that an Enter meant for the image does not dismiss them.
  return html`<${Dialog} title=${title}>
    <p class="muted prose" tabindex="-1" autofocus>${children}</p>
    <div class="row">
      <button class="primary" onClick=${onNext}>${t("Go on")}</button>
      ${file && html`<a class="button" href=${file} download="${name}.json">${t("Download my marks")}</a>`}
    </div>
  <//>`;
}
