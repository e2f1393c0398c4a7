const region = Object.assign(document.createElement("div"), { className: "toasts", role: "status" });
document.body.append(region);

/**
 * A remark that goes away by itself, when its style has faded it out.
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} [tone]
 */
export function toast(text, tone = "") {
  const note = Object.assign(document.createElement("div"), {
    className: `toast ${tone}`,
    textContent: text,
    onanimationend: () => note.remove(),
  });
  region.append(note);
}
