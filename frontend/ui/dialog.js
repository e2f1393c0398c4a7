import { html } from "../lib/html.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

/**
 * A modal dialog, open for as long as it is rendered. Without `onClose`, it cannot be dismissed.
 * @param {{title: string, onClose?: () => void, wide?: boolean, children: import("../lib/html.js").Children}} props
 */
export function Dialog({ title, onClose, wide, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => ref.current?.showModal(), []);
  // Browsers let a second Escape through whatever the page says.
  const closed = () => (onClose ? onClose() : ref.current?.showModal());
  return html`<dialog ref=${ref} class=${wide ? "wide" : ""} aria-label=${title} onClose=${closed}>
    <div class="stack">
      <h2>${title}</h2>
      ${children}
    </div>
  </dialog>`;
}
