// The Explore page.
import { Chart } from "../chart.js";
import { download, el, isTyping, post, readJson, toast } from "../dom.js";
import { bindTransport, Player } from "../player.js";
import { chordSymbol, withAccidentals } from "../symbols.js";
import { Ideas } from "./ideas.js";
import { Instrument, mayMakeSound } from "./instrument.js";
import { Session } from "./session.js";

const setup = readJson("setup");
const part = (id) => document.getElementById(id);
const typed = part("typed");
const CHORD_SECONDS = (4 * 60) / setup.tempo;
let previewed = null;
let naming = null; // The place of the chord that was touched, whose other names are offered in place of the last one's.

const instrument = new Instrument({
  chord: ({ id, notes, guitar }) => play({ notes, guitar, strike: id }),
  rest: () => {},
  switched: () => session.set({ guitar: instrument.guitar }),
});

const ideas = new Ideas(part("ideas"), {
  preview(idea) {
    previewed = idea;
    if (idea && !player.playing) instrument.sound(idea, { velocity: 62 });
    showHands();
  },
  choose(idea) {
    instrument.sound(idea);
    play({ chord: idea.harte, notes: instrument.pitchesOf(idea), guitar: idea.guitar ?? undefined });
  },
});

const chart = new Chart(part("history"), {
  select: "one",
  onSelect({ cell }) {
    naming = cell.index;
    instrument.sound(session.entries[naming]);
    showReadings();
  },
});
const player = new Player().follow(chart);

const session = new Session(setup, {
  changed: render,
  played(action, entries, remarks) {
    say(remarks.join(" "));
    if (!action.text || player.playing) return;
    if (entries.length === 1) instrument.sound({ ...entries[0], guitar: session.outlook.guitar });
    else if (mayMakeSound()) player.load(score(0)).play((session.entries.length - entries.length) * CHORD_SECONDS);
  },
  refused(action, message) {
    say(message, true);
    if ("renames" in action) part("rename").elements.text.value = action.text;
    else if (action.text) typed.value = `${action.text} ${typed.value}`.trim();
  },
  withdrawn(message) {
    const gone = part("style").selectedOptions[0];
    if (gone.value) gone.remove();
    say(`${message} Your chords stay, with no style.`, true);
    chooseStyle(null);
  },
});

/** Playing takes over from a replay, unless that is looping. */
function play(action) {
  if (player.playing && !player.loop) player.stop();
  naming = null;
  chart.select(null);
  session.play(action);
}

function say(text, failed = false) {
  part("remark").textContent = text;
  part("remark").classList.toggle("failed", failed);
  if (failed) requestAnimationFrame(() => part("remark").scrollIntoView({ block: "nearest" }));
}

/** The session from one chord on, a bar to a chord, in the notes that were played. */
function score(first) {
  const entries = session.entries.slice(first);
  const times = (at) => ({ start: (first + at) * CHORD_SECONDS, end: (first + at + 1) * CHORD_SECONDS });
  return {
    meter: "4/4",
    duration: session.entries.length * CHORD_SECONDS,
    bars: entries.map(({ symbol, numeral }, at) => ({ ...times(at), cells: [{ ...times(at), index: first + at, symbol, numeral }] })),
    notes: entries.flatMap(({ pitches }, at) => pitches.map((pitch) => [times(at).start, CHORD_SECONDS, pitch, 76, "chords"])),
  };
}

function showHands() {
  const last = session.entries.at(-1);
  instrument.show({ hand: last && { pitches: last.pitches, guitar: last.guitar ?? session.outlook?.guitar }, next: previewed });
}

const namedPlace = () => naming ?? session.entries.length - 1;

function showReadings() {
  const entry = session.entries[namedPlace()];
  const readings = entry?.readings ?? [];
  const chip = (reading) =>
    el(
      "button",
      { type: "button", class: "small", "aria-pressed": String(reading.symbol === entry.symbol), onclick: () => session.rename(namedPlace(), reading) },
      chordSymbol(reading.symbol),
      reading.rootless && el("span", { class: "muted" }, "rootless"),
    );
  part("readings").hidden = naming === null && readings.length < 2;
  part("reading-of").textContent = naming === null ? "Heard as" : `Call chord ${naming + 1}`;
  part("readings").querySelector(".chips").replaceChildren(...readings.map(chip));
}

function render() {
  const { entries, pending, outlook, settings } = session;
  previewed = null;
  if (naming >= entries.length) naming = null;
  chart.render(score(Math.max(0, entries.length - setup.charted)));
  if (naming === null) chart.element.scrollLeft = chart.element.scrollWidth;
  part("welcome").hidden = entries.length > 0;
  part("count").textContent = entries.length ? `${entries.length} chord${entries.length > 1 ? "s" : ""}` : "";
  part("pending").textContent = pending.length ? `${pending.length} waiting` : "";
  part("undo").disabled = !session.canUndo;
  for (const control of document.querySelectorAll("[data-needs-chords], [data-play]")) control.disabled = !entries.length;
  part("key").value = session.key ?? "";
  part("strength").disabled = !settings.style;
  part("strength-name").textContent = settings.style ? settings.strength : "";
  if (player.playing) player.load(score(0));
  showReadings();
  showHands();
  if (!outlook) return;
  part("key").options[0].textContent = outlook.fixed || !entries.length ? "Detect as I play" : withAccidentals(`${outlook.key} (detected)`);
  part("novelty").hidden = !settings.style;
  part("novelty").querySelector("meter").value = outlook.novelty;
  ideas.render(outlook.ideas);
}

function chooseStyle(style) {
  part("style").value = style ?? "";
  history.replaceState(null, "", style ? `?style=${style}` : location.pathname);
  session.set({ style });
}

/** The session as the forms for saving and downloading take it. */
function fill(form) {
  form.elements.chords.value = session.entries.map((entry) => entry.harte).join(" ");
  form.elements.key.value = session.key ?? "";
  if (form.elements.played) form.elements.played.value = session.entries.map((entry) => entry.pitches).join(" ");
  return new FormData(form);
}

part("type").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = typed.value.trim();
  typed.value = "";
  if (/^\d$/.test(text)) ideas.choose(text - 1);
  else if (text) play({ text });
});
part("style").addEventListener("change", (event) => chooseStyle(Number(event.target.value) || null));
part("strength").addEventListener("input", (event) => session.set({ strength: setup.strengths[event.target.value] }));
part("key").addEventListener("change", (event) => session.set({ key: event.target.value || null }));
part("undo").addEventListener("click", () => session.undo());
part("clear").addEventListener("click", () => session.clear());

part("rename").addEventListener("submit", (event) => {
  event.preventDefault();
  say("");
  session.rename(namedPlace(), { text: event.target.elements.text.value });
  event.target.reset();
});

part("drill-these").addEventListener("click", (event) => {
  const { entries } = session;
  const chords = entries.slice(-setup.drilled).map((entry) => entry.symbol).join(" ");
  const href = `${event.currentTarget.dataset.url}?${new URLSearchParams({ chords, key: session.outlook?.key ?? "" })}`;
  if (entries.length <= setup.drilled) return location.assign(href);
  say(`A drill takes at most ${setup.drilled} chords, and you have ${entries.length}. `, true);
  part("remark").append(el("a", { href }, `Drill the last ${setup.drilled}`));
});

part("download").addEventListener("submit", async (event) => {
  event.preventDefault();
  await download(event.target.action, fill(event.target)).catch((error) => toast(error.message, "error"));
});

part("open-save")?.addEventListener("click", () => part("saving").showModal());
part("save")?.addEventListener("submit", async (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const problem = event.target.querySelector(".errorlist");
  try {
    const piece = await post(event.target.action, fill(event.target));
    problem.textContent = "";
    part("saving").close();
    say("");
    part("remark").append("Saved in your library as ", el("a", { href: piece.url }, piece.title), ".");
  } catch (error) {
    problem.textContent = error.message;
  }
});

addEventListener("keydown", (event) => {
  if (isTyping(event) || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
  const command = event.ctrlKey || event.metaKey;
  if (command ? event.key === "z" : event.key === "Backspace") session.undo();
  else if (!command && /^[1-9]$/.test(event.key)) ideas.choose(event.key - 1);
  else {
    // The letter then lands in the box.
    if (!command && /^[a-giv#]$/i.test(event.key)) typed.focus();
    return;
  }
  event.preventDefault();
});

// The whole session is scored only when it is asked for, so that a step does not slow down as it grows.
const loadAll = () => player.playing || player.load(score(0));
part("room").querySelector("[data-play]").addEventListener("click", loadAll);
addEventListener("keydown", (event) => event.key === " " && loadAll());
bindTransport(part("room"), player, { spacebar: true });

const offered = (style) => ([...part("style").options].some((option) => option.value === String(style)) ? style : null);
const strength = setup.strengths.includes(session.settings.strength) ? session.settings.strength : "normal";
part("strength").value = setup.strengths.indexOf(strength);
session.set({ guitar: instrument.guitar, strength });
chooseStyle(setup.style ?? offered(session.settings.style));
