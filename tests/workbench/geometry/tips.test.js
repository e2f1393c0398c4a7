import assert from "node:assert/strict";
import { test } from "node:test";
import { dot, shifted } from "../../../frontend/workbench/geometry/plane.js";
import { range } from "../../../frontend/workbench/geometry/series.js";
import { tipNear, tipsAlong } from "../../../frontend/workbench/geometry/tips.js";
import { assertNear } from "./near.js";

const [PITCH, PLATES] = [16, 12];

/** Plates that end on a line through the origin, turned by some degrees; dark, or else bright. */
function comb(degrees, contrast = -1) {
  const angle = (degrees * Math.PI) / 180;
  const [across, along] = [
    [Math.cos(angle), Math.sin(angle)],
    [-Math.sin(angle), Math.cos(angle)],
  ];
  const tips = range(0, PLATES).map((n) => shifted([0, 0], across, n * PITCH));
  const brightness = () => (x, y) => {
    const place = dot([x, y], across) / PITCH;
    const plate = Math.min(Math.max(Math.round(place), 0), PLATES - 1);
    const length = 1 / (1 + Math.exp(dot([x, y], along)));
    return 128 + 80 * contrast * length * Math.exp(-(((place - plate) / 0.2) ** 2));
  };
  return { tips, along, brightness };
}

for (const degrees of [0, 30, 90]) {
  for (const contrast of [-1, 1]) {
    test(`a loose stroke finds every tip at ${degrees}°, with plates ${contrast < 0 ? "dark" : "bright"}`, () => {
      const { tips, along, brightness } = comb(degrees, contrast);
      const found = tipsAlong(brightness, [shifted(tips[0], along, 9), shifted(tips.at(-1), along, -6)]);
      assertNear(found.pitch, PITCH, 0.5);
      assertNear(found.tips, tips, PITCH / 5);
    });
  }
}

test("a click snaps to the tip of its own plate, and not from afar", () => {
  const { tips, brightness } = comb(0);
  assertNear(tipNear(brightness, shifted(tips[5], [5, 6]), 60, PITCH), tips[5], PITCH / 5);
  assert.equal(tipNear(brightness, shifted(tips[5], [0, 2 * PITCH]), 60, PITCH), undefined);
});

test("a blank image has no tips", () => {
  assert.deepEqual(
    tipsAlong(
      () => () => 128,
      [
        [0, 0],
        [200, 0],
      ],
    ).tips,
    [],
  );
});
