/** What the pointer does with marks of any geometry. The drawing tool adds the rest. */

import { centreOf, encloses, minus } from "../geometry/plane.js";
import { zoneBox } from "./zone-box.js";

/**
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("../viewer/pointer.js").Pointer} Pointer
 * @typedef {import("../viewer/pointer.js").Gesture} Gesture
 */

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
