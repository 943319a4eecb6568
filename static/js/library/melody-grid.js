// @ts-check
// The melody as notes on a grid. A tap adds or chooses a note, a drag moves one, and a drag on the grid scrolls it.
import { el } from "../dom.js";
import { pitchName } from "../keyboard.js";
import { chordSymbol } from "../symbols.js";

const DRAG_PIXELS = 6;
const [LOWEST, HIGHEST] = [48, 84];

export class MelodyGrid {
  /** The length of a new note, and the steps in which notes move. */
  step = 0.5;
  #element;
  #listener;
  #ruler = el("div", { class: "grid-ruler" });
  #names = el("div", { class: "grid-names", "aria-hidden": "true" });
  #field = el("div", { class: "grid-field" });
  #lines = el("div");
  #notes = el("div");
  #cursor = el("div", { class: "grid-cursor" });
  #frame = { from: 0, beats: 1, high: HIGHEST, rows: 1 };
  #drawn = "";
  #onNote = false; // Whether the last press began on a note, which may have been redrawn since.
  /** @type {Map<any, HTMLElement>} */
  #nodes = new Map();

  /** @param {{ add(beat: number, pitch: number): void, choose(note): void, move(note, beat: number, pitch: number): void, seek(beat: number): void }} listener */
  constructor(element, listener) {
    this.#element = element;
    this.#listener = listener;
    this.#field.append(this.#lines, this.#notes, this.#cursor);
    element.replaceChildren(el("div", { class: "grid-corner" }), this.#ruler, this.#names, this.#field);
    this.#field.addEventListener("pointerdown", ({ target }) => (this.#onNote = target.matches(".grid-note")));
    this.#field.addEventListener("click", (event) => {
      if (this.#onNote || event.target.matches(".grid-note")) return;
      const { beat, pitch } = this.#placeOf(event);
      listener.add(Math.floor(beat / this.step) * this.step, pitch);
    });
  }

  /** `bars` are [start, end, number], `chords` [beat, symbol], and `played` the notes of a recording so far. */
  render({ bars, chords, notes, played, chosen }) {
    const pitches = [...notes, ...played].map((note) => note[2]);
    const high = Math.min(127, Math.max(HIGHEST, ...pitches.map((pitch) => pitch + 3)));
    const low = Math.max(0, Math.min(LOWEST, ...pitches.map((pitch) => pitch - 3)));
    const from = bars[0][0];
    this.#frame = { from, beats: bars.at(-1)[1] - from, high, rows: high - low + 1 };
    const outline = JSON.stringify([this.#frame, bars, chords]);
    if (outline !== this.#drawn) this.#drawFrame(bars, chords);
    this.#drawn = outline;

    const focused = this.#notes.contains(document.activeElement);
    const nodes = new Map([...notes, ...played].map((note) => [note, this.#nodes.get(note) ?? this.#note(note)]));
    for (const [note, node] of this.#nodes) if (!nodes.has(note)) node.remove();
    for (const [note, node] of nodes) {
      for (const [name, value] of Object.entries({ "--at": note[0], "--beats": note[1], "--pitch": note[2] })) node.style.setProperty(name, value);
      node.classList.toggle("played", played.includes(note));
      node.setAttribute("aria-pressed", note === chosen);
      node.tabIndex = note === (chosen ?? notes[0]) ? 0 : -1;
      if (!node.isConnected) this.#notes.append(node);
    }
    this.#nodes = nodes;
    if (focused) nodes.get(chosen)?.focus({ preventScroll: true });
  }

  /** Scrolls the grid, and never the page, until a place is in view. */
  reveal(beat, pitch) {
    const { from, beats, high, rows } = this.#frame;
    const view = this.#element;
    const [width, height] = [view.clientWidth - this.#names.offsetWidth, view.clientHeight - this.#ruler.offsetHeight];
    const [x, y] = [((beat - from) / beats) * this.#field.offsetWidth, ((high - pitch) / rows) * this.#field.offsetHeight];
    if (x < view.scrollLeft || x > view.scrollLeft + 0.88 * width) view.scrollLeft = x - 0.15 * width;
    if (y < view.scrollTop || y > view.scrollTop + height - 24) this.centre(pitch);
  }

  centre(pitch) {
    const y = ((this.#frame.high - pitch) / this.#frame.rows) * this.#field.offsetHeight;
    this.#element.scrollTop = y - (this.#element.clientHeight - this.#ruler.offsetHeight) / 2;
  }

  get end() {
    return this.#frame.from + this.#frame.beats;
  }

  setCursor(beat) {
    this.#cursor.style.setProperty("--at", beat);
  }

  #drawFrame(bars, chords) {
    const { from, beats, high, rows } = this.#frame;
    for (const [name, value] of Object.entries({ "--from": from, "--length": beats, "--high": high, "--rows": rows })) {
      this.#element.style.setProperty(name, value);
    }
    const pitches = Array.from({ length: rows }, (_, row) => high - row);
    const place = ([start, end]) => ({ "--at": start, "--beats": end - start });
    this.#names.replaceChildren(...pitches.map((pitch) => el("span", {}, pitchName(pitch))));
    this.#lines.replaceChildren(
      ...pitches.filter((pitch) => /[♯♭]/.test(pitchName(pitch))).map((pitch) => el("div", { class: "grid-black", vars: { "--pitch": pitch } })),
      ...bars.map((bar) => el("div", { class: bar[2] ? "grid-bar" : "grid-bar before", vars: place(bar) })),
    );
    this.#ruler.replaceChildren(
      ...bars.map((bar) => {
        const name = bar[2] || "Pickup";
        const onclick = () => this.#listener.seek(bar[0]);
        return el("button", { type: "button", tabindex: -1, vars: place(bar), title: "Play or record from here", "aria-label": `From bar ${name}`, onclick }, name);
      }),
      ...chords.map(([beat, symbol]) => el("span", { class: "grid-chord", vars: { "--at": beat } }, chordSymbol(symbol))),
    );
  }

  #note(note) {
    const node = el("button", { type: "button", class: "grid-note", "aria-label": pitchName(note[2]), dataset: { beat: note[0] } }, pitchName(note[2]));
    node.addEventListener("click", ({ detail }) => detail || this.#listener.choose(note));
    node.addEventListener("pointerdown", (press) => {
      const grabbed = this.#placeOf(press);
      const target = (event) => {
        const { beat, pitch } = this.#placeOf(event);
        return [note[0] + Math.round((beat - grabbed.beat) / this.step) * this.step, note[2] + pitch - grabbed.pitch];
      };
      const draw = (beat, pitch) => Object.entries({ "--at": beat, "--pitch": pitch }).forEach((entry) => node.style.setProperty(...entry));
      let dragged = false;
      node.setPointerCapture(press.pointerId);
      node.onpointermove = (event) => {
        dragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PIXELS;
        if (dragged) draw(target(event)[0], target(event)[1]);
      };
      node.onpointerup = node.onpointercancel = (event) => {
        node.onpointermove = node.onpointerup = node.onpointercancel = null;
        draw(note[0], note[2]);
        const [beat, pitch] = target(event);
        if (event.type === "pointercancel") return;
        if (dragged) this.#listener.move(note, beat, pitch);
        else this.#listener.choose(note);
      };
    });
    return node;
  }

  #placeOf({ clientX, clientY }) {
    const box = this.#field.getBoundingClientRect();
    const { from, beats, high, rows } = this.#frame;
    const within = (share) => Math.min(0.9999, Math.max(0, share));
    return { beat: from + within((clientX - box.left) / box.width) * beats, pitch: high - Math.floor(within((clientY - box.top) / box.height) * rows) };
  }
}
