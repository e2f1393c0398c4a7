/** The model's marks for a zone that it missed. */

import { centreOf, contains } from "../geometry/plane.js";
import { api } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";
import { paired } from "../review/differences.js";
import { toast } from "../../ui/toast.js";
import { newMark } from "./marks.js";

// The first request loads the model.
const TIME_LIMIT_MS = 120_000;

/** @type {(editor: import("./editor.js").Editor, box: number[]) => Promise<void>} */
export async function addSuggestions(editor, box) {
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
}
