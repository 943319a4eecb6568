// @ts-check
// The melody page: recording to a click, editing on a grid, and saving as it goes.
import { isTyping, post, readJson } from "../dom.js";
import { Keyboard, listenToFingers } from "../keyboard.js";
import { listenToMidi } from "../midi.js";
import { Player } from "../player.js";
import { noteOff, noteOn, playNote, preload } from "../sound.js";
import { MelodyBars } from "./melody-bars.js";
import { MelodyGrid } from "./melody-grid.js";
import { MelodyKeeper } from "./melody-keeper.js";
import { MelodyNotes, endOf } from "./melody-notes.js";

const SPARE_BARS = 4;
const RECORDED_BARS = 128; // After so many the recording stops by itself.
const UNRELEASED_BEATS = 1;

/** @returns {any} */
const byId = (id) => document.getElementById(id);
const root = byId("melody");
const setup = byId("setup")?.elements;
const blanks = setup && readJson("melody-blanks");
const storeKey = (piece) => `melody:${root.dataset.member}:${piece}`;

let saveUrl = root.dataset.saveUrl;
/** @type {any} */
let state;
/** @type {any} */
let bars;
/** @type {any} */
let melody;
let from = 0; // The beat from which playing and recording start.
let take = []; // Notes as they were played, until the server has written them down.
let recording = false;
let zero = 0; // The second, from beat 0, at which the player's score begins.
const held = new Map();

const player = new Player();
const keyboard = new Keyboard(byId("keys"), { low: 48, high: 95 });
const grid = new MelodyGrid(byId("grid"), {
  add: (beat, pitch) => edit(() => melody.put([beat, Math.max(grid.step, state.pulse), pitch])),
  move: (note, beat, pitch) => edit(() => melody.put([beat, note[1], pitch], note)),
  choose: (note) => edit(() => (melody.chosen = melody.startingAt(note[0]))),
  seek(beat) {
    if (recording) return;
    grid.setCursor((from = beat));
    if (player.playing) play();
  },
});
const keeper = new MelodyKeeper({ draft, send, report }, localStorage, storeKey(root.dataset.piece));

function draft() {
  const chosen = setup && { title: setup.title.value, meter: setup.meter.value, tempo: tempo() };
  return { notes: melody.notes, take, origin: state.origin, based_on: state.revision, ...chosen };
}

const tempo = () => Math.min(Number(setup.tempo.max), Math.max(Number(setup.tempo.min), Number(setup.tempo.value) || state.score.tempo));

async function send(extra) {
  if (take.length && !recording) {
    const played = take;
    const { notes } = await post(root.dataset.writeDownUrl, { notes: played });
    take = take.slice(played.length);
    melody.record(notes);
  }
  if (!melody.notes.length && !root.dataset.piece) return;
  const sent = melody.notes;
  const answer = await post(saveUrl, { ...draft(), take: undefined, ...extra });
  state.revision = answer.revision;
  if (!root.dataset.piece) becomePiece(answer);
  // New bar lines count beats from another place. Edits that were made meanwhile keep the old ones until a reload.
  if (answer.state && melody.notes === sent && !take.length && !recording) open(answer.state);
}

function becomePiece({ piece, urls }) {
  root.dataset.piece = piece;
  saveUrl = urls.piece_melody_save;
  keeper.key = storeKey(piece);
  history.replaceState(null, "", urls.piece_melody);
  byId("done").href = urls.piece;
  byId("harmonise").href = urls.harmonise;
  byId("setup").disabled = true;
  byId("leave").hidden = false;
}

function report(standing, message) {
  byId("standing").textContent = { saved: root.dataset.piece ? "Saved" : "", saving: "Saving…" }[standing] ?? "Not saved";
  const problem = byId("problem");
  problem.hidden = !message;
  problem.querySelector("span").textContent = `${message} Your notes are kept in this browser.`;
  byId("retry").textContent = standing === "conflict" ? "Keep the one here" : "Try again";
  byId("discard").textContent = standing === "conflict" ? "Load the other" : "Discard my changes";
  if (message) problem.scrollIntoView({ block: "nearest" });
}

function open(next) {
  state = next;
  melody = new MelodyNotes(state.notes, () => {
    draw();
    keeper.save();
  });
  measure();
  from = Math.max(bars.start, Math.min(0, state.bar_lines[1] - state.bar));
  grid.setCursor(from);
}

function measure() {
  bars = new MelodyBars(state, (setup ? tempo() / state.score.tempo : 1) * byId("speed").value);
  draw();
}

function lines(spareBars, until = 0) {
  const notes = [...melody.notes, ...take];
  const end = Math.max(until, state.bar_lines.at(-1), ...notes.map(endOf));
  return bars.lines(Math.min(0, ...notes.map(([start]) => start)), end + spareBars * state.bar);
}

function draw(until = 0) {
  const edges = lines(SPARE_BARS, until);
  const before = edges.findLastIndex((line) => line <= 0);
  const chords = state.score.bars.flatMap((bar) => bar.cells).filter((cell) => !cell.held && cell.harte !== "N");
  grid.render({
    bars: edges.slice(1).map((end, place) => [edges[place], end, Math.max(0, place - before + 1)]),
    chords: chords.map((cell) => [cell.beat, cell.symbol]),
    notes: melody.notes,
    played: take,
    chosen: melody.chosen,
  });
  byId("undo").disabled = recording || !melody.canUndo;
  byId("redo").disabled = recording || !melody.canRedo;
  byId("note-tools").disabled = recording || !melody.chosen;
  byId("speed").disabled = recording;
  if (setup) byId("setup").disabled = recording || Boolean(root.dataset.piece);
  if (!byId("pickup")) return;
  const [first] = melody.notes[0] ?? [0];
  byId("pickup").disabled = recording || !melody.notes.length;
  byId("pickup").value = edges.find((line) => line > first - 0.01) - first;
}

function edit(change) {
  if (recording) return;
  change();
  draw();
  if (!melody.chosen) return;
  playNote(melody.chosen[2], { duration: 0.4 });
  grid.reveal(melody.chosen[0], melody.chosen[2]);
}

function play() {
  const edges = lines(0, recording ? from + RECORDED_BARS * state.bar : from + state.bar);
  zero = bars.seconds(edges[0]);
  player.load(bars.score(edges, recording ? melody.notes.filter(([start]) => start < from) : melody.notes));
  player.metronome = recording;
  player.countIn = recording ? 1 : 0;
  player.play(bars.seconds(from) - zero);
}

function showTransport() {
  byId("record").setAttribute("aria-pressed", recording);
  byId("record").lastChild.textContent = recording ? "Stop" : "Record";
  byId("play").setAttribute("aria-label", player.playing ? "Stop playing" : "Play");
  byId("play").firstChild.className = `icon icon-${player.playing && !recording ? "stop" : "play"}`;
  byId("play").disabled = recording;
  if (!player.playing) grid.setCursor(from);
}

function beatAt(time) {
  const place = recording && player.locate(time);
  return place ? bars.beat(place.seconds + zero) : null;
}

function press(pitch, velocity, time) {
  release(pitch, time);
  noteOn(pitch, velocity);
  const beat = beatAt(time);
  const note = beat === null ? null : [beat, UNRELEASED_BEATS, pitch];
  held.set(pitch, note);
  keyboard.show({ down: new Set(held.keys()) });
  if (!note) return;
  take = [...take, note];
  keeper.keep();
  draw();
  grid.reveal(beat, pitch);
}

function release(pitch, time) {
  const note = held.get(pitch);
  if (!held.delete(pitch)) return;
  noteOff(pitch);
  keyboard.show({ down: new Set(held.keys()) });
  const beat = beatAt(time);
  if (!note || beat === null) return;
  note[1] = Math.max(0, beat - note[0]);
  keeper.keep();
  draw();
}

function startRecording() {
  player.stop();
  recording = true;
  play();
  byId("count").textContent = "Ready…";
  byId("keys").scrollIntoView({ block: "nearest" });
  showTransport();
  draw();
}

function stopRecording() {
  for (const pitch of [...held.keys()]) release(pitch, performance.now());
  recording = false;
  player.stop();
  byId("count").textContent = take.length ? "" : "No notes were played.";
  draw();
  if (take.length) keeper.save();
}

const TOOLS = {
  ArrowLeft: () => melody.nudge(-grid.step, 0),
  ArrowRight: () => melody.nudge(grid.step, 0),
  ArrowUp: () => melody.nudge(0, 1),
  ArrowDown: () => melody.nudge(0, -1),
  "-": () => melody.stretch(-grid.step),
  "+": () => melody.stretch(grid.step),
  Delete: () => melody.remove(),
  Backspace: () => melody.remove(),
  ",": () => (melody.chosen = melody.notes[melody.notes.indexOf(melody.chosen) - 1] ?? melody.chosen),
  ".": () => (melody.chosen = melody.notes[melody.notes.indexOf(melody.chosen) + 1] ?? melody.chosen),
};

byId("note-tools").addEventListener("click", ({ target }) => target.dataset.tool && edit(TOOLS[target.dataset.tool]));
addEventListener("keydown", (event) => {
  if (isTyping(event) || event.defaultPrevented || event.altKey) return;
  const command = event.ctrlKey || event.metaKey;
  if (command && event.key.toLowerCase() === "z") byId(event.shiftKey ? "redo" : "undo").click();
  else if (!command && melody.chosen && event.key in TOOLS) edit(TOOLS[event.key]);
  else if (event.key === " " && !(/** @type {Element} */ (event.target).closest("button:not(.grid-note)"))) byId(recording ? "record" : "play").click();
  else return;
  event.preventDefault();
});
byId("record").addEventListener("click", ({ detail }) => detail < 2 && (recording ? stopRecording() : startRecording()));
byId("play").addEventListener("click", () => (player.playing ? player.stop() : play()));
byId("undo").addEventListener("click", () => melody.undo());
byId("redo").addEventListener("click", () => melody.redo());
byId("step").addEventListener("change", ({ target }) => (grid.step = 1 / target.value));
byId("pickup")?.addEventListener("change", ({ target }) => keeper.save({ pickup: Number(target.value) }));
byId("retry").addEventListener("click", () => (keeper.standing === "conflict" ? keeper.overrule() : keeper.save()));
byId("discard").addEventListener("click", () => {
  keeper.forget();
  keeper.standing = "saved";
  location.reload();
});
byId("speed").addEventListener("change", () => {
  player.stop();
  measure();
});
byId("setup")?.addEventListener("change", () => {
  player.stop();
  state = blanks[setup.meter.value];
  measure();
});
// Leaving by the page's own links waits for the last save.
byId("leave").addEventListener("click", async (event) => {
  const link = event.target.closest("a");
  if (!link || (keeper.standing === "saved" && !recording)) return;
  event.preventDefault();
  if (recording) stopRecording();
  await keeper.save();
  if (keeper.standing === "saved") location.assign(link.href);
});
addEventListener("online", () => keeper.standing === "failed" && keeper.save());

player.addEventListener("state", () => (recording && !player.playing ? stopRecording() : showTransport()));
player.addEventListener("count", (event) => recording && (byId("count").textContent = /** @type {CustomEvent} */ (event).detail || "Recording"));
player.follow({
  setTime(seconds) {
    if (seconds === null) return;
    const beat = bars.beat(seconds + zero);
    const sounding = recording ? undefined : melody.notes.findLast(([start]) => start <= beat);
    if (recording && beat > grid.end - state.bar) draw(beat);
    grid.setCursor(beat);
    grid.reveal(beat, sounding?.[2]);
  },
});
listenToFingers(byId("keys"), { down: (pitch, time) => press(pitch, 90, time), up: release });
listenToMidi({ down: press, up: release, status: (_, text) => (byId("midi").textContent = text) });
preload("chords");

const left = /** @type {any} */ (keeper.left);
if (setup && left) for (const name of ["title", "meter", "tempo"]) setup[name].value = left[name];
open(setup ? blanks[setup.meter.value] : readJson("melody-state"));
if (left) {
  const shift = bars.beat(left.origin - state.origin);
  const moved = (notes) => notes.map(([start, ...rest]) => [Math.round(1e4 * (start + shift)) / 1e4, ...rest]);
  [melody.notes, take, state.revision] = [moved(left.notes), moved(left.take), left.based_on];
  draw();
  keeper.save();
}
const [start] = melody.notes[0] ?? [bars.start];
const opening = melody.notes.slice(0, 16).map((note) => note[2]);
grid.centre(opening.length ? (Math.min(...opening) + Math.max(...opening)) / 2 : 66);
grid.reveal(start);
