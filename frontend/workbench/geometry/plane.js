/**
 * Points are [x, y] and rectangles [left, top, right, bottom]. A "shape" is either.
 * @typedef {number[]} Coordinates
 */

// Left, right, up and down, in the order of the arrow keys.
// prettier-ignore
export const DIRECTIONS = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(a: Coordinates, b: Coordinates) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1];

/** @type {(a: Coordinates, b: Coordinates) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(a: Coordinates, b: Coordinates) => Coordinates} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];

/** @type {(shape: Coordinates, by: Coordinates, times?: number) => Coordinates} */
export const shifted = (shape, by, times = 1) => shape.map((value, n) => value + by[n % 2] * times);

/** @type {(shape: Coordinates) => Coordinates} */
export const centreOf = (shape) => mean([shape.slice(0, 2), shape.slice(-2)]);

/** @type {(shapes: Coordinates[]) => Coordinates} */
export const mean = (shapes) =>
  shapes[0].map((_, n) => shapes.reduce((sum, shape) => sum + shape[n], 0) / shapes.length);

/** @type {(rectangle: Coordinates) => Coordinates} */
export const sizeOf = ([left, top, right, bottom]) => [right - left, bottom - top];

/** @type {(rectangle: Coordinates, by: number) => Coordinates} */
export const grown = ([left, top, right, bottom], by) => [left - by, top - by, right + by, bottom + by];

/** @type {(rectangle: Coordinates, point: Coordinates) => boolean} */
export const contains = ([left, top, right, bottom], [x, y]) =>
  x >= left && x <= right && y >= top && y <= bottom;

/** @type {(shape: Coordinates, rectangle: Coordinates) => Coordinates} */
export const clipped = (shape, rectangle) =>
  shape.map((value, n) => clamp(value, rectangle[n % 2], rectangle[2 + (n % 2)]));

/** @param {Coordinates[]} shapes */
export function boundsOf(shapes) {
  const [xs, ys] = [0, 1].map((axis) => shapes.flatMap((shape) => shape.filter((_, n) => n % 2 === axis)));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/**
 * As much of a move as keeps all the shapes inside the frame, so that a group is never squashed at the edge.
 * @type {(shapes: Coordinates[], by: Coordinates, frame: Coordinates) => Coordinates}
 */
export function moveWithin(shapes, by, frame) {
  const bounds = boundsOf(shapes);
  return by.map((step, n) => clamp(step, frame[n] - bounds[n], frame[n + 2] - bounds[n + 2]));
}

/** @type {(polygon: Coordinates[], point: Coordinates) => boolean} */
export function encloses(polygon, [x, y]) {
  const crossings = polygon.filter(([x1, y1], n) => {
    const [x2, y2] = polygon[(n + 1) % polygon.length];
    return y1 > y !== y2 > y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1);
  });
  return crossings.length % 2 === 1;
}

/**
 * The unit vector along which these vectors spread most, rightwards or downwards.
 * @param {Coordinates[]} vectors
 */
export function mainAxis(vectors) {
  let [stretch, shear] = [0, 0];
  for (const [x, y] of vectors) {
    stretch += x * x - y * y;
    shear += 2 * x * y;
  }
  const angle = Math.atan2(shear, stretch) / 2;
  const sign = angle < -Math.PI / 4 ? -1 : 1;
  return [sign * Math.cos(angle), sign * Math.sin(angle)];
}

/**
 * The item of least cost, if any is within the limit.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} cost
 */
export function cheapest(items, cost, limit = Infinity) {
  let best;
  for (const item of items) {
    const price = cost(item);
    if (price < limit) [best, limit] = [item, price];
  }
  return best;
}
