import { Store } from "../../lib/store.js";

const KEY = "platemark.preferences.1";

/** Choices that carry over from image to image, in this browser. */
class Preferences extends Store {
  gamma = 1;
  inverted = false;
  localContrast = false;
  loupe = false;
  minimap = true;
  guides = true;
  snap = true;
  overlaid = false;

  /** @param {Partial<Preferences>} changes */
  choose(changes) {
    this.set(changes);
    localStorage.setItem(KEY, JSON.stringify(this));
  }

  /** @param {"inverted" | "localContrast" | "loupe" | "minimap" | "guides" | "snap" | "overlaid"} name */
  toggle(name) {
    this.choose({ [name]: !this[name] });
  }
}

export const preferences = Object.assign(
  new Preferences(),
  /** @type {{}} */ (JSON.parse(localStorage.getItem(KEY) ?? "{}")),
);
