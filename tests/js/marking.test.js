import assert from "node:assert/strict";
import { test } from "node:test";
import { Marking } from "../../static/js/practice/marking.js";
import { Strikes } from "../../static/js/practice/strikes.js";
import { weakBars } from "../../static/js/practice/weak-bars.js";

const bars = ["D:min7", "G:7", "G:7"].map((harte, index) => ({ start: 2 * index, end: 2 * index + 2, cells: [{ index, harte, start: 2 * index, end: 2 * index + 2 }] }));
const score = { key: "C major", tonic: 0, tempo: 120, notes: [], changes: [0, 1], bars };
const pass = (at, cause = "start", more = {}) => ({ score, from: 0, to: 6, at, rate: 1, cause, ...more });

function drain(marking, time) {
  const sent = [];
  marking.advance(time);
  for (let next; (next = marking.next()); next.onReply({ mark: "on time", offset: 0, clean: true })) sent.push(next.message);
  return sent;
}

function started() {
  const marking = new Marking({ marked() {}, foreseen() {}, ended() {} });
  marking.plan(pass(10), [1, 3]);
  return marking;
}

function played(marking, ...times) {
  for (const time of times) {
    marking.down(60, time);
    marking.up(60, time + 0.25);
  }
  return marking;
}

test("the same is sent whether the server keeps up or answers long after", () => {
  const [prompt, late] = [played(started(), 10, 11.75), played(started(), 10, 11.75)];
  const lastOfEach = (sent) => [...new Map(sent.map((message) => [message.chord, { ...message, token: "" }])).values()];
  const sent = lastOfEach([10.7, 12.2, 12.7, 15.5, 16.2].flatMap((time) => drain(prompt, time)));
  assert.deepEqual(sent, lastOfEach(drain(late, 90)));
  assert.deepEqual([sent[1].presses, sent[1].length, sent[1].bar, sent[2].marks.length], [[[-2, -1.75, 60], [-0.25, 0, 60]], 4, 2, 2]);
});

test("with nobody playing it is a backing track", () => {
  const marking = started();
  assert.deepEqual(drain(marking, 20), []);
  assert.equal(marking.waiting, false);
});

test("a chorus that is stopped or changes tempo is marked, but does not count", () => {
  const [stopped, retimed] = [played(started(), 10), played(started(), 10)];
  stopped.stop(11.5);
  retimed.plan(pass(11.5, "retime", { from: 1.5, rate: 2 }), [1, 3]);
  played(retimed, 11.75);
  assert.deepEqual(drain(stopped, 20).map(({ chord }) => chord), ["D:min7"]);
  assert.deepEqual(drain(retimed, 20).map(({ chord }) => chord), ["D:min7", "G:7"]);
});

test("a chorus that is planned again replaces the first plan, and follows the last chord", () => {
  const marking = played(started(), 10, 16);
  marking.plan(pass(16, "wrap"), [1, 3]);
  marking.plan(pass(16, "wrap", { rate: 2 }), [1, 3]);
  const sent = drain(marking, 30);
  assert.deepEqual(sent.flatMap(({ tempo }) => tempo ?? []), [120, 240]);
  assert.deepEqual([sent[1].after, sent[3].before], ["D:min7", "G:7"]);
});

test("weak bars come worst first, with the bar that leads into them", () => {
  const marks = ["on time", "late", "on time", "on time", "wrong", "missed"].map((mark, bar) => ({ bar, mark }));
  assert.deepEqual(weakBars(marks, 6).map(({ first, last }) => [first, last]), [[3, 5], [0, 1]]);
});

function chordsOf(...events) {
  const chords = new Map();
  const strikes = new Strikes({ chord: ({ id, notes }) => chords.set(id, notes), rest() {} });
  for (const [time, kind, value] of events.flat().sort((one, other) => one[0] - other[0])) strikes[kind](value, time);
  strikes.advance(Infinity);
  return [...chords.values()];
}

const struck = (time, notes, held = 150) => notes.flatMap((note) => [[time, "down", note], [time + held, "up", note]]);
const PEDAL = [[0, "pedal", true]];

test("a bass under the pedal belongs to the chord above it, and not to the next bass", () => {
  assert.deepEqual(chordsOf(PEDAL, struck(10, [38, 45]), struck(900, [53, 57, 60])), [[38, 45, 53, 57, 60]]);
  assert.deepEqual(chordsOf(PEDAL, struck(10, [41, 57, 60]), struck(600, [43, 59, 62])), [[41, 57, 60], [43, 59, 62]]);
  assert.deepEqual(chordsOf(PEDAL, struck(10, [53, 57, 60, 64]), struck(400, [53, 57, 59, 64])), [[53, 57, 60, 64], [53, 57, 59, 64]]);
  assert.deepEqual(chordsOf(PEDAL, struck(10, [50, 60]), struck(900, [43, 53])), [[50, 60], [43, 53]]);
});

test("a chord held a little into the next is no part of it", () => {
  assert.deepEqual(chordsOf(struck(0, [52, 57, 60], 560), struck(500, [43, 50, 59], 400)), [[52, 57, 60], [43, 50, 59]]);
});
