/** What the pointer does with marks of any geometry. The drawing tool adds the rest. */

import { boundsOf, centreOf, clipped, encloses, minus, sizeOf } from "../geometry/plane.js";
import { t } from "../../lib/i18n.js";
import { toast } from "../../ui/toast.js";

/**
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("../viewer/pointer.js").Pointer} Pointer
 * @typedef {import("../viewer/pointer.js").Gesture} Gesture
 */

const SMALLEST_ZONE_SIDE = 16;

/**
 * @param {Editor} editor
 * @returns {import("../viewer/pointer.js").Handlers}
 */
export function handlersFor(editor) {
  const { tool, viewer } = editor;
  /** @param {Pointer} pointer */
  const under = (pointer) => (viewer.marksHidden ? undefined : tool.grip(editor, pointer));
  return {
    cursor: (pointer) => under(pointer)?.cursor ?? "crosshair",
    rightClick(pointer) {
      const mark = under(pointer)?.mark;
      if (mark) editor.remove(editor.selection.has(mark.id) ? editor.selected : [mark]);
    },
    press(pointer) {
      if (editor.zoneSearch === "drawing") return zoneBox(editor, pointer);
      const grip = under(pointer);
      if (pointer.shift) return lasso(editor, pointer, grip?.mark);
      if (!grip) return tool.create(editor, pointer);
      const { mark, reshape } = grip;
      if (reshape || !editor.selection.has(mark.id)) editor.select([mark]);
      const gesture = changing(editor, ({ at }) =>
        reshape
          ? editor.withSelected(() => reshape(minus(at, pointer.at)))
          : editor.withSelectedMoved(minus(at, pointer.at)),
      );
      return { ...gesture, click: () => editor.select([mark]) };
    },
  };
}

/**
 * A drag that draws a line, and hands it over at the end.
 * @param {Editor} editor
 * @param {Pointer} start
 * @param {boolean} closed
 * @param {(path: number[][]) => void} finish
 * @returns {Gesture}
 */
export function tracing(editor, start, closed, finish) {
  const path = [start.at];
  const cancel = () => editor.set({ sketch: null });
  return {
    cancel,
    drag({ at }) {
      path.push(at);
      editor.set({ sketch: { path, closed } });
    },
    drop() {
      cancel();
      finish(path);
    },
  };
}

/** @type {(editor: Editor, marksAt: (pointer: Pointer) => Mark[]) => Gesture} */
function changing(editor, marksAt) {
  return {
    drag: (pointer) => editor.set({ sketch: { marks: marksAt(pointer) } }),
    drop: (pointer) => editor.commit({ marks: marksAt(pointer) }),
    cancel: () => editor.set({ sketch: null }),
  };
}

/** @type {(editor: Editor, start: Pointer, pressed: Mark | undefined) => Gesture} */
function lasso(editor, start, pressed) {
  return {
    ...tracing(editor, start, true, (path) =>
      editor.select(editor.visible.filter((mark) => encloses(path, centreOf(mark.shape)))),
    ),
    click: () =>
      editor.select(editor.visible.filter((mark) => editor.selection.has(mark.id) !== (mark === pressed))),
  };
}

/**
 * A box round a zone that the model missed, for which it is asked again.
 * @param {Editor} editor
 * @param {Pointer} start
 * @returns {Gesture}
 */
function zoneBox(editor, start) {
  /** @param {number[]} at */
  const boxTo = (at) => clipped(boundsOf([start.at, at]), editor.viewer.frame);
  const cancel = () => editor.set({ sketch: null });
  return {
    cancel,
    drag({ at }) {
      const [left, top, right, bottom] = boxTo(at);
      // prettier-ignore
      editor.set({ sketch: { path: [[left, top], [right, top], [right, bottom], [left, bottom]], closed: true } });
    },
    drop({ at }) {
      cancel();
      if (Math.min(...sizeOf(boxTo(at))) >= SMALLEST_ZONE_SIDE) askModel(editor, boxTo(at));
      else toast(t("Drag a larger box, round the whole zone."));
    },
  };
}

/** @type {(editor: Editor, box: number[]) => Promise<void>} */
async function askModel(editor, box) {
  editor.set({ zoneSearch: "asking" });
  try {
    const { addSuggestions } = await import("./suggestions.js");
    await addSuggestions(editor, box);
  } catch (error) {
    toast(/** @type {Error} */ (error).message, "warn");
  } finally {
    editor.set({ zoneSearch: "" });
  }
}
