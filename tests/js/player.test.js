import assert from "node:assert/strict";
import { afterEach, beforeEach, test } from "node:test";
import { LATENCY, pass, sounded, stage } from "./audio-stand-in.js";

const { Player } = await import("../../static/js/player.js");
const settle = () => new Promise(setImmediate);
const [HIGH_CLICK, LOW_CLICK] = [76, 77];

/** A rising note on each beat, after a pickup of so many beats. */
function scale({ bars = 2, pulses = 4, tempo = 120, from = 40, pickup = 0, instrument = "piano" } = {}) {
  const beat = 60 / tempo;
  const beats = Array.from({ length: bars * pulses + pickup }, (_, count) => count * beat);
  const lines = [...new Set([0, ...Array.from({ length: bars + 1 }, (_, bar) => pickup + bar * pulses)])];
  return {
    tempo,
    pulses,
    duration: beats.length * beat,
    notes: beats.map((start, count) => [start, beat, from + count, 80, "chords"]),
    parts: [{ name: "chords", label: "Keys", instrument, level: 100, muted: false }],
    bars: lines.slice(1).map((end, bar) => ({ start: lines[bar] * beat, end: end * beat, clicks: beats.slice(lines[bar], end) })),
  };
}

const pitches = () => sounded().map(({ pitch }) => pitch);
const gaps = (notes = sounded()) => notes.slice(1).map(({ when }, place) => Number((when - notes[place].when).toFixed(3)));

let player;
async function begin(score, settings = {}) {
  Object.assign(player.load(score), settings);
  await player.play();
  await settle();
}

beforeEach(() => {
  Object.assign(stage, { sources: [], fetched: [], offline: false, held: null });
  player = new Player();
});
afterEach(() => player.stop());

test("a score is played once, in time, and the iPhone's silent switch does not mute it", async () => {
  await begin(scale());
  pass(5);
  assert.deepEqual(pitches(), [40, 41, 42, 43, 44, 45, 46, 47]);
  assert.deepEqual(gaps(), Array(7).fill(0.5));
  assert.equal(player.playing, false);
  assert.equal(navigator.audioSession.type, "playback");
});

test("slowing down while it plays loses no note and repeats none", async () => {
  await begin(scale());
  pass(1.06 + 0.24);
  player.tempo = 60;
  pass(8);
  assert.deepEqual(pitches(), [40, 41, 42, 43, 44, 45, 46, 47]);
  assert.deepEqual(gaps(), [0.5, 0.5, 0.76, 1, 1, 1, 1]);
});

test("chosen bars go round with no gap", async () => {
  player.load(scale({ bars: 4, pulses: 3 })).setBars(1, 1);
  await begin(player.score, { loop: true });
  pass(3.7);
  assert.deepEqual(pitches(), [43, 44, 45, 43, 44, 45, 43, 44]);
  assert.deepEqual(gaps(), Array(7).fill(0.5));
});

test("bars that are chosen elsewhere while it plays are gone to at once", async () => {
  await begin(scale({ bars: 4, pulses: 2 }), { loop: true });
  pass(0.3);
  player.setBars(2, 2);
  pass(1.8);
  assert.deepEqual(pitches(), [40, 44, 45, 44, 45]);
});

test("switching the loop off at the last moment takes back the next pass", async () => {
  await begin(scale({ bars: 1 }), { loop: true });
  pass(1.96);
  player.loop = false;
  pass(2);
  assert.deepEqual(pitches(), [40, 41, 42, 43]);
  assert.equal(player.playing, false);
});

for (const queuedAfter of [0.2, 1.96]) {
  test(`the next chorus takes over on the beat, in its own key and tempo, if queued after ${queuedAfter} s`, async () => {
    const next = scale({ from: 60 });
    const wraps = [];
    player.addEventListener("wrap", ({ detail }) => wraps.push([detail.number, player.score === next, player.tempo]));
    player.load(scale()).setBars(1, 1);
    await begin(player.score, { loop: true });
    pass(queuedAfter);
    player.queue(next, { tempo: 150 });
    await settle();
    pass(4 - queuedAfter);
    assert.deepEqual(pitches(), [44, 45, 46, 47, 64, 65, 66, 67, 64]);
    assert.deepEqual(gaps(), [0.5, 0.5, 0.5, 0.5, 0.4, 0.4, 0.4, 0.4]);
    assert.deepEqual(wraps, [[1, true, 150], [2, true, 150]]);
  });
}

test("a faster tempo queued in the instant between a wrap and its being heard waits for the next", async () => {
  await begin(scale({ bars: 1 }), { loop: true });
  pass(2.08);
  player.queue(player.score, { tempo: 240 });
  pass(2.6);
  assert.deepEqual(gaps(), [...Array(8).fill(0.5), 0.25, 0.25]);
  assert.equal(player.tempo, 240);
});

test("the count-in and the metronome keep the score's meter and the player's speed", async () => {
  const counted = [];
  player.addEventListener("count", ({ detail }) => counted.push(detail));
  await begin({ ...scale({ pulses: 3 }), notes: [] }, { countIn: 1, metronome: true, rate: 0.5 });
  pass(10);
  assert.deepEqual(pitches(), Array(3).fill([HIGH_CLICK, LOW_CLICK, LOW_CLICK]).flat());
  assert.deepEqual(gaps(), Array(8).fill(1));
  assert.deepEqual(counted, [3, 2, 1, 0]);
});

test("a count-in goes on up to a pickup", async () => {
  await begin(scale({ pulses: 3, pickup: 1 }), { countIn: 1 });
  pass(3.2);
  assert.deepEqual(pitches(), [HIGH_CLICK, LOW_CLICK, LOW_CLICK, HIGH_CLICK, LOW_CLICK, 40, 41]);
  assert.deepEqual(gaps(), Array(6).fill(0.5));
});

test("after a stall the late notes are dropped, and the rest keep their places", async () => {
  await begin(scale(), { loop: true });
  pass(0.1);
  pass(9.1, { stalled: true });
  pass(1);
  assert.deepEqual(pitches(), [40, 43, 44]);
  assert.deepEqual(gaps(), [9.5, 0.5]);
});

test("a time stamp is placed by what was leaving the speakers then, however late it is looked up", async () => {
  await begin(scale({ bars: 1 }), { loop: true });
  pass(1.56 + LATENCY + 0.01);
  const stamp = performance.now();
  player.rate = 0.5;
  pass(6);
  const { pass: found, seconds } = player.locate(stamp);
  assert.deepEqual([found.number, seconds.toFixed(2)], [0, "1.51"]);
  assert.equal(player.locate(performance.now()).pass.number, 2);
});

test("muting is heard at once and outlasts a new score, unless that score sets the part itself", async () => {
  await begin(scale());
  pass(0.2);
  player.mixer.setMuted("chords", true);
  assert.equal(sounded()[0].gain, 0);
  player.load(scale({ from: 50 }));
  assert.equal(player.mixer.isMuted("chords"), true);
  const quiet = scale();
  quiet.parts[0].level = 40;
  player.load(quiet);
  assert.equal(player.mixer.level("chords"), 40);
});

test("a score swapped in at another tempo goes on from the same beat", async () => {
  await begin(scale());
  pass(1.3);
  player.load(scale({ tempo: 60 }));
  assert.equal(player.position.toFixed(2), "2.48");
});

test("only the opening is fetched before Play, then what follows in order, and Stop while they are on their way keeps it silent", async () => {
  let arrive;
  stage.held = new Promise((resolve) => (arrive = resolve));
  player.load(scale({ bars: 12, instrument: "flute" }));
  const playing = player.play(20);
  assert.equal(player.waiting, true);
  player.stop();
  arrive();
  await playing;
  await settle();
  pass(1);
  const flute = stage.fetched.filter((name) => name.startsWith("flute"));
  assert.deepEqual(flute, ["flute/40", "flute/80", "flute/84", "flute/88"]);
  assert.deepEqual(pitches(), []);
});

test("with no connection Play says so, and works when pressed again", async () => {
  let errors = 0;
  player.addEventListener("error", () => errors++);
  stage.offline = true;
  await begin(scale({ instrument: "organ" }));
  assert.deepEqual([errors, player.playing], [1, false]);
  stage.offline = false;
  await begin(player.score);
  pass(0.2);
  assert.deepEqual(sounded().map(({ instrument }) => instrument), ["organ"]);
});
