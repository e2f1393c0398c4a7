const SHOWN_MS = 4000;

const region = Object.assign(document.createElement("div"), { className: "toasts", role: "status" });
document.body.append(region);

/**
 * A remark that goes away by itself.
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} [tone]
 */
export function toast(text, tone = "") {
  const note = Object.assign(document.createElement("div"), {
    className: `toast ${tone}`,
    textContent: text,
  });
  region.append(note);
  setTimeout(() => note.remove(), SHOWN_MS);
}
