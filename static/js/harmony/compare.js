// @ts-check
// The take beside its earlier chords. Either side plays, and the other takes over from the same beat.
import { Chart } from "../chart.js";
import { editor } from "../composer/editor.js";
import { getJson, toast } from "../dom.js";
import { Player } from "../player.js";
import { LatestQuestion } from "./latest.js";
import { byId, isOpen, questionUrl } from "./take.js";

const player = new Player();
const question = new LatestQuestion(getJson);
const choices = [...byId("compare-with").querySelectorAll("button")];
let wanted = "";
let heard = "";
/** @typedef {Record<string, {score: any, changed: number[]}> | null} Versions */
/** @type {Versions} */
let versions = null;

const sides = ["before", "after"].map((name) => {
  const button = /** @type {HTMLElement} */ (byId("compare").querySelector(`[data-side=${name}]`));
  const chart = new Chart(byId("compare").querySelector(`[data-chart=${name}]`), {
    select: "one",
    onSelect: (/** @type {any} */ { cell }) => play(name, cell.start),
  });
  button.addEventListener("click", () => (player.playing && heard === name ? player.stop() : play(name, player.position)));
  return { name, button, chart };
});

/** @param {string} name @param {number} from */
function play(name, from) {
  if (!versions) return;
  player.stop();
  heard = name;
  player.follow(...sides.map(({ chart }) => chart));
  player.load(versions[name].score).play(from);
}

player.addEventListener("state", () => {
  for (const { name, button } of sides) {
    const on = player.playing && heard === name;
    button.setAttribute("aria-pressed", `${on}`);
    button.children[0].className = `icon icon-${on ? "stop" : "play"}`;
  }
});

/** @param {{choices: string[], chosen: string, comparison: Versions}} answer */
function draw({ choices: offered, chosen, comparison }) {
  player.stop();
  versions = comparison;
  byId("compare").hidden = !versions;
  byId("compare-nothing").hidden = Boolean(versions);
  byId("compare-with").hidden = offered.length < 2;
  for (const choice of choices) choice.setAttribute("aria-pressed", `${choice.dataset.with === chosen}`);
  for (const { name, chart } of sides) {
    const version = comparison?.[name];
    const marks = version?.changed.map((index) => [index, { tint: 0.5, tone: "brass", title: "Changed" }]);
    if (version && marks) chart.render(version.score).setMarks(Object.fromEntries(marks));
  }
}

function refresh() {
  if (!isOpen("compare-panel")) return player.stop();
  question.ask(questionUrl("before/", { with: wanted }), draw, (error) => toast(error.message, "error"));
}

for (const choice of choices) {
  choice.addEventListener("click", () => {
    wanted = choice.dataset.with ?? "";
    refresh();
  });
}
byId("compare-panel").addEventListener("toggle", refresh);
editor.addEventListener("change", refresh);
