import assert from "node:assert/strict";
import { test } from "node:test";
import { plan, withMark, without } from "../../static/js/styles/marks.js";

test("a second touch extends the one chord that the first marked", () => {
  const first = withMark([[8, 9]], [3, 3]);
  assert.deepEqual(first, [[3, 3], [8, 9]]);
  assert.deepEqual(withMark(first, [1, 3]), [[1, 3], [8, 9]]);
  assert.deepEqual(without(first, [8, 9]), [[3, 3]]);
});

test("the plan tells passages from manner", () => {
  assert.equal(plan([]), "Nothing is chosen yet.");
  assert.equal(plan([[[1, 2]], [], []]), "It will learn 1 passage and the manner of 2 pieces.");
  assert.equal(plan([[]], true), "It will learn all these chords as one passage.");
  assert.equal(plan([[], []], true), "It will learn the manner of 2 pieces.");
});
