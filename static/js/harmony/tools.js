// @ts-check
// The editor's harmony tools: clash marks, the named moves, and reharmonising from close to far.
import { editor } from "../composer/editor.js";
import { el, getJson, post, toast } from "../dom.js";
import { followJob } from "../jobs.js";
import { withAccidentals } from "../symbols.js";
import { LatestQuestion } from "./latest.js";
import "./compare.js";
import { makeMove, OfferList } from "./offers.js";
import { byId, isOpen, openTake, questionUrl, takeUrl } from "./take.js";

/** @typedef {{index: number, note: string, said: string}} Clash */

const MOST_CLASHES_LISTED = 12;
const question = new LatestQuestion(getJson);
const forChord = new OfferList(byId("chord-moves"));
const forMove = new OfferList(byId("move-places").children[0]);
/** @type {{revision: number, clashes: Clash[], moves: {name: string, label: string, fits: boolean}[], again: string | null}} */
let review = { revision: 0, clashes: [], moves: [], again: null };
let chosenMove = "";

function markClashes() {
  for (const old of document.querySelectorAll(".clash-note")) old.remove();
  const links = review.clashes.map(({ index, note, said }) => {
    const cell = editor.chart.cellElement(index);
    cell.append(el("span", { class: "clash-note", title: withAccidentals(said) }, withAccidentals(note)));
    const bar = cell.closest(".bar").dataset.number;
    return el("button", { type: "button", class: "chip warn", onclick: () => cell.click() }, `${withAccidentals(note)} in bar ${bar}`);
  });
  const more = links.length - MOST_CLASHES_LISTED;
  byId("clashes").hidden = !links.length;
  byId("clashes").replaceChildren("Clashes with the melody:", ...links.slice(0, MOST_CLASHES_LISTED), more > 0 ? `and ${more} more` : "");
}

function showChord() {
  const { index } = editor.inspector;
  const clash = review.clashes.find((each) => each.index === index);
  byId("chord-clash").hidden = !clash;
  byId("chord-clash").textContent = withAccidentals(clash?.said ?? "");
  if (index !== null && isOpen("chord-moves-panel")) forChord.show({ index });
}

function showMoves() {
  const focused = byId("moves").querySelector(":focus")?.getAttribute("value");
  const buttons = review.moves.map(({ name, label, fits }) => {
    const state = { disabled: !fits, title: !fits && "It fits nowhere in the free bars", "aria-pressed": `${fits && name === chosenMove}` };
    return el("button", { type: "button", class: "small", value: name, ...state, onclick: () => chooseMove(name) }, label);
  });
  byId("moves").replaceChildren(...buttons);
  buttons.find((button) => button.value === focused)?.focus({ preventScroll: true });
  const showing = review.moves.some(({ name, fits }) => fits && name === chosenMove);
  byId("move-places").hidden = !showing;
  if (showing && isOpen("reharmonise-panel")) forMove.show({ move: chosenMove });
}

/** @param {string} name */
function chooseMove(name) {
  chosenMove = name === chosenMove ? "" : name;
  showMoves();
}

function draw() {
  markClashes();
  showChord();
  showMoves();
  byId("harmonise-again").setAttribute("href", review.again ?? "");
  byId("harmonise-again").parentElement?.toggleAttribute("hidden", !review.again);
}

function refresh() {
  if (!editor.take) return;
  const url = questionUrl("");
  if (!question.isAsking(url)) review = { ...review, clashes: [] };
  draw();
  question.ask(
    url,
    (answer) => {
      // Another tab may have changed the take since this one drew it.
      if (answer.revision === openTake().revision) review = answer;
      draw();
    },
    (error) => toast(error.message, "error"),
  );
}

/** @param {SubmitEvent} event */
async function reharmonise(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  await editor.inTurn(async () => {
    const job = await followJob((await post(takeUrl("reharmonise/"), new FormData(form))).job);
    if (job.state !== "done") throw new Error(job.message || "Reharmonising was stopped.");
    editor.show(await getJson(openTake().url));
    chosenMove = "";
    showMoves();
    byId("compare-panel").toggleAttribute("open", true);
    toast("Reharmonised. Undo brings the old chords back.");
  });
  form.ariaBusy = "false";
}

editor.addEventListener("change", refresh);
editor.addEventListener("select", showChord);
byId("chord-moves-panel").addEventListener("toggle", showChord);
byId("reharmonise-panel").addEventListener("toggle", showMoves);
byId("reharmonise").addEventListener("submit", reharmonise);
byId("move-throughout").addEventListener("click", ({ detail }) => {
  if (detail < 2) makeMove({ move: chosenMove, revision: openTake().revision });
});
refresh();
