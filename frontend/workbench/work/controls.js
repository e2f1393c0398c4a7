/** Buttons that show their keys. */

import { html } from "../../lib/html.js";
import { ACTIONS } from "./actions.js";
import { labelOf } from "./keyboard.js";

/**
 * @typedef {import("./actions.js").Action} Action
 * @typedef {import("./actions.js").Commands} Commands
 */

/** @param {{of?: string}} props */
export const Key = ({ of }) =>
  of && html`<kbd aria-hidden="true">${labelOf(of).replace("Shift+", "⇧")}</kbd>`;

/**
 * Runs an action's command, if the screen has one. The children, or else the action's title, are its words.
 * @param {{commands: Commands, action: Action, n?: number, children?: import("../../lib/html.js").Children} & Record<string, unknown>} props
 */
export function ActionButton({ commands, action, n = 0, children, ...button }) {
  const given = commands[action];
  const command = Array.isArray(given) ? given[n] : given;
  const { title, keys } = ACTIONS[action];
  // The second half of a double click would land on the next image's button.
  const click = (/** @type {MouseEvent} */ event) => event.detail < 2 && command?.();
  return (
    command &&
    html`<button onClick=${click} ...${button}>${children ?? title}<${Key} of=${keys[n]} /></button>`
  );
}
