import assert from "node:assert/strict";

/** Numbers, or lists of them at any depth, that differ by no more than `within`. */
export function assertNear(actual, expected, within = 1e-9) {
  const [ours, theirs] = [actual, expected].map((value) => [value].flat(Infinity));
  const message = `${JSON.stringify(actual)} is not within ${within} of ${JSON.stringify(expected)}`;
  assert.ok(
    ours.length === theirs.length && ours.every((value, n) => Math.abs(value - theirs[n]) <= within),
    message,
  );
}
