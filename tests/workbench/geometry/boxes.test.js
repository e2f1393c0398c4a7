import assert from "node:assert/strict";
import { test } from "node:test";
import { dragEdges, edgesNear, MIN_SIDE, overlapOf } from "../../../frontend/workbench/geometry/boxes.js";

const BOX = [10, 10, 50, 30];
const FRAME = [0, 0, 100, 100];

test("a point is on an edge, on a corner's two, or on none", () => {
  assert.deepEqual(edgesNear(BOX, [8, 20], 4), [0]);
  assert.deepEqual(edgesNear(BOX, [52, 29], 4), [2, 3]);
  assert.deepEqual(edgesNear(BOX, [30, 20], 4), []);
  assert.deepEqual(edgesNear(BOX, [60, 10], 4), []);
});

test("the middle of a tiny box is on no edge, so that it can be moved", () => {
  assert.deepEqual(edgesNear([10, 10, 12, 12], [11, 11], 6), []);
});

test("an edge stops at the frame, and short of the opposite edge", () => {
  assert.deepEqual(dragEdges(BOX, [0, 1], [-99, 5], FRAME), [0, 15, 50, 30]);
  assert.deepEqual(dragEdges(BOX, [2], [-99, 5], FRAME), [10, 10, 10 + MIN_SIDE, 30]);
});

test("overlap is the shared area over the joint one", () => {
  assert.equal(overlapOf(BOX, BOX), 1);
  assert.equal(overlapOf(BOX, [30, 10, 70, 30]), 1 / 3);
  assert.equal(overlapOf(BOX, [60, 40, 70, 50]), 0);
});
