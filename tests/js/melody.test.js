import assert from "node:assert/strict";
import { test } from "node:test";
import { MelodyBars } from "../../static/js/library/melody-bars.js";
import { MelodyKeeper } from "../../static/js/library/melody-keeper.js";
import { MelodyNotes } from "../../static/js/library/melody-notes.js";
import { sortOut } from "../../static/js/library/files.js";

const scale = () => new MelodyNotes([[0, 1, 60], [1, 1, 62], [2, 2, 64]], () => {});

test("notes never overlap, and a nudged note steps over its neighbour", () => {
  const melody = scale();
  melody.put([3, 2, 65]);
  assert.deepEqual(melody.notes.slice(2), [[2, 1, 64], [3, 2, 65]]);
  melody.chosen = melody.notes[0];
  melody.nudge(0.5, 0);
  melody.nudge(0.5, 1);
  assert.deepEqual(melody.notes.slice(0, 3), [[1, 0.5, 62], [1.5, 0.5, 61], [2, 1, 64]]);
});

test("a recording replaces only what it covers, and can be undone", () => {
  const melody = scale();
  melody.record([[0.5, 1.5, 70]]);
  assert.deepEqual(melody.notes, [[0, 0.5, 60], [0.5, 1.5, 70], [2, 2, 64]]);
  melody.undo();
  assert.deepEqual(melody.notes, scale().notes);
  melody.redo();
  assert.equal(melody.notes[1][2], 70);
});

test("a short first bar is the end of the room for a pickup, and time follows the piece's tempos", () => {
  const bars = new MelodyBars({ bar: 4, bar_lines: [0, 1, 5, 9], bar_seconds: [0, 1, 5, 7] });
  assert.deepEqual(bars.lines(0, 12), [-3, 1, 5, 9, 13]);
  assert.deepEqual([bars.seconds(-2), bars.seconds(13), bars.beat(6)], [-2, 9, 7]);
});

function keeperWith(send) {
  const stored = new Map();
  const store = { getItem: (key) => stored.get(key), setItem: (key, value) => stored.set(key, value), removeItem: (key) => stored.delete(key) };
  return new MelodyKeeper({ draft: () => ({ notes: [1], take: [] }), send, report() {} }, store, "draft");
}

test("a draft stays in the browser until a save succeeds, and waiting changes go together", async () => {
  let sent = 0;
  const keeper = keeperWith(async () => assert.ok(sent++));
  await keeper.save();
  assert.deepEqual([keeper.standing, keeper.left.notes], ["failed", [1]]);
  await Promise.all([keeper.save(), keeper.save(), keeper.save()]);
  assert.deepEqual([keeper.standing, keeper.left, sent], ["saved", null, 2]);
});

test("after a conflict nothing is sent until the member overrules it", async () => {
  const sent = [];
  const keeper = keeperWith(async (extra) => {
    if (sent.push(extra) === 1) throw Object.assign(new Error(), { status: 409, body: { revision: "theirs" } });
  });
  await keeper.save();
  await keeper.save();
  await keeper.overrule();
  assert.deepEqual([sent, keeper.standing], [[{}, { based_on: "theirs" }], "saved"]);
});

test("files past either limit are held back by name", () => {
  const files = [1, 9, 1, 1].map((size, place) => ({ name: `file ${place}`, size }));
  assert.deepEqual(sortOut(files, 2, 5), { sent: [files[0], files[2]], tooMany: ["file 3"], tooLarge: ["file 1"] });
});
