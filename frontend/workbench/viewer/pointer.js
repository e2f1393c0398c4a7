/** Turns pointer events into gestures. Panning, zooming and windowing are the same on every screen. */

import { clamp, distance, minus } from "../geometry/plane.js";

/**
 * @typedef {object} Pointer
 * @property {number[]} at In the image.
 * @property {number[]} screen In the pane.
 * @property {boolean} shift
 * @property {boolean} alt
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
 */

const DRAG_PX = 4;
const DOUBLE_CLICK_MS = 500;
const [WHEEL_PX_PER_DOUBLING, WHEEL_LINE_PX, PINCH_GAIN] = [350, 33, 4];
const WINDOW_DRAG_PX = 300;
const [MIDDLE, RIGHT] = [1, 2];

/**
 * @param {HTMLElement} element
 * @param {import("./viewer.js").Viewer} viewer
 * @param {() => Handlers} handlers
 * @param {AbortSignal} signal
 */
export function trackPointer(element, viewer, handlers, signal) {
  /** @type {{id: number, start: Pointer, gesture: Gesture, dragged: boolean} | null} */
  let press = null;
  let spaceHeld = false;
  let lastClick = { button: -1, time: 0, screen: [0, 0] };

  /** @type {(event: MouseEvent) => Pointer} */
  function pointerOf(event) {
    const { left, top } = element.getBoundingClientRect();
    const screen = [event.clientX - left, event.clientY - top];
    return { screen, at: viewer.camera.toImage(screen), shift: event.shiftKey, alt: event.altKey };
  }

  /** @param {PointerEvent} event */
  function down(event) {
    if (press || event.button > RIGHT) return;
    const start = pointerOf(event);
    start.isSecondClick =
      event.button === lastClick.button &&
      event.timeStamp - lastClick.time < DOUBLE_CLICK_MS &&
      distance(start.screen, lastClick.screen) < DRAG_PX;
    const gesture =
      event.button === RIGHT
        ? { ...windowing(viewer, start), click: handlers().rightClick }
        : (event.button !== MIDDLE && !spaceHeld && handlers().press?.(start)) || panning(viewer, start);
    press = { id: event.pointerId, start, gesture, dragged: false };
    element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  function move(event) {
    const pointer = pointerOf(event);
    if (press?.id === event.pointerId) {
      press.dragged ||= distance(pointer.screen, press.start.screen) >= DRAG_PX;
      if (press.dragged) press.gesture.drag?.(pointer);
    } else element.style.cursor = (!spaceHeld && handlers().cursor?.(pointer)) || "grab";
    viewer.set({ pointer: pointer.at });
  }

  /** @param {PointerEvent} event */
  function up(event) {
    if (press?.id !== event.pointerId) return;
    const { gesture, dragged, start } = press;
    press = null;
    lastClick = { button: dragged ? -1 : event.button, time: event.timeStamp, screen: start.screen };
    if (dragged) gesture.drop?.(pointerOf(event));
    else gesture.click?.(start);
  }

  function cancel() {
    press?.gesture.cancel?.();
    press = null;
    spaceHeld = false;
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

    if (event.key === " ") {
      spaceHeld = event.type === "keydown";
      element.style.cursor = spaceHeld ? "grab" : "";
    } else if (press?.dragged && event.type === "keydown") {
      // A command in the middle of a drag would act on marks that are still in the air.
      event.stopPropagation();
      if (event.key === "Escape") cancel();
    }
  }

  element.addEventListener("pointerdown", down, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", up, { signal });
  element.addEventListener("pointercancel", cancel, { signal });
  element.addEventListener("pointerleave", () => viewer.set({ pointer: null }), { signal });
  element.addEventListener("wheel", wheel, { signal, passive: false });
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  addEventListener("keydown", key, { signal, capture: true });
  addEventListener("keyup", key, { signal, capture: true });
  addEventListener("blur", cancel, { signal });
}

/** @type {(viewer: import("./viewer.js").Viewer, start: Pointer) => Gesture} */
export function panning(viewer, start) {
  return {
    drag: ({ screen }) =>
      viewer.moveTo(viewer.camera.panned(minus(viewer.camera.toScreen(start.at), screen))),
  };
}

/** @type {(viewer: import("./viewer.js").Viewer, start: Pointer) => Gesture} */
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
