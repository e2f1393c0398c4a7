/** Who gets the keys. */

import { useLayoutEffect, useRef } from "../vendor/hooks.js";

/**
 * Whether an input method is using this key, as Escape and Enter are while Chinese is typed.
 * @param {KeyboardEvent} event Safari ends the composition first, and leaves only the code 229 to tell by.
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/**
 * While `isOn`, every key goes to this form, wherever the pointer has put the focus.
 * @param {{current: HTMLFormElement | null}} ref
 * @param {boolean} isOn
 * @param {() => void} [onEscape]
 */
export function useKeyboardOwner(ref, isOn, onEscape) {
  const escape = useRef(onEscape);
  escape.current = onEscape;
  useLayoutEffect(() => {
    const form = ref.current;
    if (!form || !isOn) return;
    const isCovered = () => Boolean(document.querySelector("dialog[open]")) && !form.closest("dialog");
    const takeFocus = () => {
      if (isCovered() || form.contains(document.activeElement)) return;
      /** @type {HTMLElement | null} */ (form.querySelector("input, textarea, select, button"))?.focus();
    };
    /** @param {KeyboardEvent} event */
    function takeKey(event) {
      if (isCovered()) return;
      event.stopImmediatePropagation();
      takeFocus();
      if (event.key === "Escape" && !isComposing(event)) escape.current?.();
    }
    const lifetime = new AbortController();
    const options = { signal: lifetime.signal, capture: true };
    addEventListener("keydown", takeKey, options);
    // An input method starts only in a field that already has the focus.
    addEventListener("pointerup", takeFocus, options);
    takeFocus();
    return () => lifetime.abort();
  }, [isOn]);
}
