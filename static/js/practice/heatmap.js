// Results as heat: each change in each key, and each key from day to day.
import { el } from "../dom.js";
import { numeral, withAccidentals } from "../symbols.js";

const DAY_MILLISECONDS = 24 * 3600 * 1000;
const WEAKEST_LISTED = 3;
// The times at which a cell is wholly cool and wholly hot.
const COOL_SECONDS = 1;
const HOT_SECONDS = 6;

function total(tallies) {
  const sum = (field) => tallies.reduce((so, tally) => so + tally[field], 0);
  const [tries, right] = [sum("tries"), sum("right")];
  return { tries, right, accuracy: right / tries, seconds: right ? sum("seconds") / right : null };
}

function grouped(tallies, label) {
  const groups = new Map();
  for (const tally of tallies) {
    if (!groups.has(label(tally))) groups.set(label(tally), []);
    groups.get(label(tally)).push(tally);
  }
  return groups;
}

const changeName = ([before, chord]) => [before ? numeral(before) : el("span", { class: "muted" }, "into"), before ? " → " : " ", numeral(chord)];
const inWords = ({ tries, right, seconds }) => `${right} of ${tries} right${right ? `, ${seconds.toFixed(1)} s` : ""}`;

function cell(tallies, measure, dataset) {
  if (!tallies) return el("td", { dataset }, el("span", { class: "visually-hidden" }, "not played"));
  const result = total(tallies);
  const slowness = result.right ? (result.seconds - COOL_SECONDS) / (HOT_SECONDS - COOL_SECONDS) : 1;
  const heat = Math.min(1, Math.max(0, measure === "time" ? slowness : 1 - result.accuracy));
  const text = measure === "time" ? (result.seconds?.toFixed(result.seconds < 9.95 ? 1 : 0) ?? "×") : String(Math.round(100 * result.accuracy));
  const marks = `played${result.right < result.tries ? " missed" : ""}`;
  return el("td", { class: marks, dataset, title: inWords(result), vars: { "--heat": heat } }, text);
}

function table(element, keys, rows, measure) {
  const head = el("tr", {}, el("td"), keys.map((key) => el("th", { scope: "col" }, withAccidentals(key.name.replace(/m$/, "")), key.name.endsWith("m") && "m")));
  const body = rows.map(({ name, tallies, dataset }) => {
    const byKey = grouped(tallies ?? [], (tally) => tally.tonic);
    return el("tr", {}, el("th", { scope: "row" }, name), keys.map(({ tonic }) => cell(byKey.get(tonic), measure, { ...dataset, tonic })));
  });
  element.replaceChildren(el("thead", {}, head), el("tbody", {}, body));
}

/** `days` counts back from the latest day, which is today unless midnight has passed since opening. */
export function showResults(root, plan, tallies, { measure, days }) {
  const shown = tallies.filter((tally) => Date.parse(plan.today) - Date.parse(tally.day) < days * DAY_MILLISECONDS);
  const byChange = grouped(shown, (tally) => tally.change);
  const changes = plan.changes.map((change, at) => ({ name: changeName(change), tallies: byChange.get(at), dataset: { change: at } }));
  table(root.querySelector("#heat"), plan.keys, changes, measure);

  const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString(undefined, { day: "numeric", month: "short" });
  const byDay = [...grouped(tallies, (tally) => tally.day)].sort(([a], [b]) => b.localeCompare(a));
  table(root.querySelector("#days"), plan.keys, byDay.map(([day, those]) => ({ name: dayName(day), tallies: those, dataset: { day } })), measure);
  root.querySelector("#by-day").hidden = !tallies.length;

  const cells = [...grouped(shown, (tally) => `${tally.tonic} ${tally.change}`).values()].map((those) => ({ ...those[0], ...total(those) }));
  cells.sort((a, b) => a.accuracy - b.accuracy || b.seconds - a.seconds);
  const keyName = (tonic) => plan.keys.find((key) => key.tonic === tonic).name.replace("b", "♭").replace("#", "♯");
  const item = (result) => el("li", {}, el("b", {}, changeName(plan.changes[result.change]), ` in ${keyName(result.tonic)}`), el("span", { class: "muted" }, inWords(result)));
  root.querySelector("#weakest").replaceChildren(...cells.slice(0, WEAKEST_LISTED).map(item));
  root.querySelector("#to-work-on").hidden = !cells.length;
  root.querySelector("#totals").textContent = shown.length ? `${inWords(total(shown))}${total(shown).right ? " on average" : ""}` : "Nothing played yet.";
}
