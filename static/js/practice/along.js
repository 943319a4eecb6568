// @ts-check
// The Play along page.
import { barAt, Chart } from "../chart.js";
import { el, getJson, readJson, toast } from "../dom.js";
import { ROUNDING_SECONDS } from "../passes.js";
import { audition, bindTransport, Player } from "../player.js";
import { heardAt } from "../sound.js";
import { chordSymbol, withAccidentals } from "../symbols.js";
import { barsInWords, countsInWords, showDays, showWeakBars } from "./along-results.js";
import { Connection } from "./connection.js";
import { Instrument, onTurn } from "./instrument.js";
import { keep, recall } from "./keeping.js";
import { bindLatencyCheck, latencyOf } from "./latency.js";
import { Marking } from "./marking.js";
import { weakBars } from "./weak-bars.js";

const TICK_MILLISECONDS = 40;
// After a stall the timer may run before the notes that queued up during it, so marking stays some ticks behind.
const TICKS_BEHIND = 3;
const FASTER_BY = 4;
const TONES = { "on time": "good", early: "warn", late: "warn", wrong: "bad", missed: "bad" };
const PARTS = { keys: ["chords", "arpeggio"], guitar: ["guitar"], bass: ["bass"], drums: ["drums"], melody: ["melody"] };
const HABITS = ["mine", "countIn", "metronome"];

const setup = readJson("setup");
/** @returns {any} */
const part = (id) => document.getElementById(id);
const options = part("options").elements;
const memory = `practice.along.${location.search}`;
const kept = recall(memory, setup.member);
const player = new Player({ loop: true });
const scores = new Map();
const ticks = [];
let stints = kept.stints ?? [];
let opened = false;
let closed = false;
let loading = 0;
let run = []; // The final marks since Play was pressed.
let marks = {};
let upcoming = { number: -1, tonic: 0, tempo: 0 }; // The chorus that is queued.

const chart = new Chart(part("chart"), {
  select: setup.fixed ? "none" : "range",
  coveredBy: part("instrument"),
  decorateBar: (node, bar) => (node.dataset.number = setup.first_bar + bar),
  onSelect({ from, to, cell, complete }) {
    if (!player.playing) audition(/** @type {any} */ (player.score), cell);
    if (!complete) return say("Touch the last chord of the loop.");
    const has = (index) => (bar) => bar.cells.some((each) => each.index === index);
    chart.select(null);
    setBars(setup.first_bar + chart.score.bars.findIndex(has(from)), setup.first_bar + chart.score.bars.findLastIndex(has(to)));
  },
});

const marking = new Marking({
  marked({ cell, result, final }) {
    const { mark, offset, words } = result;
    const timing = ["early", "late"].includes(mark) ? `${Math.round(1000 * Math.abs(offset))} ms ${mark}` : mark;
    marks[cell.index] = { tint: 0.55, tone: TONES[mark], badge: mark, title: withAccidentals(words || timing) };
    if (final) run.push({ bar: cell.bar, mark });
    chart.setMarks(marks);
    if (player.playing && mark !== "on time") say([chordSymbol(cell.symbol), ` ${timing}. ${withAccidentals(words)}`], TONES[mark]);
    if (final) showRun();
  },
  foreseen(clean, { pass, tempo }) {
    if (clean && options.faster.checked && upcoming.number === pass.number + 1) queue({ tempo: Math.min(options.tempo.max, Math.round(tempo) + FASTER_BY) });
  },
  ended(reply, { changes, tempo }) {
    if (reply.type === "error") return toast(reply.message, "error");
    if (reply.unsaved) toast(reply.unsaved, "error");
    const onTime = changes.filter(({ result }) => result.mark === "on time").length;
    const verdict = `${reply.clean ? "Clean" : "Last chorus"} at ${Math.round(tempo)}: ${onTime} of ${changes.length} on time.`;
    say(`${verdict}${reply.handed_in ? " Sent to your teacher." : ""}`, reply.clean ? "good" : "");
    setStints(reply.stints);
  },
});

const connection = new Connection("/ws/along/", {
  opened: () => (opened = false),
  withdrawn: close,
  next() {
    if (closed) return null;
    if (opened) return marking.next();
    const message = { type: "open", source: setup.source, utc_offset: -new Date().getTimezoneOffset(), resumed: ticks.length > 0, stints: setup.member ? [] : stints };
    const onReply = (reply) => {
      if (reply.type === "error") return close(reply.message);
      if (reply.pattern !== setup.pattern) return close("These chords have been changed. Reload the page to play them.");
      opened = true;
      setStints(reply.stints);
    };
    return { message, onReply };
  },
});

const checkLatency = bindLatencyCheck(part("latency"));
const timeOf = (stamp, input) => heardAt(stamp) - latencyOf(input);
new Instrument({
  down: (pitch, stamp, input) => checkLatency(stamp, input) || (player.playing && marking.down(pitch, timeOf(stamp, input))),
  up: (pitch, stamp, input) => marking.waiting && marking.up(pitch, timeOf(stamp, input)),
});

function say(words, tone = "") {
  part("verdict").replaceChildren(...[words].flat());
  part("verdict").dataset.tone = tone;
}

function close(message) {
  closed = true;
  player.stop();
  part("along").replaceChildren(el("div", { class: "state failed" }, el("h2", {}, "This has closed"), el("p", {}, message)));
  part("instrument").hidden = true;
}

function remember() {
  const settings = Object.fromEntries(["tonic", "tempo", "first", "last", "band", "each", "faster"].map((name) => [name, valueOf(name)]));
  keep(memory, setup.member, { settings, stints: setup.member ? [] : stints });
  localStorage.setItem("practice.along", JSON.stringify(Object.fromEntries(HABITS.map((name) => [name, valueOf(name)]))));
}

const field = (name) => (options[name].type === "checkbox" ? "checked" : "value");
const valueOf = (name) => options[name][field(name)];
const bars = () => [options.first.valueAsNumber, options.last.valueAsNumber];

function setStints(latest) {
  stints = latest;
  showDays(part("days"), stints);
  remember();
}

function showRun() {
  const counts = {};
  for (const mark of Object.keys(TONES)) for (const each of run) if (each.mark === mark) counts[mark] = (counts[mark] ?? 0) + 1;
  const weak = weakBars(run, chart.score.bars.length).map((each) => ({ ...each, first: setup.first_bar + each.first, last: setup.first_bar + each.last }));
  part("totals").textContent = countsInWords(counts);
  showWeakBars(part("weak"), weak, (first, last) => {
    setBars(first, last);
    player.play(player.range?.start ?? 0);
  });
  part("run").hidden = player.playing || !run.length;
}

function scoreIn(tonic) {
  const url = `${setup.score_url}&${new URLSearchParams({ on: tonic, band: options.band.value })}`;
  if (!scores.has(url)) scores.set(url, getJson(url).catch((error) => (scores.delete(url), Promise.reject(error))));
  return scores.get(url);
}

/** Plays on from where it is in the chosen key and band. */
async function load() {
  const attempt = ++loading;
  const score = await scoreIn(options.tonic.value).catch((error) => void toast(error.message, "error"));
  if (!score || attempt !== loading || closed) return;
  player.queue(null);
  player.load(score).tempo = options.tempo.valueAsNumber;
  marks = {};
  draw(score);
  showBars();
  part("sections").hidden = !score.sections.length;
  options.section.replaceChildren(el("option", { value: "" }, "Choose"), ...score.sections.map(({ name }, place) => el("option", { value: place }, name)));
  part("along").querySelector("[data-play]").disabled = false;
  if (player.playing) lookAhead(upcoming.number - 1);
}

function draw(score) {
  chart.render(score).setMarks(marks);
  options.tonic.value = score.tonic;
  const [first, last] = bars();
  for (const bar of part("chart").querySelectorAll(".bar")) bar.classList.toggle("outside", bar.dataset.number < first || bar.dataset.number > last);
}

function showBars() {
  const [first, last] = bars();
  player.setBars(first - setup.first_bar, last - setup.first_bar);
  part("whole").hidden = last - first + 1 === chart.score.bars.length;
  draw(chart.score);
}

function setBars(first, last) {
  const wasPlaying = player.playing;
  player.stop();
  [options.first.value, options.last.value] = [Math.min(first, last), Math.max(first, last)];
  showBars();
  say(`Looping ${barsInWords(...(/** @type {[number, number]} */ (bars())))}.`);
  remember();
  if (wasPlaying) player.play();
}

function nextTonic() {
  const [tonics, tonic] = [setup.tonics, Number(options.tonic.value)];
  const others = tonics.filter((each) => each !== tonic);
  const following = (lap) => lap[(lap.indexOf(tonic) + 1) % lap.length];
  const choices = { fifths: following(tonics), rising: following(tonics.toSorted((a, b) => a - b)), random: others[Math.floor(Math.random() * others.length)] };
  return choices[options.each.value] ?? tonic;
}

const lookAhead = (number) => queue({ number: number + 1, tonic: nextTonic(), tempo: options.tempo.valueAsNumber });

/** If the next key's score does not come in time, the band plays this key again. */
async function queue(change) {
  const wanted = (upcoming = { ...upcoming, ...change });
  const score = await scoreIn(wanted.tonic).catch(() => null);
  if (!score || wanted !== upcoming || !player.playing) return;
  player.queue(score, { tempo: wanted.tempo });
  const opening = score.bars[options.first.valueAsNumber - setup.first_bar]?.cells[0];
  const moves = opening && score.tonic !== chart.score.tonic;
  part("next").replaceChildren(...(moves ? [`Next: ${withAccidentals(score.key)}`, el("br"), "from ", chordSymbol(opening.symbol)] : []));
}

function reveal(bar) {
  const { top, bottom, height } = bar.getBoundingClientRect();
  // The line after it has to be in view as well.
  if (top < 0 || bottom + height > part("instrument").getBoundingClientRect().top) bar.scrollIntoView({ block: "start" });
}

function applyHabits() {
  player.countIn = Number(options.countIn.checked);
  player.metronome = options.metronome.checked;
}

function muteMine() {
  for (const [name, parts] of Object.entries(PARTS)) for (const each of parts) player.mixer.setMuted(each, name === options.mine.value);
}

const on = (name, handle) => player.addEventListener(name, (event) => handle(/** @type {CustomEvent} */ (event).detail));
on("pass", (pass) => {
  marking.plan(pass, [setup.first_bar + barAt(pass.score, pass.from), setup.first_bar + barAt(pass.score, pass.to - 3 * ROUNDING_SECONDS)]);
  if (pass.cause !== "start") return;
  [run, marks] = [[], {}];
  chart.setMarks(marks);
  say("");
  part("run").hidden = true;
  reveal(part("chart").querySelector(".bar:not(.outside)"));
  lookAhead(0);
});
on("wrap", (pass) => {
  if (document.activeElement !== options.tempo) options.tempo.value = Math.round(pass.score.tempo * pass.rate);
  if (pass.score !== chart.score) draw(pass.score);
  remember();
  lookAhead(pass.number);
});
on("state", () => {
  if (player.playing) return void (part("run").hidden = true);
  part("next").replaceChildren();
  marking.stop(heardAt(performance.now()));
  if (closed || !run.length) return;
  showRun();
  part("run").scrollIntoView({ block: "nearest" });
});

onTurn(() => player.playing && reveal(part("chart").querySelector(".bar:has(.current)") ?? part("chart").querySelector(".bar:not(.outside)")));
// The box for signing in covers Stop. What was played is marked and sent afterwards.
addEventListener("signed-out", () => player.stop());

setInterval(() => {
  if (!marking.waiting) return;
  ticks.push(heardAt(performance.now()) - Math.max(0, latencyOf("midi"), latencyOf("touch")));
  if (ticks.length > TICKS_BEHIND) marking.advance(ticks.shift());
  connection.pump();
}, TICK_MILLISECONDS);

part("options").addEventListener("submit", (event) => event.preventDefault());
part("options").addEventListener("change", ({ target }) => {
  if (!target.reportValidity() || !player.score) return;
  const { name } = target;
  const section = name === "section" && chart.score.sections[target.value];
  if (section) setBars(setup.first_bar + barAt(chart.score, section.start), setup.first_bar + barAt(chart.score, section.end - 3 * ROUNDING_SECONDS));
  if (["first", "last"].includes(name) && options.first.validity.valid && options.last.validity.valid) setBars(...(/** @type {[number, number]} */ (bars())));
  if (["tonic", "band"].includes(name)) load();
  if (name === "tempo") player.tempo = target.valueAsNumber;
  if (["tempo", "each"].includes(name) && player.playing) lookAhead(upcoming.number - 1);
  if (name === "mine") muteMine();
  if (HABITS.includes(name)) applyHabits();
  remember();
});
part("whole").addEventListener("click", () => setBars(setup.first_bar, setup.first_bar + chart.score.bars.length - 1));
part("check-latency").addEventListener("click", () => {
  player.stop();
  part("latency").showModal();
});
part("assign")?.addEventListener("click", ({ currentTarget }) => {
  const query = new URLSearchParams(currentTarget.search);
  for (const name of ["first", "last", "tempo", "band"]) query.set(name, options[name].value);
  query.set("tonic", options.tonic.selectedOptions[0].dataset.name);
  currentTarget.search = query;
});

const settings = { ...JSON.parse(localStorage.getItem("practice.along") ?? "{}"), ...(setup.fixed ? {} : kept.settings) };
for (const [name, value] of Object.entries(settings)) options[name][field(name)] = value;
applyHabits();
bindTransport(part("along"), player.follow(chart), { spacebar: true });
await load();
muteMine();
