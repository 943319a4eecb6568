// @ts-check
// A melody being edited: one note at a time, with undo. A note is [start, length, pitch], in beats.

/** @typedef {[number, number, number]} Note */

const CLOSE = 0.001; // Thirds of a beat do not add up exactly.
const MOST_UNDONE = 200;

/** @param {Note} note */
export const endOf = ([start, length]) => start + length;

/** @param {Note[]} notes @returns {Note[]} In order, each cut short where the next begins. */
function oneLine(notes) {
  const sorted = notes.toSorted((one, other) => one[0] - other[0]);
  return sorted.map((note, place) => {
    const room = (sorted[place + 1]?.[0] ?? Infinity) - note[0];
    return note[1] > room + CLOSE ? [note[0], room, note[2]] : note;
  });
}

export class MelodyNotes {
  /** @type {Note | undefined} */
  chosen;
  /** @type {Note[][]} */
  #past = [];
  /** @type {Note[][]} */
  #future = [];
  #changed;

  /** @param {Note[]} notes @param {() => void} changed */
  constructor(notes, changed) {
    this.notes = notes;
    this.#changed = changed;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  startingAt(beat) {
    return this.notes.find(([start]) => Math.abs(start - beat) < CLOSE);
  }

  /** Puts a note in, in place of `old` and of any that starts with it. @param {Note} note @param {Note} [old] */
  put(note, old) {
    const pitch = Math.min(127, Math.max(0, note[2]));
    const taken = this.startingAt(note[0]);
    const notes = oneLine([...this.notes.filter((other) => other !== old && other !== taken), [note[0], note[1], pitch]]);
    this.#set(notes, note[0]);
  }

  /** Moves the chosen note. It steps over a neighbour rather than replace it. */
  nudge(beats, semitones) {
    if (!this.chosen) return;
    const [start, length, pitch] = this.chosen;
    let to = start + beats;
    while (beats && this.startingAt(to)) to += beats;
    this.put([to, length, pitch + semitones], this.chosen);
  }

  stretch(beats) {
    if (!this.chosen) return;
    const [start, length, pitch] = this.chosen;
    if (length + beats > CLOSE) this.put([start, length + beats, pitch], this.chosen);
  }

  /** Deletes the chosen note and chooses the next, so that a run can be deleted. */
  remove() {
    if (!this.chosen) return;
    const place = this.notes.indexOf(this.chosen);
    const notes = this.notes.toSpliced(place, 1);
    this.#set(notes, (notes[place] ?? notes.at(-1))?.[0]);
  }

  /** A recording replaces the notes that start while it lasts, and no others. @param {Note[]} take */
  record(take) {
    if (!take.length) return;
    const [from, to] = [take[0][0] - CLOSE, endOf(take[take.length - 1]) - CLOSE];
    this.#set(oneLine([...this.notes.filter(([start]) => start < from || start >= to), ...take]));
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.notes);
    this.notes = from.pop();
    this.chosen = undefined;
    this.#changed();
  }

  #set(notes, chosenStart) {
    this.#past = [...this.#past.slice(-MOST_UNDONE), this.notes];
    this.#future = [];
    this.notes = notes;
    this.chosen = this.startingAt(chosenStart);
    this.#changed();
  }
}
