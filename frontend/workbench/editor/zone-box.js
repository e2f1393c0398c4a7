/** A box dragged round a zone that the model missed, for which it is asked again. */

import { boundsOf, centreOf, clipped, contains, sizeOf } from "../geometry/plane.js";
import { api } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";
import { paired } from "../review/differences.js";
import { toast } from "../../ui/toast.js";
import { newMark } from "./marks.js";

/** @typedef {import("./editor.js").Editor} Editor */

const SMALLEST_SIDE = 16;
// The first request loads the model.
const TIME_LIMIT_MS = 120_000;

/**
 * @param {Editor} editor
 * @param {import("../viewer/pointer.js").Pointer} start
 * @returns {import("../viewer/pointer.js").Gesture}
 */
export function zoneBox(editor, start) {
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
      if (Math.min(...sizeOf(boxTo(at))) >= SMALLEST_SIDE) suggest(editor, boxTo(at));
      else toast(t("Drag a larger box, round the whole zone."));
    },
  };
}

/** @type {(editor: Editor, box: number[]) => Promise<void>} */
async function suggest(editor, box) {
  editor.set({ zoneSearch: "asking" });
  try {
    /** @type {import("../../lib/types.js").Reply<"/api/seats/{seat_id}/suggest/", "post">} */
    const { shapes, scores } = await api.post(
      `${editor.seat.path}suggest/`,
      { box },
      { timeLimit: TIME_LIMIT_MS },
    );
    if (editor.seat.busy) return;
    const found = Object.entries(shapes).flatMap(([key, rows]) =>
      rows.map((shape, n) => newMark(key, shape, "model", scores[key]?.[n])),
    );
    const inside = editor.marks.filter(({ shape }) => contains(box, centreOf(shape)));
    const known = paired(editor.tool, inside, found);
    const fresh = found.filter((mark) => !known.has(mark));
    if (fresh.length) editor.add(fresh);
    else toast(t("The model finds nothing more in that box."));
  } catch (error) {
    toast(/** @type {Error} */ (error).message, "warn");
  } finally {
    editor.set({ zoneSearch: "" });
  }
}
