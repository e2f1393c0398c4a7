import { following } from "../geometry/series.js";

/** Goes through the marks one by one. The order holds while they are corrected or deleted on the way. */
export class Walk {
  /** @type {number[]} */
  #route = [];
  #place = -1;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** @param {1 | -1} way */
  step(way) {
    const { editor } = this;
    const marks = new Map(editor.visible.map((mark) => [mark.id, mark]));
    if (!marks.size) return;
    const known = new Set(this.#route);
    if (editor.visible.some((mark) => !known.has(mark.id))) {
      const ordered = editor.tool.ordered(editor.visible);
      this.#route = [...new Set([...editor.doubtful, ...ordered])].map((mark) => mark.id);
      this.#place = -1;
    }
    const { length } = this.#route;
    if (editor.selected.length === 1) this.#place = this.#route.indexOf(editor.selected[0].id);
    let mark;
    while (!mark) {
      this.#place = following(this.#place, way, length);
      mark = marks.get(this.#route[this.#place]);
    }
    editor.select([mark]);
    editor.viewer.goTo(mark.shape);
  }
}
