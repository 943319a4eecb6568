// @ts-check
// The strip of a take's sections, and the panel that changes the chosen one or adds another.
import { el, icon } from "../dom.js";
import { withAccidentals } from "../symbols.js";

const COLOURS = 5;
const ADDING_HINT = "A name that the take already has repeats that section. A new name gets new chords.";

/** @returns {any} */
const byId = (id) => document.getElementById(id);
const nameOf = ({ name, first, last }) => name || (first === last ? `Bar ${first + 1}` : `Bars ${first + 1}–${last + 1}`);

export class SectionPanel {
  /** @type {number | null} */
  place = null;
  #editor;
  /** The place of the section that is looped. @type {number | null} */
  #looped = null;
  #loopedBars = "";

  constructor(editor) {
    this.#editor = editor;
    const onClick = (id, action) => byId(id).addEventListener("click", action);
    const onChange = (id, action, name) =>
      byId(id).addEventListener("change", ({ target }) => target.reportValidity() && this.#edit(action, { [name]: target.value }));
    onChange("section-name", "rename-section", "name");
    onChange("section-bars", "resize-section", "bars");
    onChange("section-energy", "section-energy", "energy");
    onClick("section-down", () => this.#edit("transpose-section", { semitones: -1 }));
    onClick("section-up", () => this.#edit("transpose-section", { semitones: 1 }));
    onClick("section-regenerate", () => editor.regenerate(this.place));
    onClick("section-loop", () => this.#toggleLoop());
    onClick("section-duplicate", () => this.#edit("duplicate-section", {}, 1));
    onClick("section-earlier", () => this.#move(-1));
    onClick("section-later", () => this.#move(1));
    onClick("section-unlink", () => this.#edit("unlink-section"));
    onClick("section-remove", async () => (await this.#edit("remove-section")) && this.close());
    onClick("close-section", () => this.close());
    onClick("open-adding", () => this.#startAdding());
    byId("section-adding").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#add(Object.fromEntries(new FormData(event.target)));
    });
    editor.player.addEventListener("time", ({ detail }) => this.#showPlaying(detail));
    editor.player.addEventListener("change", () => this.#showLoop());
  }

  get #sections() {
    return this.#editor.take.sections;
  }

  /** Puts a button beside the heading of the section that starts at this bar. */
  addOpener(heading, bar) {
    const place = this.#sections.findIndex(({ first }) => first === bar);
    if (place < 0) return;
    const { name, times } = this.#sections[place];
    const attributes = { type: "button", class: "quiet small", "aria-label": `Change the ${name} at bar ${bar + 1}`, onclick: () => this.open(place) };
    heading.append(el("button", attributes, icon("edit"), "Change", times > 1 && icon("link")));
  }

  open(place) {
    this.#editor.deselect();
    this.place = place;
    this.#reveal("section-editing");
    this.show();
    this.#scrollTo(place);
  }

  close() {
    this.place = null;
    byId("section-panel").hidden = true;
    this.#showChoice();
  }

  /** Draws the take as it now is. */
  show() {
    const sections = this.#sections;
    const families = [...new Set(sections.map(({ family }) => family))];
    const focused = [...byId("sections").children].indexOf(document.activeElement);
    const buttons = sections.map((section, place) => {
      const dataset = { colour: families.indexOf(section.family) % COLOURS };
      const vars = { "--bars": section.last - section.first + 1 };
      return el("button", { type: "button", dataset, vars, onclick: () => this.open(place) }, nameOf(section));
    });
    byId("sections").replaceChildren(...buttons);
    buttons[focused]?.focus({ preventScroll: true });
    this.#keepLoop();
    if (this.place === null) return;
    if (this.place >= sections.length) return this.close();
    const { name, first, last, times, energy, usual, key, free } = sections[this.place];
    byId("section-name").value = name;
    byId("section-bars").value = last - first + 1;
    byId("section-energy").options[0].text = `Usual (${usual})`;
    byId("section-energy").value = energy;
    byId("section-key").value = withAccidentals(key);
    byId("section-regenerate").disabled = !free;
    byId("section-earlier").disabled = this.place === 0;
    byId("section-later").disabled = this.place === sections.length - 1;
    byId("section-remove").disabled = sections.length === 1;
    byId("section-unlink").hidden = times < 2;
    this.#say(times > 1 ? `It is played ${times} times. A change to its chords or length reaches each of them, unless you unlink this one.` : "");
    this.#showChoice();
    this.#showLoop();
  }

  #reveal(part) {
    byId("section-panel").hidden = false;
    for (const id of ["section-editing", "section-adding"]) byId(id).hidden = id !== part;
  }

  #scrollTo(place) {
    const bars = byId("chart").querySelectorAll(".bar");
    const [first, last] = [bars[this.#sections[place].first], bars[this.#sections[place].last]];
    const hidden = first.getBoundingClientRect().top < 0 || last.getBoundingClientRect().bottom > byId("panels").getBoundingClientRect().top;
    if (hidden) first.scrollIntoView();
  }

  #showChoice() {
    const chosen = this.#editor.take?.sections[this.place ?? -1];
    [...byId("sections").children].forEach((button, place) => button.setAttribute("aria-pressed", place === this.place));
    byId("chart").querySelectorAll(".bar").forEach((bar, number) => bar.classList.toggle("in-chosen-section", number >= chosen?.first && number <= chosen?.last));
  }

  #showPlaying(seconds) {
    const { bars } = this.#editor.take?.score ?? {};
    this.#editor.take?.sections.forEach(({ first, last }, place) => {
      const playing = seconds !== null && this.#sections.length > 1 && seconds >= bars[first].start && seconds < bars[last].end;
      byId("sections").children[place]?.classList.toggle("playing", playing);
    });
  }

  #showLoop() {
    const { player } = this.#editor;
    if (!player.range) this.#looped = null;
    byId("section-loop").setAttribute("aria-pressed", this.place !== null && this.#looped === this.place && player.loop);
  }

  #toggleLoop() {
    const { player } = this.#editor;
    if (this.#looped === this.place && player.loop) return void (player.range = null);
    this.#loopedBars = "";
    player.loop = true;
    this.#looped = this.place;
    this.#keepLoop();
    if (!player.playing) player.play();
  }

  /** The loop follows its section when that is moved or resized. */
  #keepLoop() {
    if (this.#looped === null) return;
    const section = this.#sections[this.#looped];
    if (!section) return void (this.#editor.player.range = null);
    if (this.#loopedBars === `${section.first}-${section.last}`) return;
    this.#loopedBars = `${section.first}-${section.last}`;
    this.#editor.player.setBars(section.first, section.last);
  }

  #move(step) {
    this.#edit("move-section", (place) => ({ to: place + step }), step);
  }

  /** `step` is how far the choice moves. The place is read when the edit's turn comes, so quick presses build on each other. */
  #edit(action, values = {}, step = 0) {
    const asked = this.place;
    let place = asked;
    const withPlace = () => {
      place = step ? this.place : asked;
      return place !== null && { place, ...(typeof values === "function" ? values(place) : values) };
    };
    const edited = this.#editor.edit(action, withPlace, (error) => {
      this.show();
      this.#say(error.message, true);
    }, () => {
      if (!step || place === null) return;
      if (action === "move-section" && this.#looped === place) this.#looped = place + step;
      this.place = place + step;
    });
    return edited.then((take) => {
      if (take && step && this.place !== null) this.#scrollTo(this.place);
      return take;
    });
  }

  #startAdding() {
    const after = this.place ?? this.#sections.length - 1;
    this.#editor.deselect();
    byId("new-place").replaceChildren(
      ...this.#sections.map((section, place) => el("option", { value: place, selected: place === after }, section.name ? `${section.name}, bar ${section.first + 1}` : nameOf(section))),
    );
    this.#reveal("section-adding");
    this.#say(ADDING_HINT);
    byId("new-name").focus();
  }

  async #add(values) {
    if (byId("section-adding").ariaBusy === "true") return;
    byId("section-adding").ariaBusy = "true";
    const take = await this.#editor.edit("add-section", () => values, (error) => this.#say(error.message, true));
    byId("section-adding").ariaBusy = "false";
    if (!take) return;
    byId("section-adding").reset();
    this.open(Number(values.place) + 1);
  }

  #say(message, wrong = false) {
    byId("section-message").textContent = message;
    byId("section-message").classList.toggle("wrong", wrong);
  }
}
