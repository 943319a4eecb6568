// Gathers a keyboard's notes into chords, as people really play them.
import { randomToken } from "./keeping.js";

// In milliseconds.
const ROLL = 110; // Notes closer than this are one strike.
const SETTLE = 70; // The wait after a full strike's last note.
const OVERLAP = 260; // How long the chord before may be held into this one.
const TOGETHER = 45; // Keys that rise within this were let go as one.
const ARPEGGIO = 650; // The longest gap in a broken chord under the pedal.

const kinds = (notes) => new Set([...notes].map((note) => note % 12)).size;

export class Strikes {
  #held = new Set();
  #sustained = new Set();
  #pedal = false;
  #strike = null;
  #reported = null;
  #settling = null;
  #resting = null;
  #listener;

  /**
   * listener.chord({id, notes}) is called for each chord, and again with the same id if notes are added to it.
   * listener.rest() is called once the hands have left the keys.
   */
  constructor(listener) {
    this.#listener = listener;
  }

  down(note) {
    const now = performance.now();
    if (!this.#strike || now - this.#strike.last > ROLL) this.#begin(now);
    const strike = this.#strike;
    strike.carried.delete(note);
    strike.own.add(note);
    strike.last = now;
    this.#held.add(note);
    clearTimeout(this.#resting);
    this.#settle();
  }

  up(note) {
    if (!this.#held.delete(note)) return;
    const strike = this.#strike;
    if (this.#pedal) this.#sustained.add(note);
    if (strike.own.has(note)) this.#letGo();
    else if (!(this.#pedal && strike.broken)) this.#drop(note);
    if (!this.#held.size) this.#resting = setTimeout(() => this.#listener.rest(), this.#pedal ? ARPEGGIO : OVERLAP + SETTLE);
  }

  pedal(down) {
    this.#pedal = down;
    if (down) return;
    for (const note of this.#sustained) if (!this.#held.has(note)) this.#drop(note);
    this.#sustained.clear();
  }

  /** A strike starts from the keys that are still down, and from the pedal's notes only if they are a broken chord. */
  #begin(now) {
    const before = this.#strike;
    const notes = before ? this.#notes() : [];
    const ringing = notes.filter((note) => this.#sustained.has(note) || this.#held.has(note));
    const broken = Boolean(before) && kinds(before.own) < 2 && (kinds(notes) < 3 || now - before.last < ARPEGGIO);
    const carried = new Set([...this.#held, ...(broken ? ringing : [])]);
    const grows = notes.length > 0 && notes.every((note) => carried.has(note));
    if (before && !grows) this.#report();
    const id = grows ? before.id : randomToken();
    this.#strike = { id, broken, carried, own: new Set(), dropped: [], last: now, released: false, grows };
  }

  /** A note of the chord before that ends just after this strike was only an overlap. */
  #drop(note) {
    const strike = this.#strike;
    const now = performance.now();
    if (!strike || strike.released || now - strike.last > OVERLAP || !strike.carried.delete(note)) return;
    strike.dropped.push({ note, at: now });
    if (strike.grows) Object.assign(strike, { id: randomToken(), grows: false });
    this.#settle();
  }

  #letGo() {
    const strike = this.#strike;
    if (strike.released) return;
    strike.released = true;
    // A common tone that rises with the rest of a short chord belonged to it.
    for (const { note, at } of strike.dropped) if (performance.now() - at < TOGETHER) strike.carried.add(note);
  }

  #notes() {
    return [...this.#strike.carried, ...this.#strike.own].sort((a, b) => a - b);
  }

  #settle() {
    const { carried, own, last } = this.#strike;
    const clear = !carried.size && kinds(own) > 2;
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#report(), Math.max(TOGETHER, last + (clear ? SETTLE : OVERLAP) - performance.now()));
  }

  #report() {
    const { id, own, released } = this.#strike;
    const notes = this.#notes();
    // Two notes are a shell if they were struck or held together, and otherwise a tune played legato.
    const enough = kinds(notes) > 2 || (kinds(notes) === 2 && (kinds(own) === 2 || !released));
    const report = `${id} ${notes}`;
    clearTimeout(this.#settling);
    if (!enough || report === this.#reported) return;
    this.#reported = report;
    this.#listener.chord({ id, notes });
  }
}
