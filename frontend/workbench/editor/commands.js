import { clipped, DIRECTIONS, shifted } from "../geometry/plane.js";

const FINE_STEP = 0.25;

const focusPanel = () => /** @type {HTMLElement} */ (document.querySelector(".panel")).focus();

/**
 * @param {import("./editor.js").Editor} editor
 * @param {import("./walk.js").Walk} walk
 * @returns {import("../work/actions.js").Commands}
 */
export function editingCommands(editor, walk) {
  const { classes, viewer, tool } = editor;
  const keys = classes.map((entry) => entry.key);

  /** @param {number} pixels */
  const nudges = (pixels) =>
    DIRECTIONS.map((direction) => (/** @type {KeyboardEvent | undefined} */ event) => {
      if (!editor.selected.length) return viewer.step(direction);
      editor.commit({ marks: editor.withSelectedMoved(shifted([0, 0], direction, pixels)) }, event?.repeat);
    });

  return {
    attribute: editor.project.attributes.map((attribute) => () => editor.toggleAttribute(attribute)),
    nextMark: () => walk.step(1),
    previousMark: () => walk.step(-1),
    chooseClass: keys.map((activeClass) => () => editor.set({ activeClass })),
    giveClass: keys.map((key) => () => editor.reclassify(() => key)),
    cycleClass: () => editor.reclassify((key) => keys[(keys.indexOf(key) + 1) % keys.length]),
    add: () => tool.place(editor, clipped(viewer.pointer ?? viewer.camera.centre, viewer.frame)),
    remove: () => editor.remove(),
    nudge: nudges(1),
    nudgeFinely: nudges(FINE_STEP),
    selectAll: () => editor.select(editor.visible),
    // Tab walks the marks, so the keyboard needs another way out of the image.
    escape() {
      if (editor.zoneSearch === "drawing") editor.set({ zoneSearch: "" });
      else if (editor.selected.length) editor.select([]);
      else focusPanel();
    },
    findZone: editor.seat.task.can_suggest
      ? () => editor.set({ zoneSearch: editor.zoneSearch ? "" : "drawing" })
      : undefined,
    hideMarks: () => editor.toggleMarks(),
    undo: () => editor.undo(),
    redo: () => editor.redo(),
    ...tool.commands(editor),
  };
}
