/**
 * Every action and its keys. A screen supplies a command for each action that it has, and the keyboard, the
 * buttons' hints and the `?` sheet all follow from this table.
 *
 * @typedef {keyof typeof ACTIONS} Action
 * @typedef {(event?: KeyboardEvent) => unknown} Command
 * @typedef {Partial<Record<Action, Command | Command[]>>} Commands A list has one command for each key.
 */

import { useLayoutEffect, useRef } from "../../vendor/hooks.js";

const ARROWS = ["←", "→", "↑", "↓"];
const DIGITS = [..."123456789"];

/** @type {(modifier: string, keys: string[]) => string[]} */
const held = (modifier, keys) => keys.map((key) => `${modifier}+${key}`);

/** @satisfies {Record<string, {group: string, title: string, keys: string[], repeats?: boolean}>} */
// prettier-ignore
export const ACTIONS = {
  submit: { group: "Answer", title: "Submit", keys: ["Enter"] },
  vote: { group: "Answer", title: "Vote for that answer", keys: DIGITS },
  voteNone: { group: "Answer", title: "None is right", keys: ["0"] },
  accept: { group: "Answer", title: "Accept", keys: ["Y"] },
  reject: { group: "Answer", title: "Reject", keys: ["N"] },
  attribute: { group: "Answer", title: "Image attributes", keys: [..."34567QWERTYUIO"] },
  skip: { group: "Answer", title: "Skip", keys: ["K"] },
  flag: { group: "Answer", title: "Flag", keys: ["P"] },
  setAside: { group: "Answer", title: "Set aside", keys: ["Shift+S"] },
  relabel: { group: "Answer", title: "Label afresh", keys: ["Shift+L"] },
  resume: { group: "Answer", title: "Dismiss the flag", keys: ["Shift+R"] },
  guidelines: { group: "Answer", title: "Guidelines", keys: ["G"] },
  help: { group: "Answer", title: "Keys", keys: ["?"] },

  nextMark: { group: "Check", title: "Next mark, doubtful ones first", keys: ["Tab"], repeats: true },
  previousMark: { group: "Check", title: "Previous mark", keys: ["Shift+Tab"], repeats: true },
  nextIssue: { group: "Check", title: "Next disagreement or warning", keys: ["J"] },
  previousIssue: { group: "Check", title: "The one before", keys: ["Shift+J"] },
  dismissIssue: { group: "Check", title: "Dismiss that warning", keys: ["Shift+X"] },
  takeMark: { group: "Check", title: "Take that answer's mark", keys: held("Shift", [..."ABCDEFG"]) },
  takeMean: { group: "Check", title: "Take their average", keys: ["Shift+M"] },
  takeNone: { group: "Check", title: "Leave it out", keys: ["Shift+N"] },
  overlay: { group: "Check", title: "Overlaid or side by side", keys: ["O"] },

  chooseClass: { group: "Edit", title: "Class for new marks", keys: DIGITS },
  giveClass: { group: "Edit", title: "Give the selection that class", keys: held("Shift", DIGITS) },
  cycleClass: { group: "Edit", title: "Switch the selection's class", keys: ["X"] },
  add: { group: "Edit", title: "New mark at the pointer or centre", keys: ["N"] },
  remove: { group: "Edit", title: "Delete", keys: ["Delete", "Backspace"] },
  nudge: { group: "Edit", title: "Nudge a pixel", keys: ARROWS, repeats: true },
  nudgeFinely: { group: "Edit", title: "Nudge a quarter", keys: held("Shift", ARROWS), repeats: true },
  resize: { group: "Edit", title: "Resize a pixel", keys: held("Alt", ARROWS), repeats: true },
  selectAll: { group: "Edit", title: "Select all", keys: ["Ctrl+A"] },
  escape: { group: "Edit", title: "Deselect, then leave the image", keys: ["Escape"] },
  snap: { group: "Edit", title: "Snap to tips", keys: ["S"] },
  undo: { group: "Edit", title: "Undo", keys: ["Ctrl+Z"], repeats: true },
  redo: { group: "Edit", title: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], repeats: true },

  fitZone: { group: "View", title: "Fit the zone", keys: ["F"] },
  fitImage: { group: "View", title: "Fit the image", keys: ["Z"] },
  zoomIn: { group: "View", title: "Zoom in", keys: ["+", "="], repeats: true },
  zoomOut: { group: "View", title: "Zoom out", keys: ["-"], repeats: true },
  pan: { group: "View", title: "Pan, with nothing selected", keys: ARROWS, repeats: true },
  stretch: { group: "View", title: "Stretch across the plates", keys: ["D"] },
  hideMarks: { group: "View", title: "Hide the marks", keys: ["H"] },
  guides: { group: "View", title: "Lines and numbers", keys: ["B"] },
  loupe: { group: "View", title: "Loupe", keys: ["L"] },
  minimap: { group: "View", title: "Minimap", keys: ["M"] },

  fitWindow: { group: "Tone", title: "Fit the contrast to the view", keys: ["A"] },
  localContrast: { group: "Tone", title: "Local contrast", keys: ["C"] },
  invert: { group: "Tone", title: "Invert", keys: ["V"] },
  brightness: { group: "Tone", title: "Darker, brighter", keys: [",", "."], repeats: true },
  contrast: { group: "Tone", title: "Softer, harder", keys: ["<", ">"], repeats: true },
  gamma: { group: "Tone", title: "Gamma", keys: ["[", "]"], repeats: true },
  resetTone: { group: "Tone", title: "Reset the tone", keys: ["Shift+V"] },
};

/**
 * The keys that a screen's commands answer to, each with its command.
 * @param {Commands} commands
 */
export const bindingsOf = (commands) =>
  Object.entries(ACTIONS).flatMap(([name, action]) => {
    const given = commands[/** @type {Action} */ (name)];
    return action.keys.flatMap((key, n) => {
      const command = Array.isArray(given) ? given[n] : given;
      return command ? [{ key, command, action }] : [];
    });
  });

const ECHO_MS = 400;
let last = { key: "", time: 0, screen: {} };

/** @param {Commands} commands */
export function useKeys(commands) {
  const latest = useRef(commands);
  latest.current = commands;
  useLayoutEffect(() => {
    /** @param {KeyboardEvent} event */
    function handle(event) {
      if (belongsToControl(event)) return;
      const key = nameOf(event);
      const binding = bindingsOf(latest.current).find((binding) => binding.key === key);
      if (!binding) return;
      event.preventDefault();
      // A key held too long, or tapped twice, must not answer the next image unseen.
      const isEcho = last.key === key && last.screen !== latest && event.timeStamp - last.time < ECHO_MS;
      if (isEcho || (event.repeat && !("repeats" in binding.action))) return;
      last = { key, time: event.timeStamp, screen: latest };
      binding.command(event);
    }
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  }, []);
}

/** @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof Element) || target.matches("body, .surface")) return false;
  if (target.matches(".panel")) return key === "Tab";
  return target.closest("form") !== null || /^(Tab|Enter|Arrow.*| )$/.test(key);
}

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const isSymbol =
    /^[?+=\-,.<>[\]]$/.test(event.key) && !(event.code.startsWith("Digit") && event.key === "-");
  const arrow = ARROWS[["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].indexOf(event.key)];
  // Digits, and letters of other alphabets, go by their place on the keyboard.
  const [, printed] = (!isSymbol && event.code.match(/^(?:Digit|Key)(.)$/)) || [];
  const key = arrow ?? (/^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : (printed ?? event.key));
  // Some layouts need Shift or AltGr to type a symbol at all.
  const typed = isSymbol && event.getModifierState("AltGraph");
  const modifiers = [
    (event.ctrlKey || event.metaKey) && !typed && "Ctrl",
    event.altKey && !isSymbol && "Alt",
    event.shiftKey && !isSymbol && "Shift",
  ];
  return [...modifiers.filter(Boolean), key].join("+");
}
