// A keyboard diagram for each chord of a shared progression, lit while the chart plays it.
import { el, readJson, svg } from "../dom.js";
import { mountScore } from "../score.js";
import { playChord } from "../sound.js";
import { chordSymbol, numeral, withAccidentals } from "../symbols.js";

// Where each key of an octave begins, in white keys.
const LEFT_EDGES = [0, 0.65, 1, 1.75, 2, 3, 3.62, 4, 4.7, 5, 5.78, 6];
const leftEdge = (pitch) => 7 * Math.floor(pitch / 12) + LEFT_EDGES[pitch % 12];
const isWhite = (pitch) => Number.isInteger(leftEdge(pitch));

function keyboard(lit, low, high) {
  const pitches = Array.from({ length: high - low + 1 }, (_, step) => low + step);
  const key = (pitch) =>
    svg("rect", {
      class: `${isWhite(pitch) ? "white" : "black"} ${pitch === lit[0] ? "left" : lit.includes(pitch) ? "right" : ""}`,
      x: leftEdge(pitch),
      width: isWhite(pitch) ? 1 : 0.6,
      height: isWhite(pitch) ? 5 : 3.1,
    });
  return svg(
    "svg",
    { viewBox: `${leftEdge(low)} 0 ${leftEdge(high) + 1 - leftEdge(low)} 5`, "aria-hidden": "true" },
    pitches.filter(isWhite).map(key),
    pitches.filter((pitch) => !isWhite(pitch)).map(key),
  );
}

const voicings = readJson("voicings-data");
const all = voicings.flatMap((voicing) => voicing.pitches);
const low = 12 * Math.floor(Math.min(...all) / 12);
const high = 12 * Math.ceil((Math.max(...all) - 4) / 12) + 4;
const cards = voicings.map(({ symbol, numeral: roman, pitches, notes }) =>
  el(
    "button",
    { type: "button", class: "voicing", dataset: { symbol }, onclick: () => playChord(pitches) },
    el("span", { class: "row" }, chordSymbol(symbol), numeral(roman), el("span", { class: "notes" }, withAccidentals(notes.join(" ")))),
    keyboard(pitches, low, high),
  ),
);
document.getElementById("voicings").append(...cards);

const { chart, player } = mountScore(document.getElementById("progression"));
player.addEventListener("time", () => {
  const symbol = chart.element.querySelector(".current")?.dataset.symbol;
  for (const card of cards) card.classList.toggle("current", card.dataset.symbol === symbol);
});
