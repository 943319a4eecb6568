import assert from "node:assert/strict";
import test from "node:test";

import { Asking } from "../../static/js/composer/asking.js";

test("editing the words leaves what was set by hand", () => {
  const asking = new Asking({}, { tonic: "D" });
  asking.set("tonic", "F");
  assert.equal(asking.hear({ tonic: "D", mood: "sad" }), false);
  assert.deepEqual(asking.byHand, { tonic: "F" });
});

test("words that newly name a setting take it back, and bars take the place of a form", () => {
  const asking = new Asking({ tonic: "F", form: "AABA", tempo: "90" }, { tonic: "D" });
  assert.equal(asking.hear({ tonic: "Eb", measures: 8 }), true);
  assert.deepEqual(asking.byHand, { tempo: "90" });
});

test("an emptied number is filled in again, but an empty mood means none", () => {
  const asking = new Asking({ tempo: "90" }, {});
  asking.set("tempo", "");
  asking.set("mood", "");
  assert.deepEqual(asking.byHand, { mood: "" });
});
