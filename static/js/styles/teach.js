// The teaching form: a chart for each chosen piece, on which passages are marked.
// The marks live in the form's hidden `passages` field, as {source: [[first, last], ...]}.
import { Chart } from "../chart.js";
import { el, getJson, icon } from "../dom.js";
import { audition, bindTransport, Player } from "../player.js";
import { chordSymbol } from "../symbols.js";

const OPEN_AT_FIRST = 3;
const TYPING_PAUSE_MILLISECONDS = 400;
const HINT = "Touch the first chord of a passage, then its last.";

const form = document.getElementById("teach");
const shelf = document.getElementById("lessons");
const boxes = [...form.querySelectorAll("input[name=sources]")];
const passages = JSON.parse(form.elements.passages.value || "null") ?? {};
const sheets = new Map();

function setPassages(source, ranges) {
  passages[source] = ranges.sort(([a], [b]) => a - b);
  form.elements.passages.value = JSON.stringify(passages);
}

function markable(source, { score, surprising, notes }) {
  const cells = score.bars.flatMap((bar) => bar.cells).filter((cell) => !cell.held);
  const symbols = ([from, to]) => cells.slice(from, to + 1).flatMap((cell) => [chordSymbol(cell.symbol), " "]);
  const marked = () => passages[source] ?? [];
  const apart = ([from, to]) => ([first, last]) => last < from || first > to;
  const hint = el("span", { class: "muted", role: "status" }, HINT);
  const chips = el("div", { class: "stack" });
  const player = new Player().load(score);

  const chart = new Chart(el("div"), {
    select: "range",
    onSelect({ from, to, cell, complete }) {
      audition(score, cell);
      hint.textContent = complete ? HINT : "Now its last chord, or the same one again.";
      if (complete) mark([from, to]);
    },
  }).render(score);

  function mark(range) {
    chart.select(null);
    show([...marked().filter(apart(range)), range]);
  }

  function chipRow(label, ranges, chip) {
    return ranges.length ? [el("div", { class: "chips" }, el("span", { class: "small muted" }, label), ranges.map(chip))] : [];
  }

  function show(ranges) {
    setPassages(source, ranges);
    const indexes = ranges.flatMap(([from, to]) => cells.slice(from, to + 1).map((cell) => cell.index));
    chart.setMarks(Object.fromEntries(indexes.map((index) => [index, { tint: 0.6 }])));
    chips.replaceChildren(
      ...chipRow("To learn", ranges, (range) =>
        el("button", { type: "button", class: "chip passage style", title: "Unmark", onclick: () => show(ranges.filter(apart(range))) }, symbols(range), icon("close")),
      ),
      ...chipRow("Most surprising", surprising.filter((range) => ranges.every(apart(range))), (range) =>
        el("button", { type: "button", class: "chip passage brass", title: "Mark", onclick: () => mark(range) }, icon("plus"), symbols(range)),
      ),
    );
  }

  const head = el("div", { class: "row" }, el("button", { type: "button", class: "round", "data-play": true }, icon("play")), hint);
  bindTransport(head, player.follow(chart));
  show(marked().filter(([, to]) => to < cells.length));
  return [head, ...notes.map((note) => el("p", { class: "notice" }, note)), chips, chart.element];
}

function addSheet(source, title, extra = {}) {
  const body = el("div", { class: "stack" }, el("p", { class: "muted" }, el("span", { class: "spinner" }), " Reading…"));
  const sheet = el("details", { class: "sheet lesson" }, el("summary", {}, title), body);
  const load = () =>
    getJson(`${form.dataset.lessonUrl}?${new URLSearchParams({ source, ...extra })}`)
      .then((lesson) => {
        if (!sheet.isConnected) return;
        body.replaceChildren(...(lesson.error ? [el("p", { class: "notice warning" }, lesson.error)] : markable(source, lesson)));
      })
      .catch((error) => body.replaceChildren(el("p", { class: "notice error" }, error.message)));
  sheet.addEventListener("toggle", load, { once: true });
  sheet.open = sheets.size < OPEN_AT_FIRST || source === "typed" || passages[source]?.length > 0;
  sheets.set(source, sheet);
  shelf[source === "typed" ? "prepend" : "append"](sheet);
}

function removeSheet(source) {
  sheets.get(source)?.querySelector("[data-playing=true] [data-play]")?.click();
  sheets.get(source)?.remove();
  sheets.delete(source);
}

function refresh() {
  for (const box of boxes) {
    if (!box.checked) removeSheet(box.value);
    else if (!sheets.has(box.value)) addSheet(box.value, box.labels[0].textContent);
  }
  const chords = form.elements.typed.value.trim();
  if (chords && !sheets.has("typed")) addSheet("typed", "The chords you typed", { chords });
  document.getElementById("no-lessons").hidden = sheets.size > 0;
}

let typing;
form.elements.typed.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    removeSheet("typed");
    refresh();
  }, TYPING_PAUSE_MILLISECONDS);
});

const filter = document.getElementById("source-filter");
filter?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
filter?.addEventListener("input", () => {
  for (const { labels } of boxes) labels[0].hidden = !labels[0].textContent.toLowerCase().includes(filter.value.toLowerCase());
});

document.getElementById("choose-all")?.addEventListener("click", () => {
  const shown = boxes.filter((box) => !box.labels[0].hidden);
  const checked = shown.some((box) => !box.checked);
  for (const box of shown) box.checked = checked;
  refresh();
});

for (const box of boxes) box.addEventListener("change", refresh);
refresh();
