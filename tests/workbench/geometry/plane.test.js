import assert from "node:assert/strict";
import { test } from "node:test";
import {
  boundsOf,
  centreOf,
  cheapest,
  clipped,
  encloses,
  mainAxis,
  moveWithin,
  shifted,
} from "../../../frontend/workbench/geometry/plane.js";
import { assertNear } from "./near.js";

const FRAME = [0, 0, 200, 100];

test("points and boxes are moved, centred and clipped alike", () => {
  assert.deepEqual(shifted([1, 2], [10, 20], 2), [21, 42]);
  assert.deepEqual(shifted([1, 2, 3, 4], [10, 20]), [11, 22, 13, 24]);
  assert.deepEqual(centreOf([1, 2]), [1, 2]);
  assert.deepEqual(centreOf([0, 0, 4, 10]), [2, 5]);
  assert.deepEqual(clipped([-5, 50, 250, 150], FRAME), [0, 50, 200, 100]);
  assert.deepEqual(
    boundsOf([
      [5, 9],
      [1, 2, 3, 4],
    ]),
    [1, 2, 5, 9],
  );
});

test("a group stops at the frame's edge as one, and still slides along it", () => {
  assert.deepEqual(
    moveWithin(
      [
        [10, 10],
        [50, 90],
      ],
      [-30, 5],
      FRAME,
    ),
    [-10, 5],
  );
  assert.deepEqual(moveWithin([[150, 10, 190, 20]], [30, -30], FRAME), [10, -10]);
});

test("a lasso leaves out what lies in its bay", () => {
  const horseshoe = [
    [0, 0],
    [9, 0],
    [9, 9],
    [6, 9],
    [6, 3],
    [3, 3],
    [3, 9],
    [0, 9],
  ];
  const places = [
    [1, 6],
    [4.5, 6],
    [8, 6],
    [4.5, 1],
    [10, 3],
    [-1, 3],
  ];
  assert.deepEqual(
    places.map((place) => encloses(horseshoe, place)),
    [true, false, true, true, false, false],
  );
});

test("the main axis points rightwards or downwards, whichever way its vectors do", () => {
  for (let degrees = -40; degrees < 135; degrees += 10) {
    const axis = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
    assertNear(mainAxis([-3, -1].map((length) => shifted([0, 0], axis, length))), axis);
  }
});

test("the cheapest item must be under the limit, and the first wins a tie", () => {
  assert.equal(cheapest([3, -1, 1], Math.abs), -1);
  assert.equal(cheapest([3, 2], Math.abs, 2), undefined);
  assert.equal(
    cheapest([1], () => Infinity),
    undefined,
  );
});
