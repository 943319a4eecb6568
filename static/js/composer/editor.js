// One take: its chart, roll and sound. The server makes and saves every edit, and answers with the whole take.
import { Chart } from "../chart.js";
import { el, getJson, icon, post, toast } from "../dom.js";
import { followJob } from "../jobs.js";
import { PianoRoll } from "../pianoroll.js";
import { Player, bindTransport } from "../player.js";
import { playChord } from "../sound.js";
import { withAccidentals } from "../symbols.js";
import { Inspector } from "./inspector.js";
import { fieldValue, setField } from "./prompt.js";

const byId = (id) => document.getElementById(id);
const complain = (error) => toast(error.message, "error");

export class Editor extends EventTarget {
  take = null;
  player = new Player({ loop: true });
  inspector = new Inspector(this);
  #settings = byId("take-settings");
  #turn = Promise.resolve();
  #waiting = 0;
  #lastLock = null;
  #marking = [];
  #roll = new PianoRoll(byId("roll"), { onSeek: (seconds) => this.player.seek(seconds) });
  #chart = new Chart(byId("chart"), {
    select: "one",
    onSelect: ({ cell }) => this.#choose(cell.index),
    onActivate: () => this.inspector.startTyping(),
    decorateBar: (node, bar) => this.#addLock(node, bar),
  });

  constructor() {
    super();
    this.player.follow(this.#chart, this.#roll);
    bindTransport(byId("editor"), this.player, { spacebar: true });
    byId("undo").addEventListener("click", () => this.edit("undo"));
    byId("redo").addEventListener("click", () => this.edit("redo"));
    byId("transpose-down").addEventListener("click", () => this.transpose(-1));
    byId("transpose-up").addEventListener("click", () => this.transpose(1));
    byId("regenerate").addEventListener("click", () => this.regenerate());
    this.#settings.addEventListener("submit", (event) => event.preventDefault());
    for (const field of this.#settings.elements) {
      if (!field.name) continue;
      field.addEventListener("change", () => {
        const change = { [field.name]: fieldValue(field) };
        if (field.reportValidity()) this.edit("rearrange", () => change);
      });
    }
  }

  /** Shows a take that has just been chosen. `marking` is said under its title. */
  open(take, marking = this.#marking) {
    this.#marking = marking;
    this.#lastLock = null;
    this.take = take;
    this.deselect();
    this.#show(take);
    if (this.player.playing) this.player.seek(0);
  }

  load(url) {
    return this.inTurn(async () => this.open(await getJson(url)));
  }

  /** Runs one request at a time, in order, since each edit is made on the one before. */
  inTurn(work, onError = complain) {
    this.#waiting += 1;
    this.#turn = this.#turn
      .then(work)
      .catch((error) => {
        if (error.body?.take) this.#show(error.body.take);
        onError(error);
      })
      .finally(() => {
        this.#waiting -= 1;
        if (!this.#waiting && this.take) this.#showSettings();
      });
    return this.#turn;
  }

  /** Resolves with the edited take, or with nothing if the edit was refused or `values` gave none. */
  edit(action, values = () => ({}), onError = complain) {
    return this.inTurn(async () => {
      const own = values();
      if (!own) return null;
      const take = await post(`${this.take.url}edit/`, new URLSearchParams({ action, revision: this.take.revision, ...own }));
      this.#show(take);
      return take;
    }, onError);
  }

  transpose(semitones) {
    this.edit("transpose", () => ({ semitones }));
  }

  regenerate() {
    if (byId("chart").ariaBusy === "true") return;
    byId("chart").ariaBusy = "true";
    this.inTurn(async () => {
      const job = await followJob((await post(`${this.take.url}regenerate/`)).job);
      if (job.state !== "done") throw new Error(job.message || "Regenerating was stopped.");
      this.#show(await getJson(this.take.url));
    }).then(() => (byId("chart").ariaBusy = "false"));
  }

  lockChosenBar() {
    const bar = this.take.score.bars.findIndex(({ cells }) => cells.some((cell) => cell.index === this.inspector.index));
    if (bar >= 0) this.#toggleLock(bar, bar);
  }

  deselect() {
    this.#chart.select(null);
    this.inspector.show(null);
  }

  focusChord() {
    this.#chart.cellElement(this.inspector.index ?? 0).focus({ preventScroll: true });
  }

  /** Sounds a chord, unless the take is playing and will get to it. */
  audition(pitches) {
    if (!this.player.playing) playChord(pitches);
  }

  #choose(index) {
    this.inspector.show(index);
    // The panel may have opened over the chord.
    this.#chart.cellElement(index).scrollIntoView({ block: "nearest" });
    this.audition(this.take.spans[index].pitches);
  }

  #toggleLock(bar, from) {
    this.#lastLock = bar;
    this.edit("lock", () => ({ first: Math.min(bar, from), last: Math.max(bar, from), locked: !this.take.locked.includes(bar) }));
  }

  #addLock(node, bar) {
    const locked = this.take.locked.includes(bar);
    const attributes = {
      type: "button",
      class: "bar-lock",
      title: locked ? "Free this bar" : "Lock this bar",
      "aria-label": `Lock bar ${bar + 1}`,
      "aria-pressed": `${locked}`,
      onclick: (event) => this.#toggleLock(bar, event.shiftKey ? (this.#lastLock ?? bar) : bar),
    };
    node.classList.toggle("locked", locked);
    // The chart finds a bar's last chord by its being the last button.
    node.append(el("span", {}, el("button", attributes, icon(locked ? "lock" : "unlock"))));
  }

  #show(take) {
    const locks = () => [...document.querySelectorAll(".bar-lock")];
    const focusedLock = locks().indexOf(document.activeElement);
    const soundChanged = JSON.stringify(take.score.notes) !== JSON.stringify(this.player.score?.notes);
    const { score, locked, spans } = (this.take = take);
    byId("editor").hidden = false;
    this.#chart.render(score);
    this.#chart.setMarks(spans.map(({ styled }) => (styled ? { tint: 0.5, badge: "style", title: "Chosen by the style" } : {})));
    this.#roll.render(score);
    if (soundChanged) this.player.load(score);
    this.inspector.show(this.inspector.index);
    this.#chart.select(this.inspector.index);
    locks()[focusedLock]?.focus({ preventScroll: true });

    const free = score.bars.length - locked.length;
    byId("regenerate").disabled = !free;
    byId("regenerate").lastChild.textContent = locked.length ? `Regenerate ${free} free bar${free === 1 ? "" : "s"}` : "Regenerate";
    byId("undo").disabled = !take.canUndo;
    byId("redo").disabled = !take.canRedo;
    byId("take-key").value = withAccidentals(score.key);
    byId("marking").textContent = [`${score.bars.length} bar${score.bars.length === 1 ? "" : "s"} of ${score.meter}`, ...this.#marking].join(" · ");
    if (!this.#waiting) this.#showSettings();
    this.dispatchEvent(new Event("change"));
  }

  #showSettings() {
    for (const [name, value] of Object.entries(this.take.settings)) {
      const field = this.#settings.elements[name];
      const beingTyped = field === document.activeElement && field.matches("[type=number], :not(select, [type])");
      if (!beingTyped) setField(this.#settings, name, value);
    }
  }
}
