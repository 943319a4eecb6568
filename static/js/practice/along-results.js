// @ts-check
// What playing along has shown: the weak bars of this run, and the tempo held cleanly on each day.
import { el, icon } from "../dom.js";

export const barsInWords = (first, last) => (first === last ? `bar ${first}` : `bars ${first}–${last}`);

export const countsInWords = (counts) => Object.entries(counts).map(([mark, count]) => `${count} ${mark}`).join(", ");

/** `stretches` have their bars' numbers. */
export function showWeakBars(list, stretches, loop) {
  const item = ({ first, last, faults }) =>
    el(
      "li",
      {},
      el("button", { type: "button", class: "small", onclick: () => loop(first, last) }, icon("loop"), `Loop ${barsInWords(first, last)}`),
      el("span", { class: "muted small" }, countsInWords(faults)),
    );
  list.replaceChildren(...stretches.map(item));
}

export function showDays(table, stints) {
  const fastest = Math.max(1, ...stints.map(({ tempo }) => tempo));
  const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString(undefined, { day: "numeric", month: "short" });
  const row = ({ day, first, last, choruses, clean, tempo }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, dayName(day)),
      el("td", {}, first === last ? String(first) : `${first}–${last}`),
      el("td", {}, `${clean} of ${choruses}`),
      el("td", { class: "held", vars: { "--share": tempo / fastest } }, tempo ? `${tempo} bpm` : "not yet"),
    );
  table.tBodies[0].replaceChildren(...stints.toReversed().map(row));
  table.closest("section").hidden = !stints.length;
}
