// The piece page: the chart over a piano roll, playback of the original or the chords, and corrections.
import { Chart } from "../chart.js";
import { el, getJson, post, toast } from "../dom.js";
import { followJob } from "../jobs.js";
import { PianoRoll } from "../pianoroll.js";
import { Player, audition, bindTransport } from "../player.js";
import { withAccidentals } from "../symbols.js";

const byId = (id) => document.getElementById(id);
const root = byId("piece");
const editor = byId("editor");
const { stateUrl, correctUrl, notesUrl } = root.dataset;

let state = null;
let tracks = [];
let chosen = null; // The chart cell that is being corrected.
let saving = Promise.resolve();

const player = new Player();
const roll = new PianoRoll(byId("roll"), { onSeek: (seconds) => player.seek(seconds) });
const chart = new Chart(byId("chart"), {
  select: "one",
  onSelect({ cell }) {
    choose(cell);
    player.seek(cell.start);
    if (!player.playing) audition(state.score, cell);
  },
  onActivate() {
    editor.elements.text.focus();
    editor.elements.text.select();
  },
  decorateBar(node, number) {
    const { start, end } = state.score.bars[number];
    const change = state.key_changes.find(([time]) => time > start - 0.01 && time < end - 0.01);
    if (change) node.append(el("span", { class: "key-change" }, withAccidentals(change[1])));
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
  say("");
  if (!cell) return;
  editor.elements.text.value = cell.symbol;
  editor.querySelector("[value=restore]").disabled = !state.edited.includes(cell.index);
}

function original() {
  const notes = tracks
    .filter((_, number) => !state.corrections.left_out.includes(number))
    .flatMap(({ notes, sound }) => notes.map(([start, ...rest]) => [start - state.origin, ...rest, sound]))
    .filter(([start]) => start > -0.2)
    .map(([start, ...rest]) => [Math.max(start, 0), ...rest]);
  return { ...state.score, notes };
}

function loadSound() {
  const source = notesUrl ? original() : state.score;
  roll.render(source);
  player.load(root.querySelector("[name=hear]:checked")?.value === "chords" ? state.score : source);
}

function show(next) {
  state = next;
  const { score, doubtful, edited, corrections } = state;
  const marks = [
    ...doubtful.map((index) => [index, { doubtful: true, title: "Not sure of this chord" }]),
    ...edited.map((index) => [index, { tone: "brass", badge: "edited" }]),
  ];
  chart.render(score).setMarks(Object.fromEntries(marks));
  const bars = `${score.bars.length} bar${score.bars.length > 1 ? "s" : ""}`;
  byId("marking").textContent = [withAccidentals(state.key), score.meter, `${Math.round(score.tempo)} bpm`, bars].join(" · ");
  byId("key").value = corrections.key ?? "";
  byId("meter").value = corrections.meter ?? "";
  byId("doubts").hidden = !doubtful.length;
  byId("doubts").textContent = `${doubtful.length} chord${doubtful.length > 1 ? "s" : ""} to check`;
  for (const box of byId("tracks").querySelectorAll("input:enabled")) {
    box.checked = !corrections.left_out.includes(Number(box.value));
  }
  choose(chosen && cells().findLast((cell) => cell.start < chosen.start + 0.01));
  loadSound();
}

/** Corrections go one at a time, so that their answers cannot overtake each other. */
function correct(fields, onError = (message) => toast(message, "error")) {
  saving = saving.then(async () => {
    root.setAttribute("aria-busy", true);
    try {
      const answer = await post(correctUrl, new URLSearchParams(fields));
      if (answer.job) {
        const job = await followJob(answer.job);
        if (job.state !== "done") toast(job.message, "error");
      }
      show(answer.job ? await getJson(stateUrl) : answer);
      if (answer.reading) say(answer.reading);
    } catch (error) {
      onError(error.message);
    }
    root.setAttribute("aria-busy", false);
  });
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

editor.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = { action: event.submitter.value, beat: chosen.beat, text: editor.elements.text.value };
  correct(fields, (message) => say(message, true));
});
editor.addEventListener("keydown", ({ key }) => key === "Escape" && chart.cellElement(chosen.index).focus());
for (const name of ["key", "meter"]) {
  byId(name).addEventListener("change", ({ target }) => correct({ action: name, text: target.value }));
}
for (const button of root.querySelectorAll("[data-shift]")) {
  button.addEventListener("click", () => correct({ action: "shift", beat: button.dataset.shift }));
}
byId("tracks").addEventListener("change", ({ target }) =>
  correct({ action: target.checked ? "hear" : "leave_out", track: target.value }, (message) => {
    target.checked = !target.checked;
    toast(message, "error");
  }),
);
byId("doubts").addEventListener("click", () => {
  const node = chart.cellElement(state.doubtful.find((index) => index > (chosen?.index ?? -1)) ?? state.doubtful[0]);
  node.click();
  node.focus();
});
root.querySelector("[role=radiogroup]")?.addEventListener("change", loadSound);
byId("rename-open").addEventListener("click", ({ target }) => {
  target.closest("details").open = false;
  byId("rename").showModal();
});

bindTransport(root, player.follow(chart, roll), { spacebar: true });
try {
  const [first, notes] = await Promise.all([getJson(stateUrl), notesUrl && getJson(notesUrl)]);
  tracks = notes?.tracks ?? [];
  listTracks();
  show(first);
} catch (error) {
  byId("chart").replaceChildren(el("p", { class: "notice error", role: "alert" }, error.message));
}
