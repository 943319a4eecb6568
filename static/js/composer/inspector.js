// The panel for the chosen chord: type over it, change its length or voicing, or take an alternative.
import { el, getJson } from "../dom.js";
import { playChord } from "../sound.js";
import { chordSymbol, numeral, withAccidentals } from "../symbols.js";

const HINT = "Type another over it, or two to split it.";
const byId = (id) => document.getElementById(id);

export class Inspector {
  index = null;
  #editor;
  #asked = null;

  constructor(editor) {
    this.#editor = editor;
    byId("type-over").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#type(byId("chord-text").value);
    });
    byId("shorter").addEventListener("click", () => this.resize(-1));
    byId("longer").addEventListener("click", () => this.resize(1));
    byId("remove-chord").addEventListener("click", () => this.remove());
    byId("close-inspector").addEventListener("click", () => editor.deselect());
    byId("chord-top").addEventListener("change", ({ target }) => this.#edit("revoice", () => ({ top: target.value })));
  }

  get #span() {
    return this.#editor.take.spans[this.index];
  }

  show(index) {
    const { take } = this.#editor;
    this.index = index === null ? null : Math.min(index, take.spans.length - 1);
    byId("inspector").hidden = index === null;
    if (index === null) return;
    const { beats, tones, top, meaning } = this.#span;
    const pulses = Math.round((100 * beats) / take.pulse) / 100;
    byId("chord-text").value = take.score.bars.flatMap((bar) => bar.cells).find((cell) => cell.index === this.index).symbol;
    byId("chord-length").value = `${pulses} beat${pulses === 1 ? "" : "s"}`;
    byId("shorter").disabled = this.#stepped(-1) <= 0;
    byId("chord-top").replaceChildren(
      el("option", { value: "" }, "Smoothest"),
      ...tones.map(([interval, name]) => el("option", { value: interval }, `${withAccidentals(name)} on top`)),
    );
    byId("chord-top").value = top ?? "";
    this.#say(`${withAccidentals(meaning)} ${HINT}`);
    this.#offerAlternatives();
  }

  startTyping() {
    byId("chord-text").focus();
    byId("chord-text").select();
  }

  resize(direction) {
    this.#edit("resize", () => this.#stepped(direction) > 0 && { beats: this.#stepped(direction) });
  }

  remove() {
    this.#edit("remove", () => ({}));
  }

  nextVoicing() {
    this.#edit("revoice", () => {
      const tops = [null, ...this.#span.tones.map(([interval]) => interval)];
      return { top: tops[(tops.indexOf(this.#span.top) + 1) % tops.length] ?? "" };
    });
  }

  /** The next length up or down: by eighth notes below a beat, and by beats above. */
  #stepped(direction) {
    const { beats } = this.#span;
    const { pulse } = this.#editor.take;
    const step = beats + direction / 2 < pulse ? 0.5 : Math.max(pulse, 0.5);
    return step * (direction > 0 ? Math.floor(beats / step) + 1 : Math.ceil(beats / step) - 1);
  }

  /** `values` is asked when the edit's turn comes, so that quick presses build on each other. */
  async #edit(action, values) {
    if (this.index === null) return null;
    const { index } = this;
    const withIndex = () => {
      const own = values();
      return own && { index, ...own };
    };
    const take = await this.#editor.edit(action, withIndex, (error) => this.#say(error.message, true));
    if (take && this.index !== null) this.#editor.audition(this.#span.pitches);
    return take;
  }

  async #type(text) {
    const take = await this.#edit("type", () => ({ text }));
    if (!take) return;
    if (take.notices.length) this.#say(take.notices.join(" "));
    this.#editor.focusChord();
  }

  #say(message, wrong = false) {
    byId("chord-message").textContent = message;
    byId("chord-message").classList.toggle("wrong", wrong);
    byId("chord-text").setAttribute("aria-invalid", wrong && document.activeElement === byId("chord-text"));
  }

  async #offerAlternatives() {
    const { url, revision } = this.#editor.take;
    const asked = `${url}alternatives/?index=${this.index}&revision=${revision}`;
    if (asked === this.#asked) return;
    this.#asked = asked;
    const list = byId("alternatives");
    list.replaceChildren();
    const offer = ({ symbol, numeral: roman, pitches }) => {
      const hear = (event) => event.pointerType !== "touch" && !this.#editor.player.playing && playChord(pitches);
      const attributes = { type: "button", onclick: () => this.#type(symbol), onpointerenter: hear };
      return el("button", attributes, chordSymbol(symbol), numeral(roman));
    };
    const shown = await getJson(asked).then(
      ({ chords }) => chords.map(offer),
      (error) => [el("p", { class: "help wrong" }, error.message)],
    );
    if (asked === this.#asked) list.replaceChildren(...shown);
  }
}
