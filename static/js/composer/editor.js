// One take: its chart, roll and sound. The server makes and saves every edit, and answers with the whole take.
import { barAt, Chart } from "../chart.js";
import { el, getJson, icon, post, toast } from "../dom.js";
import { followJob } from "../jobs.js";
import { PianoRoll } from "../pianoroll.js";
import { Player, bindTransport } from "../player.js";
import { playChord } from "../sound.js";
import { withAccidentals } from "../symbols.js";
import { Inspector } from "./inspector.js";
import { fieldValue, setField } from "./fields.js";
import { SectionPanel } from "./sections.js";

const byId = (id) => document.getElementById(id);
const complain = (error) => toast(error.message, "error");

class Editor extends EventTarget {
  take = null;
  player = new Player({ loop: true });
  inspector = new Inspector(this);
  sections = new SectionPanel(this);
  #settings = byId("take-settings");
  #band = byId("take-band");
  #turn = Promise.resolve();
  #waiting = 0;
  #lastLock = null;
  // Where the chosen cell is. An edit that reaches an earlier repeat renumbers the chords, but moves no bar.
  #chosen = null;
  #markers = [({ spans }) => spans.map(({ styled }) => styled && { tint: 0.5, badge: "style", title: "Chosen by the personal style" })];
  #roll = new PianoRoll(byId("roll"), { onSeek: (seconds) => this.player.seek(seconds) });
  chart = new Chart(byId("chart"), {
    select: "one",
    coveredBy: byId("panels"),
    decorateSection: (node, section) => this.sections.addOpener(node, barAt(this.take.score, section.start)),
    onSelect: ({ cell }) => this.#choose(cell),
    onActivate: () => this.inspector.startTyping(),
    decorateBar: (node, bar) => this.#addLock(node, bar),
  });

  constructor() {
    super();
    this.player.follow(this.chart, this.#roll);
    bindTransport(byId("editor"), this.player);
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
    this.#band.addEventListener("change", ({ target }) => {
      const inputs = target.closest(".mixer-row")?.querySelectorAll("input") ?? [target];
      const change = Object.fromEntries([...inputs].map((input) => [input.name, fieldValue(input)]));
      this.edit("reseat", () => change);
    });
  }

  /** Shows a take that has just been chosen. */
  open(take) {
    this.#lastLock = null;
    this.take = take;
    this.deselect();
    this.player.range = null;
    this.show(take);
    if (this.player.playing || take.firstToHear) this.player.seek(take.score.bars[take.firstToHear].start);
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
        if (error.body?.take) this.show(error.body.take);
        onError(error);
      })
      .finally(() => {
        this.#waiting -= 1;
        if (!this.#waiting && this.take) this.#showSettings();
      });
    return this.#turn;
  }

  /** Resolves with the edited take, or with nothing if the edit was refused or `values` gave none. `onMade` runs before it is shown. */
  edit(action, values = () => ({}), onError = complain, onMade = () => {}) {
    return this.inTurn(async () => {
      const own = values();
      if (!own) return null;
      const take = await post(`${this.take.url}edit/`, new URLSearchParams({ action, revision: this.take.revision, ...own }));
      onMade();
      this.show(take);
      return take;
    }, onError);
  }

  transpose(semitones) {
    this.edit("transpose", () => ({ semitones }));
  }

  /** `marker(take)` gives the chart's marks by the chords' indices. They are added to the editor's own. */
  addMarks(marker) {
    this.#markers.push(marker);
    if (this.take) this.#mark();
  }

  /** The free bars of the section at `place`, or of the whole take. */
  regenerate(place = null) {
    if (byId("chart").ariaBusy === "true") return;
    byId("chart").ariaBusy = "true";
    this.inTurn(async () => {
      const { url, revision } = this.take;
      const answer = await post(`${url}regenerate/`, new URLSearchParams({ revision, ...(place !== null && { place }) }));
      if (!answer.job) return this.show(answer);
      const job = await followJob(answer.job);
      if (job.state !== "done") throw new Error(job.message || "Regenerating was stopped.");
      this.show(await getJson(this.take.url));
    }).then(() => (byId("chart").ariaBusy = "false"));
  }

  lockChosenBar() {
    if (this.#chosen) this.#toggleLock(this.#chosen.bar, this.#chosen.bar);
  }

  deselect() {
    this.#chosen = null;
    this.sections.close();
    this.#select();
  }

  focusChord() {
    this.#chosenNode().focus({ preventScroll: true });
  }

  /** Sounds a chord, unless the take is playing and will get to it. */
  audition(pitches) {
    if (!this.player.playing) playChord(pitches);
  }

  #choose(cell) {
    const bar = barAt(this.take.score, cell.start);
    const { start, end } = this.take.score.bars[bar];
    this.#chosen = { bar, share: (cell.start - start) / (end - start) };
    this.sections.close();
    this.#select();
    // The panel may have opened over the chord.
    this.#chosenNode().scrollIntoView({ block: "nearest" });
    this.audition(this.take.spans[cell.index].pitches);
  }

  /** The chosen cell's place in its bar, or -1. */
  #chosenPlace() {
    const bar = this.#chosen && this.take.score.bars[this.#chosen.bar];
    return bar ? bar.cells.findLastIndex(({ start }) => (start - bar.start) / (bar.end - bar.start) < this.#chosen.share + 0.01) : -1;
  }

  #chosenNode() {
    const bar = byId("chart").querySelectorAll(".bar")[this.#chosen?.bar];
    return bar?.querySelectorAll(".cell")[this.#chosenPlace()] ?? this.chart.cellElement(0);
  }

  #select() {
    const index = this.take.score.bars[this.#chosen?.bar]?.cells[this.#chosenPlace()].index ?? null;
    this.inspector.show(index);
    this.chart.select(index);
    this.dispatchEvent(new Event("select"));
  }

  #mark() {
    const found = this.#markers.map((marker) => marker(this.take));
    this.chart.setMarks(this.take.spans.map((_, index) => Object.assign({}, ...found.map((marks) => marks[index]))));
  }

  #toggleLock(bar, from) {
    this.#lastLock = bar;
    this.edit("lock", () => ({ first: Math.min(bar, from), last: Math.max(bar, from), locked: !this.take.locked.includes(bar) }));
  }

  #addLock(node, bar) {
    const locked = this.take.locked.includes(bar);
    const held = this.take.held.includes(bar);
    const attributes = {
      type: "button",
      class: "bar-lock",
      title: locked ? "Free this bar" : held ? "This bar is kept, as it repeats a locked one" : "Lock this bar",
      "aria-label": `Lock bar ${bar + 1}`,
      "aria-pressed": `${locked}`,
      onclick: (event) => this.#toggleLock(bar, event.shiftKey ? (this.#lastLock ?? bar) : bar),
    };
    node.classList.toggle("locked", locked);
    node.classList.toggle("kept", held);
    // The chart finds a bar's last chord by its being the last button.
    node.append(el("span", {}, el("button", attributes, icon(locked ? "lock" : held ? "link" : "unlock"))));
  }

  show(take) {
    const locks = () => [...document.querySelectorAll(".bar-lock")];
    const focusedLock = locks().indexOf(document.activeElement);
    const soundChanged = JSON.stringify(take.score) !== JSON.stringify(this.player.score);
    const hadFocus = document.activeElement.matches("#chart .cell");
    const { score, free } = (this.take = take);
    byId("editor").hidden = false;
    this.chart.render(score);
    this.#mark();
    this.#roll.render(score);
    if (soundChanged) this.player.load(score);
    this.#select();
    this.sections.show();
    if (hadFocus) this.focusChord();
    locks()[focusedLock]?.focus({ preventScroll: true });

    byId("regenerate").disabled = !free;
    byId("regenerate").lastChild.textContent = free < score.bars.length ? `Regenerate ${free} free bar${free === 1 ? "" : "s"}` : "Regenerate";
    byId("band-notice").hidden = !score.notice;
    byId("band-notice").textContent = score.notice;
    byId("undo").disabled = !take.canUndo;
    byId("redo").disabled = !take.canRedo;
    byId("take-key").value = withAccidentals(score.key);
    byId("marking").textContent = `${score.bars.length} bar${score.bars.length === 1 ? "" : "s"} of ${score.meter}`;
    if (!this.#waiting) this.#showSettings();
    this.dispatchEvent(new Event("change"));
  }

  #showSettings() {
    for (const [name, value] of Object.entries(this.take.settings)) {
      const form = this.#band.elements[name] ? this.#band : this.#settings;
      const field = form.elements[name];
      const beingTyped = field === document.activeElement && field.matches("[type=number], :not(select, [type])");
      if (!beingTyped) setField(form, name, value);
    }
  }
}

export const editor = new Editor();
