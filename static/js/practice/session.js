// A session in the room. The tab holds it, and the server only follows: after any break it is told everything again.
import { Connection } from "./connection.js";
import { keep, recall } from "./keeping.js";

const NAME = "practice.room";

export class Session {
  /** The server's last word on the key and the next chords. */
  outlook = null;
  #state;
  #setup;
  #page;
  #connection;
  #version = 0; // Rises with each change that the server has to be told of.
  #told = -1;

  /** `page` has changed(), played(action, entries, remarks), refused(action, message) and withdrawn(message). */
  constructor(setup, page) {
    this.#setup = setup;
    this.#page = page;
    // An entry is a named chord. A pending action is one that was played and has had no reply yet.
    this.#state = { entries: [], pending: [], cleared: [], readings: [], settings: {}, counted: null, ...recall(NAME, setup.member) };
    this.#connection = new Connection("/ws/practice/", {
      opened: () => this.#version++,
      next: () => this.#next(),
      withdrawn: (message) => page.withdrawn(message),
    });
  }

  get entries() {
    return this.#state.entries;
  }

  get pending() {
    return this.#state.pending;
  }

  get readings() {
    return this.#state.readings;
  }

  get settings() {
    return this.#state.settings;
  }

  get canUndo() {
    return this.entries.length + this.pending.length + this.#state.cleared.length > 0;
  }

  /** {key, style, strength, guitar} */
  set(settings) {
    Object.assign(this.#state.settings, settings);
    this.#rewritten();
  }

  /** {text}, {notes} or {chord, notes}. An action with the `strike` of the last one takes its place. */
  play(action) {
    if (this.entries.length + this.pending.length >= this.#setup.chords.most) {
      return this.#page.refused(action, `A session has at most ${this.#setup.chords.most} chords. Save it, and clear.`);
    }
    const latest = this.pending.length ? this.pending : this.entries;
    if (action.strike && latest.at(-1)?.strike === action.strike) {
      latest.pop();
      this.#version++;
    }
    this.pending.push(action);
    this.#changed();
  }

  /** Takes another reading of the notes last played. */
  reread(reading) {
    const { pitches, strike } = this.entries.at(-1);
    this.play({ chord: reading.harte, notes: pitches, strike, rootless: reading.rootless, readings: this.readings });
  }

  undo() {
    if (!(this.pending.pop() ?? this.entries.pop())) this.#state.entries = this.#state.cleared.splice(0);
    this.#state.readings = [];
    this.#rewritten();
  }

  clear() {
    Object.assign(this.#state, { cleared: this.entries, entries: [], pending: [], readings: [] });
    this.#rewritten();
  }

  #rewritten() {
    this.#version++;
    this.#changed();
  }

  #changed() {
    this.#connection.pump();
    keep(NAME, this.#setup.member, this.#state);
    this.#page.changed();
  }

  #next() {
    const version = this.#version;
    const [action] = this.pending;
    const last = this.entries.at(-1);
    // A reply to something that has since been undone is dropped.
    const ask = (message, use) => ({ message, onReply: (reply) => version === this.#version && use(reply) });
    if (this.#told !== version) {
      const chords = this.entries.slice(-this.#setup.chords.sent).map((entry) => entry.harte);
      const resumed = this.#state.counted === this.settings.style;
      const message = { type: "set", ...this.settings, chords, heard: last?.key, hand: last?.pitches, resumed };
      return ask(message, (reply) => this.#onSet(reply));
    }
    if (!action) return null;
    const { text, chord, notes } = action;
    return ask({ type: "play", text, chord, notes, after_rootless: last?.rootless }, (reply) => this.#onPlay(action, reply));
  }

  #onSet(reply) {
    if (reply.type === "error" && this.settings.style) return this.#page.withdrawn(reply.message);
    this.#told = this.#version;
    if (reply.type === "error") return this.#page.refused({}, reply.message);
    this.#state.counted = this.settings.style;
    this.#take(reply);
  }

  #onPlay(action, reply) {
    this.pending.shift();
    if (reply.type === "error") {
      this.#changed();
      return this.#page.refused(action, reply.message);
    }
    const rootless = action.rootless ?? reply.readings[0]?.rootless;
    const added = reply.played.map((pitches) => ({ pitches, key: reply.key, strike: action.strike, rootless }));
    this.entries.push(...added);
    if (added.length) Object.assign(this.#state, { readings: action.readings ?? reply.readings, cleared: [] });
    this.settings.key = reply.fixed ? reply.key : null;
    this.#take(reply);
    this.#page.played(action, added, reply.remarks);
  }

  #take(reply) {
    reply.recent.forEach((names, at) => Object.assign(this.entries.at(at - reply.recent.length), names));
    this.outlook = reply;
    this.#changed();
  }
}
