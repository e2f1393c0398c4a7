/** An image with marks over it, each on a canvas of its own so that editing does not repaint the pixels. */

import { contains, DIRECTIONS } from "../geometry/plane.js";
import { html } from "../../lib/html.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { Camera } from "./camera.js";
import { ACCENT, trace } from "./ink.js";
import { paintPicture } from "./paint.js";
import { trackPointer } from "./pointer.js";
import { preferences } from "./preferences.js";

/**
 * @typedef {import("./viewer.js").Viewer} Viewer
 * @typedef {(context: CanvasRenderingContext2D, camera: Camera) => void} Draw
 * @typedef {import("./pointer.js").Handlers & {draw: Draw, focus?: number[]}} Layer `focus` is for the loupe.
 */

const [LOUPE_PX, LOUPE_POWER, MINIMAP_PX, INSET_MARGIN_PX] = [200, 3, 132, 10];

/**
 * Marks are drawn again whenever this renders.
 * @param {{viewer: Viewer, label: string, layer: Layer, hasMinimap?: boolean}} props
 */
export function Pane({ viewer, label, layer, hasMinimap = true }) {
  const root = useRef(/** @type {HTMLElement | null} */ (null));
  const latest = useRef({ layer, repaint() {} });
  latest.current.layer = layer;

  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (root.current);
    const surface = /** @type {HTMLElement} */ (element.firstElementChild);
    const [pixels, marks, loupe, minimap] = [...element.querySelectorAll("canvas")].map(painterOf);
    const lifetime = new AbortController();
    let frame = 0;

    function paint() {
      cancelAnimationFrame(frame);
      frame = 0;
      const { camera, look, marksHidden } = viewer;
      const { layer } = latest.current;
      /** @type {Draw} */
      const drawPixels = (context, camera) => paintPicture(context, camera, look);
      /** @type {Draw} */
      const drawMarks = (context, camera) => void (marksHidden || layer.draw(context, camera));
      pixels(camera, [camera, look], drawPixels);
      marks(camera, [camera, layer, marksHidden, preferences.guides], drawMarks);
      const focus = preferences.loupe
        ? (viewer.pointer ?? layer.focus)
        : viewer.isUnderFinger && viewer.pointer;
      const closer =
        focus && camera.with({ size: [LOUPE_PX, LOUPE_PX], centre: focus, zoom: camera.zoom * LOUPE_POWER });
      loupe(closer || null, [closer], drawPixels, drawMarks, drawCrosshair);
      const overview = hasMinimap && preferences.minimap && needsMinimap(viewer) ? overviewOf(viewer) : null;
      minimap(overview, [camera, look], drawPixels, (context, overview) =>
        outline(context, overview.toScreen(camera.view)),
      );
      surface.dataset.view = camera.view.join(" ");
    }

    function measure() {
      const { width, height } = element.getBoundingClientRect();
      viewer.resize([Math.round(width), Math.round(height)]);
    }

    const repaint = () => void (frame ||= requestAnimationFrame(paint));
    latest.current.repaint = repaint;
    const subscriptions = [viewer, preferences].map((store) => store.subscribe(repaint));
    trackPointer(surface, viewer, () => latest.current.layer, lifetime.signal);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => {
      for (const end of subscriptions) end();
      observer.disconnect();
      lifetime.abort();
      cancelAnimationFrame(frame);
      // A canvas's memory would otherwise wait for the garbage collector, which does not see its size.
      for (const canvas of element.querySelectorAll("canvas")) canvas.width = 0;
    };
  }, [viewer]);
  useLayoutEffect(() => latest.current.repaint());

  /** @param {PointerEvent} event */
  function steer(event) {
    if (event.buttons !== 1) return;
    const centre = overviewOf(viewer).toImage([event.offsetX, event.offsetY]);
    viewer.moveTo(viewer.camera.with({ centre }));
  }

  return html`<div class="pane" ref=${root}>
    <div class="surface" role="application" tabindex="0" aria-label=${label}><canvas /><canvas /></div>
    <canvas class="inset loupe" hidden />
    <canvas class="inset minimap" hidden onPointerDown=${steer} onPointerMove=${steer} />
  </div>`;
}

/**
 * A function that paints a canvas in CSS pixels if any of `inputs` has changed, or hides it without a camera.
 * @param {HTMLCanvasElement} canvas
 * @returns {(camera: Camera | null, inputs: unknown[], ...draws: Draw[]) => void}
 */
function painterOf(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {unknown[]} */
  let painted = [];
  return (camera, inputs, ...draws) => {
    canvas.hidden = !camera;
    if (!camera || [devicePixelRatio, ...inputs].every((input, n) => input === painted[n])) return;
    painted = [devicePixelRatio, ...inputs];
    const [width, height] = camera.size.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, {
        width: `${width / devicePixelRatio}px`,
        height: `${height / devicePixelRatio}px`,
      });
    }
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    for (const draw of draws) draw(context, camera);
  };
}

/** @param {Viewer} viewer */
function overviewOf({ frame, picture: { width, height } }) {
  const size = [width, height].map((side) => Math.ceil((side * MINIMAP_PX) / Math.max(width, height)));
  return new Camera(size, [0, 0], 1).showing(frame);
}

/**
 * Not with the whole image in view, nor with the whole zone in view if it would lie over that.
 * @param {Viewer} viewer
 */
function needsMinimap({ camera, home, frame }) {
  /** @param {number[]} rectangle */
  const shows = (rectangle) => contains(camera.view, rectangle) && contains(camera.view, rectangle.slice(2));
  const corner = camera.toScreen(home.slice(2));
  const covers = corner.every((value, n) => value > camera.size[n] - MINIMAP_PX - INSET_MARGIN_PX);
  return !shows(frame) && !(shows(home) && covers);
}

/** @type {(context: CanvasRenderingContext2D, rectangle: number[]) => void} */
function outline(context, [left, top, right, bottom]) {
  context.beginPath();
  context.rect(left, top, right - left, bottom - top);
  trace(context, ACCENT);
}

/** @type {Draw} */
function drawCrosshair(context, { size: [width, height] }) {
  context.beginPath();
  for (const [x, y] of DIRECTIONS) {
    context.moveTo(width / 2 + 14 * x, height / 2 + 14 * y);
    context.lineTo(width / 2 + 28 * x, height / 2 + 28 * y);
  }
  trace(context, "#fff", 1);
}
