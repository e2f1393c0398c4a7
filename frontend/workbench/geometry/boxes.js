/** A box's edges are numbered as its coordinates are: left, top, right, bottom. */

import { cheapest, clamp, clipped, contains, grown, sizeOf } from "./plane.js";

export const MIN_SIDE = 0.5;

/**
 * The edge that a point is on, or the two of a corner. The middle of even a tiny box is on none.
 * @type {(box: number[], point: number[], reach: number) => number[]}
 */
export function edgesNear(box, point, reach) {
  if (!contains(grown(box, reach), point)) return [];
  return sizeOf(box).flatMap((side, axis) => {
    const depth = (/** @type {number} */ edge) => (edge < 2 ? 1 : -1) * (point[axis] - box[edge]);
    return cheapest([axis, axis + 2], depth, Math.min(reach, side / 4)) ?? [];
  });
}

/**
 * The box with some edges moved, as far as the frame and the opposite edges allow.
 * @type {(box: number[], edges: number[], by: number[], frame: number[]) => number[]}
 */
export const dragEdges = (box, edges, by, frame) =>
  box.map((value, edge) => {
    if (!edges.includes(edge)) return value;
    const [low, high] =
      edge < 2 ? [frame[edge], box[edge + 2] - MIN_SIDE] : [box[edge - 2] + MIN_SIDE, frame[edge]];
    return clamp(value + by[edge % 2], low, high);
  });

/** @param {number[]} box */
export const areaOf = (box) => sizeOf(box)[0] * sizeOf(box)[1];

/**
 * Intersection over union.
 * @type {(a: number[], b: number[]) => number}
 */
export function overlapOf(a, b) {
  const shared = areaOf(clipped(a, b));
  return shared / (areaOf(a) + areaOf(b) - shared);
}
