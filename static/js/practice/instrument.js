// The instrument at the foot of both pages: it sounds at once, shows voicings, and reports the chords played on it.
import { isTyping } from "../dom.js";
import { Keyboard } from "../keyboard.js";
import { listenToMidi } from "../midi.js";
import { noteOff, noteOn, playChord, playNote } from "../sound.js";
import { Fretboard } from "./fretboard.js";
import { randomToken } from "./keeping.js";
import { Strikes } from "./strikes.js";

const CHORD_FINGERS = 3;

// Notes started before the first gesture would all burst out with it.
export const mayMakeSound = () => navigator.userActivation?.hasBeenActive ?? true;

export class Instrument {
  #root = document.getElementById("instrument");
  #piano = new Keyboard(this.#part("piano"));
  #fretboard;
  #listener;
  #strikes;
  #view = {};
  #down = new Set();
  #ringing = new Set(); // Let go under the pedal.
  #pedal = false;
  #chosen = new Map(); // Tapped notes: by pitch on the piano, by string on the guitar.
  #fingers = new Set();
  #mostFingers = 0;

  /** `listener` has chord({id, notes, growing}), rest() and switched(). */
  constructor(guitar, listener) {
    this.#fretboard = new Fretboard(this.#part("fretboard"), guitar);
    this.#listener = listener;
    this.#strikes = new Strikes({ chord: (chord) => listener.chord({ ...chord, growing: true }), rest: () => listener.rest() });
    this.#bindSwitches();
    this.#bindTaps();
    listenToMidi({
      down: (note, velocity) => this.#keyDown(note, velocity),
      up: (note) => this.#keyUp(note),
      pedal: (down) => this.#setPedal(down),
      status: (state, text) => {
        this.#root.dataset.midi = state;
        this.#part("devices").textContent = text;
      },
    });
    this.#draw();
  }

  get guitar() {
    return this.#root.querySelector("[name=instrument]:checked").value === "guitar";
  }

  /** `hand` and `next` are voicings, {pitches, guitar}: where the fingers are, and where they go. `wrong` is pitches. */
  show(view) {
    this.#view = view;
    this.#draw();
  }

  /** The notes of a voicing on the instrument that is showing. */
  pitchesOf(voicing) {
    return (this.guitar && voicing.guitar?.pitches) || voicing.pitches;
  }

  sound(voicing, options) {
    if (mayMakeSound()) playChord(this.pitchesOf(voicing), options);
  }

  #part(name) {
    return this.#root.querySelector(`[data-${name}]`);
  }

  #draw() {
    const { hand, next, wrong = [] } = this.#view;
    const lights = new Map(hand?.pitches.map((pitch) => [pitch, "hand"]));
    for (const pitch of next?.pitches ?? []) lights.set(pitch, lights.has(pitch) ? "stay" : "move");
    for (const pitch of wrong) lights.set(pitch, "wrong");
    this.#root.classList.toggle("leading", Boolean(next));
    this.#part("piano").hidden = this.guitar;
    this.#part("fretboard").hidden = !this.guitar;
    if (this.guitar) this.#fretboard.show((next ?? hand)?.guitar, next ? "move" : "hand", next && hand?.guitar, this.#chosen);
    else this.#piano.show({ lights, down: this.#down, chosen: new Set(this.#chosen.values()) });
    this.#part("unplayable").hidden = !this.guitar || (next ?? hand)?.guitar !== null;
    this.#part("commit").disabled = this.#chosen.size < 2;
    this.#part("lift").disabled = !this.#chosen.size;
  }

  #bindSwitches() {
    // These are the player's habits rather than a session's, so every tab starts from them.
    for (const input of this.#root.querySelectorAll("input")) {
      const kept = localStorage.getItem(`practice.${input.name}`);
      if (kept) input.checked = kept === input.value;
      input.addEventListener("change", () => {
        localStorage.setItem(`practice.${input.name}`, input.checked ? input.value : "off");
        if (input.name !== "instrument") return;
        this.#lift();
        this.#listener.switched();
      });
    }
  }

  #bindTaps() {
    const board = this.#part("board");
    board.addEventListener("pointerdown", (event) => {
      if (event.button || !event.target.dataset.pitch) return;
      this.#mostFingers = Math.max(this.#mostFingers, this.#fingers.add(event.pointerId).size);
      this.#tap(event.target.dataset, this.#fingers.size > 1);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => {
        if (!this.#fingers.delete(event.pointerId) || this.#fingers.size) return;
        if (this.#mostFingers >= CHORD_FINGERS && type === "pointerup") this.#commit({ sounded: true });
        this.#mostFingers = 0;
      });
    }
    // A click with no pointer comes from the space bar or a screen reader.
    board.addEventListener("click", (event) => !event.detail && event.target.dataset.pitch && this.#tap(event.target.dataset));
    board.addEventListener("contextmenu", (event) => event.preventDefault());
    this.#part("commit").addEventListener("click", () => this.#commit({}));
    this.#part("lift").addEventListener("click", () => this.#lift());
    addEventListener("keydown", (event) => {
      if (!this.#chosen.size || isTyping(event)) return;
      if (event.key === "Escape") this.#lift();
      if (event.key !== "Enter" || !event.target.matches("body, [data-pitch]")) return;
      event.preventDefault();
      this.#commit({});
    });
  }

  #tap({ pitch: label, string }, inChord = false) {
    const pitch = Number(label);
    const place = Number(string ?? pitch);
    if (this.#chosen.get(place) === pitch && !inChord) {
      this.#chosen.delete(place);
    } else {
      this.#chosen.set(place, pitch);
      playNote(pitch, { duration: 1.2 });
    }
    this.#draw();
  }

  #commit({ sounded }) {
    if (this.#chosen.size < 2) return;
    const notes = [...new Set(this.#chosen.values())].sort((a, b) => a - b);
    if (!sounded) playChord(notes);
    this.#lift();
    this.#listener.chord({ id: randomToken(), notes, growing: false });
  }

  #lift() {
    this.#chosen.clear();
    this.#draw();
  }

  #keyDown(note, velocity) {
    const wanted = this.#root.querySelector("[name=thru]").checked;
    this.#part("wake").hidden = !wanted || mayMakeSound();
    if (wanted && mayMakeSound()) noteOn(note, velocity);
    this.#ringing.delete(note);
    this.#down.add(note);
    this.#strikes.down(note);
    this.#draw();
  }

  #keyUp(note) {
    if (this.#pedal) this.#ringing.add(note);
    else noteOff(note);
    this.#down.delete(note);
    this.#strikes.up(note);
    this.#draw();
  }

  #setPedal(down) {
    this.#pedal = down;
    this.#root.classList.toggle("pedalled", down);
    this.#strikes.pedal(down);
    if (down) return;
    this.#ringing.forEach(noteOff);
    this.#ringing.clear();
  }
}
