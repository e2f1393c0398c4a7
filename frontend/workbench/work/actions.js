/**
 * Every action and its keys. A screen supplies a command for each action that it has, and the keyboard, the
 * buttons' hints and the `?` sheet all follow from this table.
 *
 * @typedef {keyof typeof ACTIONS} Action
 * @typedef {(event?: KeyboardEvent) => unknown} Command
 * @typedef {Partial<Record<Action, Command | Command[]>>} Commands A list has one command for each key.
 */

import { t, tc } from "../../lib/i18n.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { nameOf } from "./keyboard.js";

const [ANSWER, CHECK, EDIT] = [tc("keys", "Answer"), tc("keys", "Check"), tc("keys", "Edit")];
const [VIEW, TONE] = [tc("keys", "View"), tc("keys", "Tone")];
const ARROWS = ["←", "→", "↑", "↓"];
const DIGITS = [..."123456789"];

/** @type {(modifier: string, keys: string[]) => string[]} */
const held = (modifier, keys) => keys.map((key) => `${modifier}+${key}`);

/** @satisfies {Record<string, {group: string, title: string, keys: string[], repeats?: boolean}>} */
// prettier-ignore
export const ACTIONS = {
  submit: { group: ANSWER, title: t("Submit"), keys: ["Enter"] },
  vote: { group: ANSWER, title: t("Vote for that answer"), keys: DIGITS },
  voteNone: { group: ANSWER, title: t("None is right"), keys: ["0"] },
  accept: { group: ANSWER, title: t("Accept"), keys: ["Y"] },
  reject: { group: ANSWER, title: t("Reject"), keys: ["N"] },
  attribute: { group: ANSWER, title: t("Image attributes"), keys: [..."34567QWERTYUIO"] },
  back: { group: ANSWER, title: t("Back"), keys: ["PageUp"] },
  nextImage: { group: ANSWER, title: t("Next image"), keys: ["PageDown"] },
  discard: { group: ANSWER, title: t("Discard"), keys: ["K"] },
  skip: { group: ANSWER, title: t("Skip"), keys: ["K"] },
  flag: { group: ANSWER, title: tc("verb", "Flag"), keys: ["P"] },
  setAside: { group: ANSWER, title: tc("verb", "Set aside"), keys: ["Shift+S"] },
  relabel: { group: ANSWER, title: t("Label afresh"), keys: ["Shift+L"] },
  resume: { group: ANSWER, title: t("Dismiss the flag"), keys: ["Shift+R"] },
  guidelines: { group: ANSWER, title: t("Guidelines"), keys: ["G"] },
  help: { group: ANSWER, title: t("Keys"), keys: ["?"] },

  nextMark: { group: CHECK, title: t("Next mark, doubtful ones first"), keys: ["Tab"], repeats: true },
  previousMark: { group: CHECK, title: t("Previous mark"), keys: ["Shift+Tab"], repeats: true },
  nextIssue: { group: CHECK, title: t("Next disagreement or warning"), keys: ["J"] },
  previousIssue: { group: CHECK, title: t("The one before"), keys: ["Shift+J"] },
  dismissIssue: { group: CHECK, title: t("Dismiss that warning"), keys: ["Shift+X"] },
  takeMark: { group: CHECK, title: t("Take that answer's mark"), keys: held("Shift", [..."ABCDEFG"]) },
  takeMean: { group: CHECK, title: t("Take their average"), keys: ["Shift+M"] },
  takeNone: { group: CHECK, title: t("Leave it out"), keys: ["Shift+N"] },
  overlay: { group: CHECK, title: t("Overlaid or side by side"), keys: ["O"] },

  chooseClass: { group: EDIT, title: t("Class for new marks"), keys: DIGITS },
  giveClass: { group: EDIT, title: t("Give the selection that class"), keys: held("Shift", DIGITS) },
  cycleClass: { group: EDIT, title: t("Switch the selection's class"), keys: ["X"] },
  add: { group: EDIT, title: t("New mark at the pointer or centre"), keys: ["N"] },
  findZone: { group: EDIT, title: t("Ask the model about a missed zone"), keys: ["Shift+F"] },
  remove: { group: EDIT, title: t("Delete"), keys: ["Delete", "Backspace"] },
  nudge: { group: EDIT, title: t("Nudge a pixel"), keys: ARROWS, repeats: true },
  nudgeFinely: { group: EDIT, title: t("Nudge a quarter"), keys: held("Shift", ARROWS), repeats: true },
  resize: { group: EDIT, title: t("Resize a pixel"), keys: held("Alt", ARROWS), repeats: true },
  selectAll: { group: EDIT, title: t("Select all"), keys: ["Ctrl+A"] },
  escape: { group: EDIT, title: t("Deselect, then leave the image"), keys: ["Escape"] },
  snap: { group: EDIT, title: t("Snap to tips"), keys: ["S"] },
  undo: { group: EDIT, title: t("Undo"), keys: ["Ctrl+Z"], repeats: true },
  redo: { group: EDIT, title: t("Redo"), keys: ["Ctrl+Shift+Z", "Ctrl+Y"], repeats: true },

  fitZone: { group: VIEW, title: t("Fit the zone"), keys: ["F"] },
  fitImage: { group: VIEW, title: t("Fit the image"), keys: ["Z"] },
  zoomIn: { group: VIEW, title: t("Zoom in"), keys: ["+", "="], repeats: true },
  zoomOut: { group: VIEW, title: t("Zoom out"), keys: ["-"], repeats: true },
  pan: { group: VIEW, title: t("Pan, with nothing selected"), keys: ARROWS, repeats: true },
  stretch: { group: VIEW, title: t("Stretch across the plates"), keys: ["D"] },
  hideMarks: { group: VIEW, title: t("Hide the marks"), keys: ["H"] },
  guides: { group: VIEW, title: t("Lines and numbers"), keys: ["B"] },
  loupe: { group: VIEW, title: t("Loupe"), keys: ["L"] },
  minimap: { group: VIEW, title: t("Minimap"), keys: ["M"] },

  fitWindow: { group: TONE, title: t("Fit the contrast to the view"), keys: ["A"] },
  localContrast: { group: TONE, title: t("Local contrast"), keys: ["C"] },
  invert: { group: TONE, title: t("Invert"), keys: ["V"] },
  brightness: { group: TONE, title: t("Darker, brighter"), keys: [",", "."], repeats: true },
  contrast: { group: TONE, title: t("Softer, harder"), keys: ["<", ">"], repeats: true },
  gamma: { group: TONE, title: t("Gamma"), keys: ["[", "]"], repeats: true },
  resetTone: { group: TONE, title: t("Reset the tone"), keys: ["Shift+V"] },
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
  if (target.matches(".panel, .guidelines-drawer")) return key === "Tab";
  return target.closest("form") !== null || /^(Tab|Enter|Arrow.*| )$/.test(key);
}
