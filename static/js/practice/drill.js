// The Drill page.
import { el, readJson, toast } from "../dom.js";
import { Player } from "../player.js";
import { chordSymbol, numeral, withAccidentals } from "../symbols.js";
import { showResults } from "./heatmap.js";
import { Instrument, mayMakeSound, onTurn } from "./instrument.js";
import { Run } from "./run.js";

const [KEYS, SYMBOL, NUMERAL] = [0, 1, 2]; // Hints; at 3 nothing is shown.
const BREATH_SECONDS = 0.7; // Between a round's last chord and the next lead-in.

const setup = readJson("setup");
const part = (id) => document.getElementById(id);
const options = part("options");
const metronome = Object.assign(new Player({ loop: true }).load(setup.bar), { metronome: true });
let leading = null; // The timer of a lead-in that the page is playing.
let hand = null;
let wrong = [];
let tried = null; // The guitar shape that had those notes.
let revealed = null; // The step whose keys are lit because the player asked.
let drawnTallies = null;

const instrument = new Instrument({
  chord(chord) {
    if (!leading) run.play(chord);
  },
  rest: () => run.rest(),
  switched: render,
});

const run = new Run(setup, {
  changed: render,
  dealt: leadIn,
  judged(verdict, { notes, guitar }) {
    const outcome = verdict.right ? "right" : verdict.settled ? "wrong" : "short";
    part("verdict").dataset.outcome = outcome;
    part("verdict").replaceChildren(verdict.right ? chordSymbol(run.step.symbol) : "", outcome === "wrong" ? "Not quite. " : " ", withAccidentals(verdict.words));
    wrong = verdict.extra;
    tried = verdict.right ? null : guitar;
    if (verdict.right) hand = { pitches: notes, guitar: guitar ?? run.step.guitar };
  },
  say: (message) => toast(message, "error"),
  ended(message) {
    part("drill").replaceChildren(el("div", { class: "state failed" }, el("h2", {}, "This drill has closed"), el("p", {}, message)));
    part("instrument").hidden = true;
    metronome.stop();
  },
});

/** Plays what is left of the lead-in, a chord to a beat. The player's time runs from its last chord. */
function leadIn() {
  clearTimeout(leading);
  leading = null;
  const { running, round, options: chosen } = run.state;
  if (!running || !round || chosen.leadIn === "mine" || run.state.at >= round.lead_in) return;
  const beat = 60 / chosen.tempo;
  const wait = run.state.at ? beat : chosen.metronome ? untilClick() + beat : BREATH_SECONDS;
  leading = setTimeout(() => {
    if (run.state.round !== round) return leadIn();
    hand = run.step;
    instrument.sound(hand, { duration: 2 * beat, velocity: 66 });
    run.pass();
    leadIn();
    render();
  }, 1000 * wait);
}

function untilClick() {
  const { clicks, end } = setup.bar.bars[0];
  const { position, rate } = metronome;
  return ((clicks.find((click) => click > position) ?? end) - position) / rate;
}

function hintOf(step) {
  const { hint } = run.state.options;
  if (step.change === null || step === revealed || (step === run.step && run.state.tried)) return KEYS;
  return hint === "auto" ? step.hint : Number(hint);
}

function stepCard(step, at) {
  const { at: asked, outcomes } = run.state;
  const hint = at < asked ? KEYS : hintOf(step);
  const state = at < asked ? "done" : at === asked ? "asked" : "coming";
  return el(
    "li",
    { class: `step ${state}${step.change === null ? " lead-in" : ""}`, dataset: { outcome: outcomes[at] ?? "", hint }, "aria-current": at === asked && "step" },
    el("span", { class: "step-name" }, hint <= SYMBOL ? chordSymbol(step.symbol) : hint === NUMERAL ? numeral(step.numeral) : "?"),
    el("span", { class: "step-note" }, step.change === null ? "lead-in" : hint <= SYMBOL && numeral(step.numeral)),
  );
}

function showLap() {
  const { lap, turn, round, lapEnded } = run.state;
  const names = new Map(run.plan.keys.map((key) => [key.tonic, key.name.replace("b", "♭").replace("#", "♯")]));
  const done = lapEnded ? names.size : turn % names.size;
  const key = (tonic, at) => el("li", { class: at < done ? "done" : "", "aria-current": tonic === round?.tonic && "true" }, names.get(tonic));
  part("lap").replaceChildren(...(lap ?? [...names.keys()]).map(key));
}

function showStage() {
  const { running, round, lapEnded, turn, queue } = run.state;
  const stage = part("stage");
  stage.dataset.state = !running ? (lapEnded ? "ended" : "resting") : !round ? "dealing" : leading ? "leading" : queue.length ? "judging" : "asking";
  stage.dataset.round = run.state.dealt;
  part("start").lastChild.textContent = lapEnded ? "Go round again" : round || turn ? "Go on" : "Start";
  part("start").disabled = !run.plan;
  const { right = 0, ...faults } = run.state.lapScore;
  const asked = Object.values(faults).reduce((sum, count) => sum + count, right);
  const others = Object.entries(faults).map(([outcome, count]) => `, ${count} ${outcome}`).join("");
  part("lap-score").textContent = `${faults.skipped ? "End of the keys" : "All keys done"}: ${right} of ${asked} right${others}`;
  if (!round) return;
  part("round-key").textContent = withAccidentals(round.key);
  part("review").hidden = !round.review;
  const steps = part("steps");
  steps.replaceChildren(...round.steps.map(stepCard));
  const card = steps.querySelector(".asked");
  steps.scrollLeft = card.offsetLeft - (steps.clientWidth - card.offsetWidth) / 2;
}

function showHeat() {
  drawnTallies = run.state.tallies;
  const view = part("view").elements;
  showResults(part("results"), run.plan, drawnTallies, { measure: view.measure.value, days: Number(view.days.value) });
}

function revealStage() {
  if (run.state.running) part("stage")?.scrollIntoView({ block: "nearest" });
}

function pause() {
  if (!run.state.running) return;
  run.pause();
  leadIn();
}

function render() {
  if (!part("stage")) return;
  const { running, options: chosen, tallies } = run.state;
  metronome.tempo = chosen.tempo;
  if (metronome.playing !== (running && chosen.metronome && mayMakeSound())) metronome.toggle();
  const lit = running && run.step && !leading && hintOf(run.step) === KEYS;
  instrument.show({ hand, next: lit ? run.step : null, wrong, tried });
  showStage();
  if (!run.plan) return;
  showLap();
  if (tallies !== drawnTallies) showHeat();
}

for (const [name, value] of Object.entries(run.state.options)) options.elements[name][name === "metronome" ? "checked" : "value"] = value;
options.addEventListener("submit", (event) => event.preventDefault());
options.addEventListener("change", ({ target }) => {
  if (!target.reportValidity()) return;
  run.set({ [target.name]: target.type === "checkbox" ? target.checked : target.type === "number" ? target.valueAsNumber : target.value });
  leadIn();
  render();
});
part("view").addEventListener("change", () => run.plan && showHeat());
part("start").addEventListener("click", () => {
  run.start();
  leadIn();
  render();
  revealStage();
});
part("pause").addEventListener("click", pause);
addEventListener("signed-out", pause);
onTurn(revealStage);
part("skip").addEventListener("click", ({ detail }) => {
  if (detail === 2) return; // A double click is one skip.
  [wrong, tried] = [[], null];
  part("verdict").replaceChildren();
  if (run.step?.change === null) run.pass();
  else run.giveUp("skipped");
});
part("reveal").addEventListener("click", () => {
  if (!run.step || leading) return;
  revealed = run.step;
  run.giveUp("shown");
  instrument.sound(revealed);
  render();
});
leadIn();
render();
