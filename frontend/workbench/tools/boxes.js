/** Boxes: drawn by a drag, moved by their outline, and resized by the handles of the selected one. */

import { newMark, reshaped } from "../editor/marks.js";
import { areaOf, dragEdges, edgesNear, MIN_SIDE, overlapOf } from "../geometry/boxes.js";
import { boundsOf, cheapest, clipped, contains, DIRECTIONS, grown, sizeOf } from "../geometry/plane.js";
import { t, tn } from "../../lib/i18n.js";
import { toast } from "../../ui/toast.js";
import { DIM, SELECTED, tag, trace } from "../viewer/ink.js";

const REACH_PX = 6;
const NEW_BOX_PX = 40;
// Boxes that overlap less than this mark different defects.
const LEAST_OVERLAP = 0.1;
// With more boxes than this in view, their names would hide the image.
const MOST_NAMES = 60;
// By the edges held: left, top, right, bottom.
/** @type {Record<string, string>} */
const CURSORS = {
  0: "ew",
  2: "ew",
  1: "ns",
  3: "ns",
  "0,1": "nwse",
  "2,3": "nwse",
  "2,1": "nesw",
  "0,3": "nesw",
};

/** @type {import("./types.js").Tool} */
export const boxes = {
  counted: (count) => tn("{count} box", "{count} boxes", count),
  emptyAnswer: t("No defects"),
  emptyQuestion: t("No defects in this image?"),
  stretches: false,
  sureScore: 0.5,
  hint: t("Choose a class, and drag a box around each defect."),
  gestures: [
    [t("Draw a box"), t("Drag")],
    [t("Draw one over another"), t("Alt+drag")],
    [t("Select a box"), t("Click")],
    [t("Move it; by an edge, resize it"), t("Drag a selected box")],
  ],
  symbol: () => "M2 3h10v8H2z",
  Figures: () => null,
  warnings: () => [],
  gauge: (_, box) => (other) =>
    overlapOf(box, other) < LEAST_OVERLAP ? Infinity : 1 - overlapOf(box, other),
  agrees: (_, box, other, { box_tolerance, tolerance_floor_px }) =>
    box.every(
      (edge, n) =>
        Math.abs(edge - other[n]) <= Math.max(box_tolerance * sizeOf(box)[n % 2], tolerance_floor_px),
    ),
  ordered: (marks) => marks.toSorted((a, b) => a.shape[1] - b.shape[1] || a.shape[0] - b.shape[0]),

  draw(context, camera, marks, styleOf, guides) {
    const [width, height] = camera.size;
    const onShow = marks
      .map((mark) => ({ box: camera.toScreen(mark.shape), style: styleOf(mark) }))
      .filter(({ box }) => box[0] < width && box[1] < height && box[2] > 0 && box[3] > 0);
    for (const { box, style } of onShow) {
      // The line runs outside the box, so that even a pinhole stays in view.
      const [left, top, right, bottom] = grown(box, 1.5 + 3 * (style.rank ?? 0));
      context.globalAlpha = style.dim ? DIM : 1;
      context.beginPath();
      context.rect(left, top, right - left, bottom - top);
      trace(context, style.colour, style.selected ? 2 : 1.5, style.doubtful ? [5, 4] : []);
      if (style.name && guides && (style.selected || onShow.length <= MOST_NAMES)) {
        tag(context, style.name, [left, top - 4], style.colour, [1, -1]);
      }
      if (style.selected) drawHandles(context, grown([left, top, right, bottom], 1));
    }
    context.globalAlpha = 1;
  },

  grip(editor, { screen, alt, slack }) {
    if (alt) return undefined;
    const { camera, frame } = editor.viewer;
    const { selected } = editor;
    for (const mark of selected) {
      const box = camera.toScreen(mark.shape);
      const edges = selected.length === 1 ? edgesNear(box, screen, REACH_PX + slack) : [];
      /** @param {number[]} by */
      const reshape = (by) => reshaped(mark, dragEdges(mark.shape, edges, by, frame));
      if (edges.length) return { mark, reshape, cursor: `${CURSORS[String(edges)]}-resize` };
      if (contains(box, screen)) return { mark, cursor: "move" };
    }
    const mark = smallest(
      editor.visible.filter(
        ({ shape }) => edgesNear(camera.toScreen(shape), screen, REACH_PX + slack).length,
      ),
    );
    return mark && { mark, cursor: "move" };
  },

  create(editor, start) {
    /** @param {number[]} at */
    const markTo = (at) =>
      newMark(editor.activeClass, clipped(boundsOf([start.at, at]), editor.viewer.frame));
    const cancel = () => editor.set({ sketch: null });
    return {
      cancel,
      click() {
        const mark = smallest(editor.visible.filter(({ shape }) => contains(shape, start.at)));
        editor.select(mark ? [mark] : []);
      },
      drag: ({ at }) => editor.set({ sketch: { marks: [...editor.state.marks, markTo(at)] } }),
      drop({ at }) {
        const mark = markTo(at);
        if (Math.min(...sizeOf(mark.shape)) >= MIN_SIDE) return editor.add([mark]);
        cancel();
        toast(t("A box needs a width and a height. Drag from one corner to the opposite corner."));
      },
    };
  },

  place(editor, at) {
    const { camera, frame } = editor.viewer;
    const half = Math.max(NEW_BOX_PX / camera.zoom / 2, MIN_SIDE);
    editor.add([newMark(editor.activeClass, clipped(grown([...at, ...at], half), frame))]);
  },

  commands: (editor) => ({
    resize: DIRECTIONS.map((direction) => (event) => {
      if (!editor.selected.length) return;
      const marks = editor.withSelected((mark) =>
        reshaped(mark, dragEdges(mark.shape, [2, 3], direction, editor.viewer.frame)),
      );
      editor.commit({ marks }, event?.repeat);
    }),
  }),
};

/** @param {import("./types.js").Mark[]} marks */
const smallest = (marks) => cheapest(marks, ({ shape }) => areaOf(shape));

/** @type {(context: CanvasRenderingContext2D, box: number[]) => void} */
function drawHandles(context, [left, top, right, bottom]) {
  context.beginPath();
  for (const x of [left, right]) {
    for (const y of [top, bottom]) context.rect(x - 2, y - 2, 4, 4);
  }
  trace(context, SELECTED, 2.5);
}
