// @ts-check
// A keyboard diagram for each chord of a shared progression, lit while the chart plays it.
import { el, readJson } from "../dom.js";
import { Keyboard } from "../keyboard.js";
import { mountScore } from "../score.js";
import { playChord } from "../sound.js";
import { chordSymbol, numeral, withAccidentals } from "../symbols.js";

const voicings = readJson("voicings-data");
const all = voicings.flatMap((voicing) => voicing.pitches);
const low = 12 * Math.floor(Math.min(...all) / 12);
const high = 12 * Math.ceil((Math.max(...all) - 4) / 12) + 4;

function diagram(pitches) {
  const keys = el("span");
  new Keyboard(keys, { low, high, playable: false }).show({ lights: new Map(pitches.map((pitch, place) => [pitch, place ? "chosen" : "hand"])) });
  return keys;
}

const cards = voicings.map(({ symbol, numeral: roman, pitches, notes }) =>
  el(
    "button",
    { type: "button", class: "voicing", dataset: { symbol }, onclick: () => playChord(pitches) },
    el("span", { class: "row" }, chordSymbol(symbol), numeral(roman), el("span", { class: "notes" }, withAccidentals(notes.join(" ")))),
    diagram(pitches),
  ),
);
document.getElementById("voicings")?.append(...cards);

const { chart, player } = mountScore(document.getElementById("progression"));
player.addEventListener("time", () => {
  const symbol = chart.element.querySelector(".current")?.dataset.symbol;
  for (const card of cards) card.classList.toggle("current", card.dataset.symbol === symbol);
});
