/** Keys go by their place on the keyboard, and are named by what a US keyboard has there. */

const IS_MAC = navigator.userAgent.includes("Mac");

/** @type {Record<string, string>} */
const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
/** @type {Record<string, string>} Without Shift, and with it. */
const SYMBOLS = {
  Minus: "-_",
  Equal: "=+",
  BracketLeft: "[{",
  BracketRight: "]}",
  Comma: ",<",
  Period: ".>",
  Slash: "??",
  NumpadAdd: "++",
  NumpadSubtract: "--",
};

/** @type {Map<string, string>} What this person's keyboard has at the places where it differs. */
const printed = new Map();
// Only some browsers tell, and only over HTTPS.
/** @type {any} */ (navigator).keyboard?.getLayoutMap().then(
  (/** @type {Map<string, string>} */ layout) => {
    for (const [code, character] of layout) {
      if (/^Key/.test(code) && /^[!-~]$/.test(character)) printed.set(code.slice(3), character.toUpperCase());
    }
  },
  () => {},
);

/**
 * The name that the table of actions has for a key press, such as "Shift+J".
 * @param {KeyboardEvent} event
 */
export function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const isCommand = ctrlKey || metaKey;
  const symbols = SYMBOLS[code];
  const modifiers = [isCommand && "Ctrl", altKey && "Alt", shiftKey && !symbols && "Shift"].filter(Boolean);
  let name = code.match(/^(?:Digit|Key)(.)$/)?.[1];
  // Ctrl+Z and its like follow the letter, as they do in every other program.
  if (isCommand && /^[a-z]$/i.test(key)) name = key.toUpperCase();
  if (symbols) name = symbols.includes(key) ? key : symbols[Number(shiftKey)];
  // An input method hides which key it was, but not where.
  name ??= key === "Process" ? code.replace("Numpad", "") : key;
  return [...modifiers, ARROWS[name] ?? name].join("+");
}

/**
 * A key as this person finds it on their keyboard.
 * @param {string} name
 */
export function labelOf(name) {
  if (name.startsWith("Ctrl")) return IS_MAC ? name.replace("Ctrl", "Cmd") : name;
  return name.replace(/\b[A-Z]$/, (letter) => printed.get(letter) ?? letter);
}
