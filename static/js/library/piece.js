// The piece page: the chart over a piano roll, playback of the original or the chords, and corrections.
import { Chart } from "../chart.js";
import { el, getJson, icon, post, toast } from "../dom.js";
import { followJob } from "../jobs.js";
import { PianoRoll } from "../pianoroll.js";
import { Player, audition, bindTransport } from "../player.js";
import { mountSheet } from "../sheets/sheet.js";
import { withAccidentals } from "../symbols.js";
import { SectionsDialog } from "./sections.js";

const byId = (id) => document.getElementById(id);
const root = byId("piece");
const editor = byId("editor");
const { stateUrl, correctUrl, notesUrl } = root.dataset;

const [TOP_LINE, NO_MELODY, OWN_MELODY] = [-1, -2, -3];

let state = null;
let tracks = [];
let chosen = null; // The chart cell that is being corrected.
let typed = false; // Whether the box holds typing that has not been sent.
let saving = Promise.resolve();
let unanswered = 0;

const player = new Player();
const roll = new PianoRoll(byId("roll"), { onSeek: (seconds) => player.seek(seconds) });
const sections = new SectionsDialog(byId("sections"), (marks) => correct({ action: "sections", sections: marks }, () => {}));
const chart = new Chart(byId("chart"), {
  select: "one",
  coveredBy: byId("dock"),
  onSelect({ cell }) {
    typed = false;
    choose(cell);
    say("");
    player.seek(cell.start);
    if (!player.playing) audition(state.score, cell);
  },
  onActivate() {
    editor.elements.text.focus();
    editor.elements.text.select();
  },
  decorateSection(node, { name }, place) {
    const onclick = () => sections.open(state, place);
    node.append(el("button", { class: "quiet round small", "aria-label": `Rename or move ${name}`, title: "Rename or move", onclick }, icon("edit")));
  },
});

const cells = () => state.score.bars.flatMap((bar) => bar.cells);

function say(text, isError = false) {
  byId("editor-message").textContent = text;
  byId("editor-message").classList.toggle("error", isError);
  editor.elements.text.setAttribute("aria-invalid", isError);
}

function choose(cell) {
  chosen = cell;
  chart.select(cell?.index ?? null);
  editor.hidden = !cell;
  byId("hint").hidden = Boolean(cell);
  if (!cell) return;
  if (!typed && editor.elements.text.value !== cell.symbol) editor.elements.text.value = cell.symbol;
  editor.querySelector("[value=restore]").disabled = !state.edited.includes(cell.index);
}

function original() {
  const notes = tracks
    .filter((_, number) => !state.settings.left_out.includes(number))
    .flatMap(({ notes, sound }) => notes.map(([start, ...rest]) => [start - state.origin, ...rest, sound]))
    .filter(([start]) => start > -0.2)
    .map(([start, ...rest]) => [Math.max(start, 0), ...rest])
    .sort((one, other) => one[0] - other[0]);
  return { ...state.score, notes, parts: undefined };
}

function loadSound() {
  const source = notesUrl ? original() : state.score;
  const melody = notesUrl ? state.score.notes.filter((note) => note[4] === "melody") : [];
  roll.render({ ...source, notes: [...source.notes, ...melody] });
  player.load(root.querySelector("[name=hear]:checked")?.value === "chords" ? state.score : source);
}

/** The menus as they are saved. */
function showSettings() {
  const { settings } = state;
  byId("key").value = settings.key ?? "";
  byId("meter").value = settings.meter ?? "";
  for (const box of byId("tracks").querySelectorAll("input:enabled")) {
    box.checked = !settings.left_out.includes(Number(box.value));
  }
  const sources = [
    ...(notesUrl ? [[TOP_LINE, "The top line"]] : [["", "The chart"]]),
    ...tracks.flatMap(({ name, sound, notes }, number) => (sound === "drums" ? [] : [[number, `${name} (${notes.length} notes)`]])),
    ...(settings.has_own_melody ? [[OWN_MELODY, "Your own notes"]] : []),
    [NO_MELODY, "No melody"],
  ];
  byId("melody-from").replaceChildren(...sources.map(([value, name]) => el("option", { value }, name)));
  byId("melody-from").value = settings.melody_from ?? state.melody_from ?? (state.has_melody ? "" : NO_MELODY);
}

function show(next) {
  // A tune's page offers other things than a song's.
  if (state && next.has_chords === Boolean(document.querySelector(".piece-tune")) && !unanswered) return location.reload();
  const moved = state ? state.origin - next.origin : 0;
  state = next;
  const { score, doubtful, edited } = state;
  const marks = [
    ...doubtful.map((index) => [index, { doubtful: true, title: "Not sure of this chord" }]),
    ...edited.map((index) => [index, { tone: "brass", badge: "edited" }]),
  ];
  chart.render(score).setMarks(Object.fromEntries(marks));
  const bars = `${score.bars.length} bar${score.bars.length > 1 ? "s" : ""}`;
  byId("marking").textContent = [withAccidentals(state.key), score.meter, `${Math.round(score.tempo)} bpm`, bars].join(" · ");
  byId("doubts").hidden = !doubtful.length;
  byId("doubts").textContent = `${doubtful.length} chord${doubtful.length > 1 ? "s" : ""} to check`;
  choose(chosen && cells().findLast((cell) => cell.start < chosen.start + moved + 0.01));
  loadSound();
}

/** Corrections go one at a time, so that their answers cannot overtake each other. Resolves with any refusal. */
function correct(fields, onError = (message) => toast(message, "error")) {
  unanswered++;
  root.setAttribute("aria-busy", true);
  saving = saving.then(async () => {
    let next, refusal;
    try {
      next = await post(correctUrl, new URLSearchParams(fields));
      if (next.job) {
        const job = await followJob(next.job);
        if (job.state !== "done") toast(job.message, "error");
        next = await getJson(stateUrl);
      }
    } catch (error) {
      onError((refusal = error.message));
    }
    unanswered--;
    if (!refusal) show(next);
    if (!refusal && next.reading) say(next.reading);
    if (!unanswered) showSettings();
    root.setAttribute("aria-busy", unanswered > 0);
    return refusal;
  });
  return saving;
}

function listTracks() {
  const boxes = tracks.map(({ name, sound, notes }, number) =>
    el(
      "label",
      { class: "check" },
      el("input", { type: "checkbox", value: number, checked: sound !== "drums", disabled: sound === "drums" }),
      el("span", {}, name, " ", el("span", { class: "muted" }, sound === "drums" ? "no pitch" : `${notes.length} notes`)),
    ),
  );
  byId("tracks").querySelector("fieldset").append(...boxes);
  byId("tracks").hidden = tracks.length < 2;
}

editor.elements.text.addEventListener("input", () => (typed = true));
// A second click would merge or split whatever the first had left in that place.
editor.addEventListener("click", (event) => event.detail > 1 && event.target.matches("button") && event.preventDefault());
editor.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { submitter } = event;
  const fields = { action: submitter.value, beat: chosen.beat, text: editor.elements.text.value };
  submitter.disabled = submitter.value !== "chord";
  say("");
  // What was sent stays in the box until its answer comes, whatever earlier answers arrive meanwhile.
  typed = fields.action === "chord";
  const refusal = await correct(fields, () => {});
  submitter.disabled = false;
  const untouched = chosen?.beat === fields.beat && editor.elements.text.value === fields.text;
  if (refusal && untouched) say(refusal, true);
  else if (refusal) toast(refusal, "error");
  else if (untouched) typed = false;
  choose(chosen);
});
editor.addEventListener("keydown", ({ key }) => key === "Escape" && chart.cellElement(chosen.index).focus());
for (const name of ["key", "meter"]) {
  byId(name).addEventListener("change", ({ target }) => correct({ action: name, text: target.value }));
}
for (const button of root.querySelectorAll("[data-shift]")) {
  button.addEventListener("click", () => correct({ action: "shift", beat: button.dataset.shift }));
}
byId("tracks").addEventListener("change", ({ target }) => correct({ action: target.checked ? "hear" : "leave_out", track: target.value }));
byId("melody-from").addEventListener("change", ({ target }) => correct({ action: "melody", track: target.value }));
byId("sections-open").addEventListener("click", () => sections.open(state));
byId("doubts").addEventListener("click", () => {
  const node = chart.cellElement(state.doubtful.find((index) => index > (chosen?.index ?? -1)) ?? state.doubtful[0]);
  node.click();
  node.scrollIntoView({ block: "nearest" });
  node.focus({ preventScroll: true });
});
for (const radio of root.querySelectorAll("[name=hear]")) radio.addEventListener("change", loadSound);
const showView = () => (byId("lead-sheet").open = root.querySelector("[name=view]:checked").value === "sheet");
byId("views").addEventListener("change", showView);
showView();
byId("rename-open").addEventListener("click", ({ target }) => {
  target.closest("details").open = false;
  byId("rename").showModal();
});

bindTransport(root, player.follow(chart, roll), { spacebar: true });
mountSheet(player);
try {
  const [first, notes] = await Promise.all([getJson(stateUrl), notesUrl && getJson(notesUrl)]);
  tracks = notes?.tracks ?? [];
  listTracks();
  // The original does not have the member's own notes.
  if (notesUrl && first.settings.melody_from === OWN_MELODY) root.querySelector("[name=hear][value=chords]").checked = true;
  show(first);
  showSettings();
} catch (error) {
  byId("chart").replaceChildren(el("p", { class: "notice error", role: "alert" }, error.message));
}
