// @ts-check
// Gathers a keyboard's notes into chords, as people really play them. It goes by the events' own time stamps.
import { randomToken } from "./keeping.js";

// In milliseconds.
const ROLL = 110; // Notes closer than this are one strike.
const SETTLE = 70; // The wait after a full strike's last note.
const OVERLAP = 260; // How long the chord before may be held into this one.
const TOGETHER = 45; // Keys that rise within this were let go as one.
const ARPEGGIO = 650; // The longest gap in a broken chord under the pedal.
// The left hand's notes lie under this pitch, and within this many semitones of the lowest.
const [BASS_UNDER, BASS_SPAN] = [55, 7];

const kinds = (notes) => new Set([...notes].map((note) => note % 12)).size;

/** Before each event, and at `due` if none comes, time is moved on with `advance`. */
export class Strikes {
  #held = new Set();
  #sustained = new Set();
  #pedal = false;
  /** @type {any} */
  #strike = null;
  #reported = "";
  #settlesAt = Infinity;
  #restsAt = Infinity;
  #listener;

  /**
   * `chord` is called for each chord, and again with the same id if notes are added to it. `rest` is called once the
   * hands have left the keys.
   * @param {{chord(chord: {id: string, notes: number[], time: number}): void, rest(): void}} listener
   */
  constructor(listener) {
    this.#listener = listener;
  }

  get due() {
    return Math.min(this.#settlesAt, this.#restsAt);
  }

  advance(time) {
    if (this.#settlesAt <= time) this.#report();
    if (this.#restsAt > time) return;
    this.#restsAt = Infinity;
    this.#listener.rest();
  }

  down(note, time) {
    this.advance(time);
    if (!this.#strike || time - this.#strike.last > ROLL) this.#begin(time);
    const strike = this.#strike;
    strike.carried.delete(note);
    strike.own.add(note);
    strike.last = time;
    this.#held.add(note);
    this.#leavePedalled();
    this.#restsAt = Infinity;
    this.#settle(time);
  }

  up(note, time) {
    this.advance(time);
    if (!this.#held.delete(note)) return;
    const strike = this.#strike;
    if (this.#pedal) this.#sustained.add(note);
    if (strike.own.has(note)) this.#letGo(time);
    else if (!(this.#pedal && this.#ringsOn(note))) this.#drop(note, time);
    if (!this.#held.size) this.#restsAt = time + (this.#pedal ? ARPEGGIO : OVERLAP + SETTLE);
  }

  pedal(down, time) {
    this.advance(time);
    this.#pedal = down;
    if (down) return;
    for (const note of this.#sustained) if (!this.#held.has(note)) this.#drop(note, time);
    this.#sustained.clear();
  }

  /** A strike starts from the notes of the last one that still sound. */
  #begin(time) {
    const before = this.#strike;
    const notes = before ? this.#notes() : [];
    const ringing = notes.filter((note) => this.#sustained.has(note));
    const carried = new Set([...this.#held, ...ringing]);
    const grows = notes.length > 0 && notes.every((note) => carried.has(note));
    const unfinished = kinds(notes) < 3;
    const broken = Boolean(before) && (unfinished || time - before.last < ARPEGGIO);
    if (before && !grows) this.#report();
    const id = grows ? before.id : randomToken();
    this.#strike = { id, time: grows ? before.time : time, unfinished, broken, carried, own: new Set(), dropped: [], last: time, released: false, grows };
    this.#strike.bass = Math.min(...carried);
    this.#strike.pending = grows && this.#settlesAt < Infinity && notes;
  }

  /** Under the pedal, a bass lasts until another is played. The notes above it last while they are a broken chord. */
  #ringsOn(note) {
    const { own, bass, broken, unfinished } = this.#strike;
    const lowest = Math.min(...own);
    const overIt = lowest > bass + (own.size > 2 ? BASS_SPAN : 2) || lowest === bass;
    if (!overIt) return false;
    return (note === bass && bass < BASS_UNDER) || (broken && (kinds(own) < 3 || (unfinished && bass < BASS_UNDER)));
  }

  #leavePedalled() {
    const strike = this.#strike;
    for (const note of strike.carried) if (!this.#held.has(note) && !this.#ringsOn(note)) this.#part(note);
  }

  /** A note of the chord before that ends just after this strike was only an overlap. */
  #drop(note, time) {
    const strike = this.#strike;
    if (!strike || strike.released || time - strike.last > OVERLAP || !strike.carried.has(note)) return;
    this.#part(note);
    strike.dropped.push({ note, time });
    this.#settle(time);
  }

  /** With a note gone, this strike is a chord of its own, and the one before is complete. */
  #part(note) {
    const strike = this.#strike;
    strike.carried.delete(note);
    if (!strike.grows) return;
    if (strike.pending && kinds(strike.pending) > 2) this.#tell(strike.id, strike.pending, strike.time);
    Object.assign(strike, { id: randomToken(), time: strike.last, grows: false });
  }

  #letGo(time) {
    const strike = this.#strike;
    if (strike.released) return;
    strike.released = true;
    // A common tone that rises with the rest of a short chord belonged to it.
    for (const dropped of strike.dropped) if (time - dropped.time < TOGETHER) strike.carried.add(dropped.note);
  }

  #notes() {
    return [...this.#strike.carried, ...this.#strike.own].sort((a, b) => a - b);
  }

  #settle(time) {
    const { carried, own, last } = this.#strike;
    this.#settlesAt = Math.max(time + TOGETHER, last + (!carried.size && kinds(own) > 2 ? SETTLE : OVERLAP));
  }

  #report() {
    const { id, own, released, time } = this.#strike;
    const notes = this.#notes();
    this.#settlesAt = Infinity;
    // Two notes are a shell if they were struck or held together, and otherwise a tune played legato.
    if (kinds(notes) > 2 || (kinds(notes) === 2 && (kinds(own) === 2 || !released))) this.#tell(id, notes, time);
  }

  #tell(id, notes, time) {
    if (`${id} ${notes}` === this.#reported) return;
    this.#reported = `${id} ${notes}`;
    this.#listener.chord({ id, notes, time });
  }
}
