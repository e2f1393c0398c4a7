import assert from "node:assert/strict";
import { test } from "node:test";
import {
  blurred,
  following,
  indexOf,
  median,
  quantiles,
  summit,
  valueAt,
} from "../../../frontend/workbench/geometry/series.js";
import { assertNear } from "./near.js";

test("quantiles sort by value and interpolate", () => {
  assert.equal(median([100, 9, 20, 1]), 14.5);
  assert.deepEqual(quantiles([10, 0], [0, 0.25, 1]), [0, 2.5, 10]);
});

test("indexOf undoes valueAt, and both stop at the ends", () => {
  const rising = [0, 10, 40];
  for (const index of [0, 0.3, 1, 1.5, 2]) assertNear(indexOf(rising, valueAt(rising, index)), index);
  assert.deepEqual([valueAt(rising, -1), valueAt(rising, 9)], [0, 40]);
  assert.deepEqual([indexOf(rising, -5), indexOf(rising, 99)], [0, 2]);
});

test("blurring leaves a level series level, at its ends too", () => {
  assertNear(blurred([7, 7, 7], 2), [7, 7, 7]);
});

test("a summit lies between the samples", () => {
  assertNear(
    summit(
      [0, 1, 2].map((x) => -((x - 1.3) ** 2)),
      1,
    ),
    1.3,
  );
  assert.equal(summit([3, 2, 1], 0), 0);
});

test("a ring is entered at either end, and wraps", () => {
  assert.deepEqual(
    [following(-1, 1, 3), following(-1, -1, 3), following(2, 1, 3), following(0, -1, 3)],
    [0, 2, 0, 2],
  );
});
