// @ts-check
// The teaching form: a chart for each chosen piece, on which passages are marked.
// The marks live in the hidden `passages` field, and `marked_text` holds the typed chords that they were made on.
import { Chart } from "../chart.js";
import { el, getJson, icon } from "../dom.js";
import { audition, bindTransport, Player } from "../player.js";
import { chordSymbol } from "../symbols.js";
import { apart, plan, withMark, without } from "./marks.js";

const TYPED = "typed";
const OPEN_AT_MOST = 2;
const TYPING_PAUSE_MILLISECONDS = 400;
const HINT = "Touch the first chord of a passage, then its last.";
const REMEMBERED = ["name", "typed", "passages", "marked_text"];

const byId = (id) => /** @type {any} */ (document.getElementById(id));
const form = byId("teach");
const field = (name) => form.elements.namedItem(name);
const boxes = [...form.querySelectorAll("input[name=sources]")];
/** @type {Map<string, {sheet: any, player?: Player, short?: boolean}>} */
const sheets = new Map();

// Browsers do not bring hidden fields back with Back, so the form is kept in its history entry.
const kept = history.state?.teaching;
if (kept) {
  for (const name of REMEMBERED) field(name).value = kept[name];
  for (const box of boxes) box.checked = kept.sources.includes(box.value);
}
const passages = JSON.parse(field("passages").value || "null") ?? {};
const marksOf = (source) => passages[source] ?? [];

function remember() {
  field("passages").value = JSON.stringify(passages);
  const sources = boxes.filter((box) => box.checked).map((box) => box.value);
  const teaching = { ...Object.fromEntries(REMEMBERED.map((name) => [name, field(name).value])), sources };
  history.replaceState({ ...history.state, teaching }, "");
  byId("plan").textContent = plan([...sheets.keys()].map(marksOf), [...sheets.values()][0]?.short);
}

function markable(source, player, { score, surprising, notes }) {
  const cells = score.bars.flatMap((bar) => bar.cells).filter((cell) => !cell.held);
  const symbols = ([from, to]) => cells.slice(from, to + 1).flatMap((cell) => [chordSymbol(cell.symbol), " "]);
  const hint = el("span", { class: "muted", role: "status" }, HINT);
  const chips = el("div", { class: "stack" });

  const chart = new Chart(el("div"), {
    select: "range",
    onSelect({ from, to, cell, complete }) {
      audition(score, cell);
      hint.textContent = complete ? HINT : "That chord is marked. Touch another to make the passage longer.";
      if (complete) chart.select(null);
      show(withMark(marksOf(source), [from, to]));
    },
  }).render(score);

  function chipRow(label, marks, tone, change, content) {
    const chip = (mark) => {
      const onclick = () => {
        chart.select(null);
        hint.textContent = HINT;
        show(change(marksOf(source), mark));
      };
      return el("button", { type: "button", class: `chip passage ${tone}`, title: change === without ? "Unmark" : "Mark", onclick }, content(mark));
    };
    return el("div", { class: "chips", hidden: !marks.length }, el("span", { class: "small muted" }, label), marks.map(chip));
  }

  function show(marks) {
    passages[source] = marks;
    remember();
    const indexes = marks.flatMap(([from, to]) => cells.slice(from, to + 1).map((cell) => cell.index));
    chart.setMarks(Object.fromEntries(indexes.map((index) => [index, { tint: 0.6 }])));
    const unmarked = surprising.filter((mark) => marks.every((other) => apart(mark, other)));
    chips.replaceChildren(
      chipRow("To learn", marks, "style", without, (mark) => [...symbols(mark), icon("close")]),
      chipRow("Most surprising", unmarked, "brass", withMark, (mark) => [icon("plus"), ...symbols(mark)]),
    );
  }

  const head = el("div", { class: "row" }, el("button", { type: "button", class: "round", "data-play": true, "aria-label": "Play" }, icon("play")), hint);
  bindTransport(head, player.load(score).follow(chart));
  show(marksOf(source));
  // The chips come last, so that a new one does not move the chart between two touches.
  return [head, ...notes.map((note) => el("p", { class: "notice" }, note)), chart.element, chips];
}

async function load(source, sheet, body) {
  const chords = field(TYPED).value.trim();
  const typed = { chords, marked_text: field("marked_text").value, passages: JSON.stringify({ [TYPED]: marksOf(TYPED) }) };
  try {
    const chart = await getJson(`${form.dataset.chartUrl}?${new URLSearchParams({ source, ...(source === TYPED && typed) })}`);
    if (!sheet.isConnected) return;
    if (chart.error) return body.replaceChildren(el("p", { class: "notice warning" }, chart.error));
    if (source === TYPED) {
      passages[TYPED] = chart.marks;
      field("marked_text").value = chords;
    }
    const player = new Player();
    sheets.set(source, { sheet, player, short: chart.short });
    body.replaceChildren(...markable(source, player, chart));
  } catch (error) {
    body.replaceChildren(el("p", { class: "notice error" }, error instanceof Error ? error.message : ""));
  }
}

function addSheet(source, title, open) {
  const body = el("div", { class: "stack" }, el("p", { class: "muted" }, el("span", { class: "spinner" }), " Reading…"));
  const sheet = el("details", { class: "sheet to-mark", open }, el("summary", {}, title), body);
  sheet.addEventListener("toggle", () => load(source, sheet, body), { once: true });
  sheets.set(source, { sheet });
  byId("charts")[source === TYPED ? "prepend" : "append"](sheet);
}

function removeSheet(source) {
  sheets.get(source)?.player?.stop();
  sheets.get(source)?.sheet.remove();
  sheets.delete(source);
}

function refresh() {
  const few = boxes.filter((box) => box.checked).length <= OPEN_AT_MOST;
  for (const box of boxes) {
    if (!box.checked) removeSheet(box.value);
    else if (!sheets.has(box.value)) addSheet(box.value, box.labels[0].textContent, few || marksOf(box.value).length > 0);
  }
  if (field(TYPED).value.trim() && !sheets.has(TYPED)) addSheet(TYPED, "The chords you typed", true);
  byId("no-charts").hidden = sheets.size > 0;
  remember();
}

let typing;
field(TYPED).addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    removeSheet(TYPED);
    refresh();
  }, TYPING_PAUSE_MILLISECONDS);
});

const filter = byId("source-filter");
filter?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
filter?.addEventListener("input", () => {
  for (const { labels } of boxes) labels[0].hidden = !labels[0].textContent.toLowerCase().includes(filter.value.toLowerCase());
});

byId("choose-all")?.addEventListener("click", () => {
  const shown = boxes.filter((box) => !box.labels[0].hidden);
  const checked = shown.some((box) => !box.checked);
  for (const box of shown) box.checked = checked;
  refresh();
});

for (const box of boxes) box.addEventListener("change", refresh);
field("name").addEventListener("change", remember);
form.addEventListener("submit", remember);
refresh();
