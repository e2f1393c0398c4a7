/** Turns mouse, pen and touch into gestures. Panning, zooming and windowing are the same on every screen. */

import { clamp, distance, mean, minus } from "../geometry/plane.js";

/**
 * @typedef {object} Pointer
 * @property {number[]} at In the image.
 * @property {number[]} screen In the pane.
 * @property {boolean} shift
 * @property {boolean} alt
 * @property {number} slack How much further than a mouse it may miss, in pixels of the pane.
 * @property {boolean} [isSecondClick] The second half of a double click.
 *
 * @typedef {object} Gesture A press ends in `click`, or in any number of `drag` and then `drop` or `cancel`.
 * @property {(pointer: Pointer) => void} [click]
 * @property {(pointer: Pointer) => void} [drag]
 * @property {(pointer: Pointer) => void} [drop]
 * @property {() => void} [cancel]
 *
 * @typedef {object} Handlers What a screen does with the pointer.
 * @property {(pointer: Pointer) => Gesture | undefined} [press] Without a gesture, the drag pans.
 * @property {(pointer: Pointer) => void} [rightClick]
 * @property {(pointer: Pointer) => string} [cursor]
 *
 * @typedef {import("./viewer.js").Viewer} Viewer
 */

const DRAG_PX = 4;
/** @type {Record<string, number>} */
const SLACK_PX = { touch: 8, pen: 2 };
const DOUBLE_CLICK_MS = 500;
const [WHEEL_PX_PER_DOUBLING, WHEEL_LINE_PX, PINCH_GAIN] = [350, 33, 4];
const WINDOW_DRAG_PX = 300;
const [MAIN, MIDDLE, RIGHT, ERASER] = [0, 1, 2, 5];

// Once a pen has been seen, a touch may be the hand that holds it. From then on, touches only move the view.
let hasPen = false;

/**
 * @param {HTMLElement} element
 * @param {Viewer} viewer
 * @param {() => Handlers} handlers
 * @param {AbortSignal} signal
 */
export function trackPointer(element, viewer, handlers, signal) {
  /** @type {{id: number, start: Pointer, gesture: Gesture, dragged: boolean} | null} */
  let press = null;
  /** @type {Map<number, number[]>} Where each finger is in the pane. */
  const fingers = new Map();
  let spaceHeld = false;
  let lastClick = { button: -1, time: 0, screen: [0, 0] };

  /** @type {(event: MouseEvent & {pointerType?: string}) => Pointer} */
  function pointerOf({ clientX, clientY, shiftKey: shift, altKey: alt, pointerType = "" }) {
    const { left, top } = element.getBoundingClientRect();
    const screen = [clientX - left, clientY - top];
    return { screen, at: viewer.camera.toImage(screen), shift, alt, slack: SLACK_PX[pointerType] ?? 0 };
  }

  /** @type {(event: PointerEvent, start: Pointer) => Gesture | undefined} */
  function gestureFor({ button, pointerType }, start) {
    if (button === RIGHT) return { ...windowing(viewer, start), click: handlers().rightClick };
    if (button === ERASER) return { click: handlers().rightClick };
    if (button !== MAIN && button !== MIDDLE) return undefined;
    const pans = button === MIDDLE || spaceHeld || (pointerType === "touch" && hasPen);
    return (!pans && handlers().press?.(start)) || panning(viewer, start);
  }

  /** @param {PointerEvent} event */
  function down(event) {
    const start = pointerOf(event);
    if (event.pointerType === "touch") {
      if (press && !fingers.has(press.id)) return;
      fingers.set(event.pointerId, start.screen);
      if (fingers.size > 1) return cancelPress();
    } else if (event.pointerType === "pen") {
      hasPen = true;
      cancel();
    }
    start.isSecondClick =
      event.button === lastClick.button &&
      event.timeStamp - lastClick.time < DOUBLE_CLICK_MS &&
      distance(start.screen, lastClick.screen) < DRAG_PX + start.slack;
    const gesture = !press && gestureFor(event, start);
    if (!gesture) return;
    press = { id: event.pointerId, start, gesture, dragged: false };
    element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  function move(event) {
    const pointer = pointerOf(event);
    hasPen ||= event.pointerType === "pen";
    if (fingers.has(event.pointerId)) {
      const before = [...fingers.values()];
      fingers.set(event.pointerId, pointer.screen);
      if (fingers.size === 2) return pinch(viewer, before, [...fingers.values()]);
    }
    if (press?.id === event.pointerId) {
      press.dragged ||= distance(pointer.screen, press.start.screen) >= DRAG_PX + pointer.slack;
      if (press.dragged) press.gesture.drag?.(pointer);
    } else element.style.cursor = (!spaceHeld && handlers().cursor?.(pointer)) || "grab";
    viewer.set({ pointer: pointer.at, isUnderFinger: fingers.size === 1 && Boolean(press?.gesture.drop) });
  }

  /** @param {PointerEvent} event */
  function up(event) {
    fingers.delete(event.pointerId);
    if (press?.id !== event.pointerId) return;
    const { gesture, dragged, start } = press;
    press = null;
    lastClick = { button: dragged ? -1 : event.button, time: event.timeStamp, screen: start.screen };
    if (dragged) gesture.drop?.(pointerOf(event));
    else gesture.click?.(start);
  }

  /** @param {PointerEvent} event */
  function lose({ pointerId }) {
    fingers.delete(pointerId);
    if (press?.id === pointerId) cancelPress();
  }

  function cancelPress() {
    press?.gesture.cancel?.();
    press = null;
  }

  function cancel() {
    cancelPress();
    fingers.clear();
  }

  /** @param {WheelEvent} event */
  function wheel(event) {
    event.preventDefault();
    // A touchpad's pinch arrives as small steps with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : event.ctrlKey ? PINCH_GAIN : 1);
    viewer.zoomBy(2 ** clamp(-pixels / WHEEL_PX_PER_DOUBLING, -1, 1), pointerOf(event).at);
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    // Letting go of Alt would otherwise open the browser's menu.
    if (event.key === "Alt") event.preventDefault();

    if (event.code === "Space") {
      spaceHeld = event.type === "keydown";
      element.style.cursor = spaceHeld ? "grab" : "";
    } else if (press?.dragged && event.type === "keydown") {
      // A command in the middle of a drag would act on marks that are still in the air.
      event.stopPropagation();
      if (event.key === "Escape") cancel();
    }
  }

  function blur() {
    cancel();
    spaceHeld = false;
  }

  element.addEventListener("pointerdown", down, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", up, { signal });
  element.addEventListener("pointercancel", lose, { signal });
  element.addEventListener("pointerleave", () => viewer.set({ pointer: null }), { signal });
  element.addEventListener("wheel", wheel, { signal, passive: false });
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  addEventListener("keydown", key, { signal, capture: true });
  addEventListener("keyup", key, { signal, capture: true });
  addEventListener("blur", blur, { signal });
}

/** @type {(viewer: Viewer, start: Pointer) => Gesture} */
export function panning(viewer, start) {
  return { drag: ({ screen }) => viewer.bring(start.at, screen) };
}

/**
 * What was between two fingers stays between them.
 * @type {(viewer: Viewer, before: number[][], after: number[][]) => void}
 */
function pinch(viewer, before, after) {
  const held = viewer.camera.toImage(mean(before));
  const [from, to] = [before, after].map(([first, second]) => Math.max(distance(first, second), 1));
  viewer.zoomBy(to / from, held);
  viewer.bring(held, mean(after));
}

/** @type {(viewer: Viewer, start: Pointer) => Gesture} */
function windowing(viewer, start) {
  const { window } = viewer;
  return {
    drag({ screen }) {
      const [right, down] = minus(screen, start.screen).map((pixels) => pixels / WINDOW_DRAG_PX);
      viewer.adjustWindow(-down, 2 * right, window);
    },
    cancel: () => viewer.set({ window }),
  };
}
