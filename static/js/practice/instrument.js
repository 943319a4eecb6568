// @ts-check
// The instrument at the foot of the practice pages: it sounds at once, shows voicings, and reports what is played on it.
import { isTyping, readJson } from "../dom.js";
import { Keyboard, listenToFingers } from "../keyboard.js";
import { listenToMidi } from "../midi.js";
import { noteOff, noteOn, playChord, playNote } from "../sound.js";
import { Fretboard } from "./fretboard.js";
import { randomToken } from "./keeping.js";
import { Strikes } from "./strikes.js";

const CHORD_FINGERS = 3;

/** Calls back once a phone that was turned has laid the page out again, since the keys may now cover the music. */
export function onTurn(handle) {
  matchMedia("(orientation: landscape)").addEventListener("change", () => requestAnimationFrame(() => requestAnimationFrame(handle)));
}

// Notes started before the first gesture would all burst out with it.
export const mayMakeSound = () => navigator.userActivation?.hasBeenActive ?? true;

export class Instrument {
  /** @type {any} */
  #root = document.getElementById("instrument");
  #piano = new Keyboard(this.#part("piano"));
  #guitar = readJson("guitar");
  #fretboard = new Fretboard(this.#part("fretboard"), this.#guitar);
  #listener;
  #strikes;
  #timer;
  /** @type {any} */
  #view = {};
  #down = new Set();
  #ringing = new Set(); // Let go under the pedal.
  #pedal = false;
  #chosen = new Map(); // Tapped notes: by pitch on the piano, by string on the guitar.
  #fingers = 0;
  #mostFingers = 0;

  /**
   * `listener` takes chords, with chord({id, notes, growing, guitar}), rest() and switched(); or else single notes, with
   * down(pitch, stamp, input) and up(pitch, stamp, input), where `input` is "midi" or "touch".
   */
  constructor(listener) {
    this.#listener = listener;
    this.#strikes = new Strikes({ chord: (chord) => listener.chord?.({ ...chord, growing: true }), rest: () => listener.rest?.() });
    this.#bindSwitches();
    if (listener.chord) this.#bindTaps();
    else listenToFingers(this.#part("board"), { down: (note, time) => this.#keyDown(note, 80, time, "touch"), up: (note, time) => this.#keyUp(note, time, "touch") });
    listenToMidi({
      down: (note, velocity, time) => this.#keyDown(note, velocity, time, "midi"),
      up: (note, time) => this.#keyUp(note, time, "midi"),
      pedal: (down, time) => this.#setPedal(down, time),
      status: (state, text) => {
        this.#root.dataset.midi = state;
        this.#part("devices").textContent = text;
      },
    });
    // Whatever is scrolled into view stops above the keys.
    new ResizeObserver(() => document.documentElement.style.setProperty("--dock", `${this.#root.offsetHeight}px`)).observe(this.#root);
    this.#draw();
  }

  get guitar() {
    return this.#root.querySelector("[name=instrument]:checked").value === "guitar";
  }

  /** `hand` and `next` are voicings, {pitches, guitar}: where the fingers are, and where they go. `wrong` is pitches of `tried`. */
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
    const { hand, next, tried, wrong = [] } = this.#view;
    const lights = new Map(hand?.pitches.map((pitch) => [pitch, "hand"]));
    for (const pitch of next?.pitches ?? []) lights.set(pitch, lights.has(pitch) ? "stay" : "move");
    for (const pitch of wrong) lights.set(pitch, "wrong");
    this.#root.classList.toggle("leading", Boolean(next));
    this.#part("piano").hidden = this.guitar;
    this.#part("fretboard").hidden = !this.guitar;
    const held = tried ?? hand?.guitar;
    if (this.guitar) this.#fretboard.show(next ? next.guitar : held, next ? "move" : "hand", next && held, this.#chosen, { tried, wrong, down: this.#down });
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
        this.#listener.switched?.();
      });
    }
  }

  #bindTaps() {
    listenToFingers(this.#part("board"), {
      down: (pitch, _, { dataset }) => {
        this.#mostFingers = Math.max(this.#mostFingers, ++this.#fingers);
        this.#tap(pitch, Number(dataset.string ?? pitch));
      },
      up: () => {
        if (--this.#fingers) return;
        if (this.#mostFingers >= CHORD_FINGERS) this.#commit(true);
        this.#mostFingers = 0;
      },
    });
    this.#part("commit").addEventListener("click", () => this.#commit());
    this.#part("lift").addEventListener("click", () => this.#lift());
    addEventListener("keydown", (event) => {
      if (!this.#chosen.size || isTyping(event)) return;
      if (event.key === "Escape") this.#lift();
      if (event.key !== "Enter" || !(/** @type {Element} */ (event.target).matches("body, [data-pitch]"))) return;
      event.preventDefault();
      this.#commit();
    });
  }

  #tap(pitch, place) {
    if (this.#chosen.get(place) === pitch && this.#fingers < 2) {
      this.#chosen.delete(place);
    } else {
      this.#chosen.set(place, pitch);
      playNote(pitch, { duration: 1.2 });
    }
    this.#draw();
  }

  #commit(sounded = false) {
    if (this.#chosen.size < 2) return;
    const notes = [...new Set(this.#chosen.values())].sort((a, b) => a - b);
    const frets = this.#guitar.tuning.map((open, string) => (this.#chosen.has(string) ? this.#chosen.get(string) - open : null));
    if (!sounded) playChord(notes);
    this.#lift();
    this.#listener.chord({ id: randomToken(), notes, growing: false, guitar: this.guitar ? { frets, barre: null, pitches: notes } : undefined });
  }

  #lift() {
    this.#chosen.clear();
    this.#draw();
  }

  #keyDown(note, velocity, time, input) {
    const wanted = input === "touch" || this.#root.querySelector("[name=thru]").checked;
    this.#part("wake").hidden = !wanted || mayMakeSound();
    if (wanted && mayMakeSound()) noteOn(note, velocity);
    this.#ringing.delete(note);
    this.#down.add(note);
    this.#listener.down?.(note, time, input);
    this.#strikes.down(note, time);
    this.#played();
  }

  #keyUp(note, time, input) {
    if (this.#pedal) this.#ringing.add(note);
    else noteOff(note);
    this.#down.delete(note);
    this.#listener.up?.(note, time, input);
    this.#strikes.up(note, time);
    this.#played();
  }

  #setPedal(down, time) {
    this.#pedal = down;
    this.#root.classList.toggle("pedalled", down);
    this.#strikes.pedal(down, time);
    if (!down) {
      this.#ringing.forEach((note) => noteOff(note));
      this.#ringing.clear();
    }
    this.#played();
  }

  #played() {
    const { due } = this.#strikes;
    const settle = () => {
      this.#strikes.advance(due);
      this.#played();
    };
    clearTimeout(this.#timer);
    if (due < Infinity) this.#timer = setTimeout(settle, due - performance.now());
    this.#draw();
  }
}
