import { centreOf, shifted, sizeOf } from "../geometry/plane.js";

/** @typedef {import("../geometry/plane.js").Coordinates} Coordinates */

/** Which part of an image a canvas shows. It never changes: each move makes a new one. */
export class Camera {
  /**
   * @param {Coordinates} size Of the canvas, in CSS pixels.
   * @param {Coordinates} centre In the image.
   * @param {number} zoom CSS pixels to an image pixel.
   * @param {Coordinates} stretch A further factor for each axis.
   */
  constructor(size, centre, zoom, stretch = [1, 1]) {
    this.size = size;
    this.centre = centre;
    this.zoom = zoom;
    this.stretch = stretch;
    this.scale = stretch.map((factor) => factor * zoom);
    /** The rectangle of the image that is on show. */
    this.view = this.toImage([0, 0, ...size]);
  }

  /** @param {{size?: Coordinates, centre?: Coordinates, zoom?: number, stretch?: Coordinates}} changes */
  with({ size = this.size, centre = this.centre, zoom = this.zoom, stretch = this.stretch }) {
    return new Camera(size, centre, zoom, stretch);
  }

  /** @param {Coordinates} shape */
  toScreen(shape) {
    return shape.map((value, n) => (value - this.centre[n % 2]) * this.scale[n % 2] + this.size[n % 2] / 2);
  }

  /** @param {Coordinates} shape */
  toImage(shape) {
    return shape.map((value, n) => (value - this.size[n % 2] / 2) / this.scale[n % 2] + this.centre[n % 2]);
  }

  /**
   * The whole rectangle, as large as it would fit without the stretch.
   * @param {Coordinates} rectangle
   */
  showing(rectangle, margin = 0) {
    const zooms = sizeOf(rectangle).map((side, n) => Math.max(this.size[n] - 2 * margin, 1) / side);
    return this.with({ centre: centreOf(rectangle), zoom: Math.min(...zooms) });
  }

  /**
   * A new zoom that leaves one place where it is on the screen.
   * @param {number} zoom
   * @param {Coordinates} fixed In the image.
   */
  zoomed(zoom, fixed) {
    const centre = fixed.map((value, n) => value + ((this.centre[n] - value) * this.zoom) / zoom);
    return this.with({ zoom, centre });
  }

  /** @param {Coordinates} by How far the view moves, in CSS pixels. */
  panned(by) {
    return this.with({ centre: shifted(this.centre, [by[0] / this.scale[0], by[1] / this.scale[1]]) });
  }
}
