import { boundsOf, centreOf, clamp, clipped, minus, sizeOf } from "../geometry/plane.js";
import { directionAcross } from "../geometry/ribbon.js";
import { Store } from "../../lib/store.js";
import { Camera } from "./camera.js";
import { samplerOf } from "./pixels.js";
import { preferences } from "./preferences.js";
import { shadesFor, surroundingsOf, windowFor } from "./tone.js";

/** @typedef {import("../geometry/plane.js").Coordinates} Coordinates */

const MARGIN = 20;
const STEP_PX = 60;
const MAX_ZOOM = 64;
const STRETCHES = [1, 2, 4];
// Going to one mark zooms in at least this much further than the opening view.
const CLOSE_UP = 2;
const [CELLS_IN_ZONE, MAX_CELLS] = [24, 200];

/** How one image is being looked at. Panes that share a viewer move together. */
export class Viewer extends Store {
  camera = new Camera([0, 0], [0, 0], 1);
  marksHidden = false;
  /** @type {Coordinates | null} Where the pointer is in the image. */
  pointer = null;
  /** Whether a finger hides the place that it is working on. */
  isUnderFinger = false;
  /** @type {{key: string, look: import("./paint.js").Look} | undefined} */
  #cached;
  /** @type {import("./tone.js").Surroundings | undefined} */
  #surroundings;
  /** @type {Coordinates | null} Stays fitted when the panes change size, until the view is moved. */
  #fitted;

  /**
   * @param {import("./pixels.js").Picture} picture
   * @param {Coordinates | null} zone
   * @param {Coordinates[]} shapes Shown at first even if they lie outside the zone.
   */
  constructor(picture, zone, shapes) {
    super();
    this.picture = picture;
    /** @type {import("../geometry/ribbon.js").Brightness} */
    this.brightness = (blur) => samplerOf(picture, blur);
    this.frame = [0, 0, picture.width, picture.height];
    this.home = this.#fitted = zone ? boundsOf([zone, ...shapes]) : this.frame;
    this.fittedWindow = zone ? windowFor(picture, this.home) : picture.range;
    this.window = this.fittedWindow;
  }

  get look() {
    const { picture, window } = this;
    const { gamma, inverted, localContrast } = preferences;
    const key = String([window, gamma, inverted, localContrast]);
    if (this.#cached?.key !== key) {
      const cell = Math.max(longSide(this.home) / CELLS_IN_ZONE, longSide(this.frame) / MAX_CELLS);
      const surroundings = localContrast ? (this.#surroundings ??= surroundingsOf(picture, cell)) : null;
      const shades = shadesFor(picture.depth, window, gamma, inverted);
      this.#cached = { key, look: { picture, window, shades, surroundings } };
    }
    return this.#cached.look;
  }

  /** @param {Coordinates} size */
  resize(size) {
    if (String(size) === String(this.camera.size)) return;

    this.camera = this.camera.with({ size });
    if (this.#fitted) this.fit(this.#fitted);
    else this.changed();
  }

  /** @param {Camera} camera */
  moveTo(camera) {
    this.#fitted = null;
    this.set({ camera: camera.with({ centre: clipped(camera.centre, this.frame) }) });
  }

  /** @param {Coordinates} rectangle */
  fit(rectangle) {
    this.moveTo(this.camera.with({ stretch: [1, 1] }).showing(rectangle, MARGIN));
    this.#fitted = rectangle;
  }

  /** @param {number} factor */
  zoomBy(factor, fixed = this.camera.centre) {
    const least = this.camera.showing(this.frame, MARGIN).zoom / 2;
    this.moveTo(this.camera.zoomed(clamp(this.camera.zoom * factor, least, MAX_ZOOM), fixed));
  }

  /**
   * Centre a shape, close enough to judge it and far enough to see all of it.
   * @param {Coordinates} shape
   */
  goTo(shape) {
    const close = Math.max(this.camera.zoom, CLOSE_UP * this.camera.showing(this.home, MARGIN).zoom);
    const whole = this.camera.showing(boundsOf([shape]), 3 * MARGIN).zoom;
    this.moveTo(this.camera.with({ centre: centreOf(shape), zoom: Math.min(close, whole, MAX_ZOOM) }));
  }

  /**
   * Pan until a place in the image is at a place in the pane.
   * @param {Coordinates} place
   * @param {Coordinates} screen
   */
  bring(place, screen) {
    this.moveTo(this.camera.panned(minus(this.camera.toScreen(place), screen)));
  }

  /** @param {Coordinates} direction */
  step(direction) {
    this.moveTo(this.camera.panned(direction.map((way) => way * STEP_PX)));
  }

  cycleStretch() {
    const now = STRETCHES.indexOf(Math.max(...this.camera.stretch));
    const factor = STRETCHES[(now + 1) % STRETCHES.length];
    const [x, y] = directionAcross(this.brightness, clipped(this.camera.view, this.home));
    this.moveTo(this.camera.with({ stretch: Math.abs(x) > Math.abs(y) ? [factor, 1] : [1, factor] }));
  }

  /**
   * @param {number} brighter In widths of the window.
   * @param {number} harder In halvings of its width.
   */
  adjustWindow(brighter, harder, [black, white] = this.window) {
    const { depth } = this.picture;
    const half = clamp((white - black) * 2 ** -harder, 2, 2 * depth) / 2;
    const level = clamp((black + white) / 2 - brighter * (white - black), 0, depth);
    this.set({ window: [level - half, level + half] });
  }

  fitWindow() {
    this.set({ window: windowFor(this.picture, this.camera.view) });
  }

  resetTone() {
    this.window = this.fittedWindow;
    preferences.choose({ gamma: 1, inverted: false, localContrast: false });
    this.changed();
  }
}

/** @param {Coordinates} rectangle */
const longSide = (rectangle) => Math.max(...sizeOf(rectangle));
