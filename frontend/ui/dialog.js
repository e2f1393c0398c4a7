import { html } from "../lib/html.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { isComposing } from "./keyboard.js";

/**
 * A modal dialog, open for as long as it is rendered. Without `onClose`, it cannot be dismissed.
 * @param {{title: string, onClose?: () => void, wide?: boolean, children: import("../lib/html.js").Children}} props
 */
export function Dialog({ title, onClose, wide, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing gives the focus back to where it was.
    return () => dialog?.close();
  }, []);

  /** @param {Event} event Escape's "cancel" comes at once. Its "close" comes later, when another may be open. */
  function dismiss(event) {
    const dialog = /** @type {HTMLDialogElement} */ (event.currentTarget);
    if (event.target !== dialog || !dialog.isConnected) return;
    if (onClose) return onClose();
    event.preventDefault();
    // Browsers let a second Escape through whatever the page says.
    if (!dialog.open) dialog.showModal();
  }
  /** @param {KeyboardEvent} event */
  function keepKey(event) {
    event.stopPropagation();
    if (event.key === "Escape" && isComposing(event)) event.preventDefault();
  }
  return html`<dialog
    ref=${ref}
    class=${wide ? "wide" : ""}
    aria-label=${title}
    onKeyDown=${keepKey}
    onCancel=${dismiss}
    onClose=${dismiss}
  >
    <div class="stack">
      <h2>${title}</h2>
      ${children}
    </div>
  </dialog>`;
}
