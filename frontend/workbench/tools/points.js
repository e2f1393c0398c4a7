/** Endpoints: a click places one, and a stroke places one on every plate that it passes. */

import { tracing } from "../editor/gestures.js";
import { newMark } from "../editor/marks.js";
import { cheapest, clipped, contains, distance, dot, mean, minus } from "../geometry/plane.js";
import { tipNear, tipsAlong } from "../geometry/tips.js";
import { t, tn } from "../../lib/i18n.js";
import { toast } from "../../ui/toast.js";
import { preferences } from "../viewer/preferences.js";
import { Overhangs } from "./overhangs.js";
import { drawPoints, radiusOf } from "./points-drawing.js";
import { ANODE, surveyNear, surveysOf } from "./survey.js";

/** @typedef {import("./types.js").Editor} Editor */

// A shorter drag is a click made in a hurry.
const SHORTEST_STROKE_PX = 20;
const SNAP_SEARCH_PX = 120;
// Marks tell the pitch only in even runs of this many.
const TELLING_ROW = 5;
const WARNINGS = {
  missing_anode: t("Missing anode?"),
  missing_cathode: t("Missing cathode?"),
  outer_cathode: t("Missing outer anode?"),
  doubled_plate: t("Two on one plate"),
  stray_mark: t("Stray mark"),
};
// Two points can be on one plate if it slants this much from the stack, over this length in pitches.
const [PLATE_SLANT, PLATE_PITCHES] = [0.25, 20];
// A stack tells the pitch this many pitches beyond the ends of its rows.
const BEYOND_ROW = 3;
const LENGTHWISE_WEIGHT = 0.1;

/** @type {import("./types.js").Tool} */
export const points = {
  counted: (count) => tn("{count} point", "{count} points", count),
  emptyAnswer: t("No endpoints"),
  emptyQuestion: t("No endpoints in this image?"),
  stretches: true,
  sureScore: 0.9,
  hint: t("Drag along a row of tips to mark every plate, or click one tip."),
  gestures: [
    [t("Place a point on the nearest tip"), t("Click")],
    [t("Place it exactly there"), t("Alt+click")],
    [t("Mark every plate along the stroke"), t("Drag")],
    [t("Move it, or the selection"), t("Drag a point")],
  ],
  draw: drawPoints,
  symbol: (key) => (key === ANODE ? "M2 7a5 5 0 1 0 10 0a5 5 0 1 0-10 0" : "M7 1l6 6-6 6-6-6z"),
  Figures: Overhangs,
  commands: () => ({ snap: () => preferences.toggle("snap") }),
  place: (editor, at) => place(editor, at, preferences.snap),

  grip({ visible, viewer: { camera } }, { screen, slack }) {
    const reach = radiusOf(camera, visible) + 2 + slack / 2;
    const mark = cheapest(visible, (mark) => distance(camera.toScreen(mark.shape), screen), reach);
    return mark && { mark, cursor: "move" };
  },

  create(editor, start) {
    const { camera, frame } = editor.viewer;
    function click() {
      if (contains(frame, start.at) && !start.isSecondClick)
        place(editor, start.at, preferences.snap && !start.alt);
    }
    /** @param {number[]} at */
    const isFar = (at) => distance(camera.toScreen(at), start.screen) >= SHORTEST_STROKE_PX;
    return {
      click,
      ...tracing(editor, start, false, (path) => (path.some(isFar) ? stroke(editor, path) : click())),
    };
  },

  gauge(marks, shape) {
    const { across, along, pitch } = surveyNear(marks, shape).stack;
    return (other) => {
      const [aside, lengthwise] = [across, along].map((axis) => Math.abs(dot(minus(shape, other), axis)));
      const isOnPlate = aside < pitch / 2 + PLATE_SLANT * lengthwise && lengthwise < PLATE_PITCHES * pitch;
      return isOnPlate ? Math.hypot(aside, LENGTHWISE_WEIGHT * lengthwise) : Infinity;
    };
  },

  agrees(marks, shape, other, { across_tolerance, along_tolerance, tolerance_floor_px }) {
    const { across, along, pitch } = surveyNear(marks, shape).stack;
    /** @type {(axis: number[], tolerance: number) => boolean} */
    const isWithin = (axis, tolerance) =>
      Math.abs(dot(minus(shape, other), axis)) <= Math.max(tolerance * pitch, tolerance_floor_px);
    return isWithin(across, across_tolerance) && isWithin(along, along_tolerance);
  },

  ordered: (marks) => surveysOf(marks).flatMap(({ anodes, cathodes }) => [...anodes, ...cathodes]),

  warnings: (marks, ignoredRules) =>
    surveysOf(marks).flatMap(({ stack }, n, { length }) =>
      stack.oddities
        .filter(({ type }) => !ignoredRules.includes(type))
        .map(({ type, at }) => {
          const place = placeIn(stack, at);
          const where = length > 1 ? t("stack {number}, {place}", { number: n + 1, place }) : place;
          return { text: WARNINGS[type], where, at };
        }),
    ),
};

/** @type {(stack: import("../geometry/stack.js").Stack, at: number[]) => string} */
function placeIn({ anodes, across }, at) {
  const before = anodes.filter((anode) => dot(minus(at, anode), across) > 0).length;
  return before ? t("after anode {number}", { number: before }) : t("at the start");
}

/** @type {(editor: Editor, at: number[], snap: boolean) => void} */
function place(editor, at, snap) {
  const { brightness, camera, frame } = editor.viewer;
  const reach = Math.max(SNAP_SEARCH_PX / camera.zoom, 50);
  const tip = snap ? tipNear(brightness, at, reach, pitchAt(editor, at)) : undefined;
  // A click beside a tip that has its point is meant for a plate that the search cannot see.
  const isTaken = tip && editor.marks.some(({ shape }) => distance(shape, tip) < distance(at, tip) / 2 + 0.5);
  editor.add([
    tip && !isTaken
      ? newMark(editor.activeClass, clipped(tip, frame), "snap")
      : newMark(editor.activeClass, at),
  ]);
}

/** @type {(editor: Editor, path: number[][]) => void} */
function stroke(editor, path) {
  const { activeClass, viewer } = editor;
  const { tips, pitch, across } = tipsAlong(viewer.brightness, path, pitchAt(editor, mean(path)));
  const placed = editor.marks.filter((mark) => mark.key === activeClass).map((mark) => mark.shape);
  /** @param {number[]} tip */
  const isMarked = (tip) =>
    placed.some((at) => Math.abs(dot(minus(at, tip), across)) < pitch / 2 && distance(at, tip) < 3 * pitch);
  const fresh = tips.filter((tip) => contains(viewer.frame, tip) && !isMarked(tip));
  if (fresh.length) editor.add(fresh.map((tip) => newMark(activeClass, tip, "stroke")));
  else
    toast(
      tips.length
        ? t("Those plates have their points already.")
        : t("No plate ends there. Draw along the row of tips."),
    );
}

/**
 * The pitch of the stack that a place is in, if its marks tell one. Another stack may have another.
 * @type {(editor: Editor, at: number[]) => number | undefined}
 */
function pitchAt({ marks }, at) {
  const { anodes, cathodes, oddities, points, pitch, across, along } = surveyNear(marks, at).stack;
  const evenPlates = Math.min(
    Math.max(anodes.length, cathodes.length),
    points.length - TELLING_ROW * oddities.length,
  );
  /** @type {(axis: number[]) => number} */
  const pitchesAlong = (axis) =>
    Math.min(...points.map((point) => Math.abs(dot(minus(point, at), axis)))) / pitch;
  const isInside = pitchesAlong(across) < BEYOND_ROW && pitchesAlong(along) < PLATE_PITCHES;
  return isInside && evenPlates >= TELLING_ROW && pitch > 3 ? pitch : undefined;
}
