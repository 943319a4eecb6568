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
    // An entry is a named chord, `open` while later ones may revise its name. A pending action is one that was played and has had no reply yet.
    this.#state = { entries: [], pending: [], cleared: [], settings: {}, counted: null, ...recall(NAME, setup.member) };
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

  /** The key that the player chose, or else the one that a numeral fixed, for as long as that chord stays. */
  get key() {
    return this.entries.at(-1)?.fixed ?? this.settings.key ?? null;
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
    if ("key" in settings) for (const entry of [...this.entries, ...this.#state.cleared]) delete entry.fixed;
    this.#rewritten();
  }

  /** {text}, {notes} or {chord, notes}, with any `guitar` shape. Notes of the last chord's `strike` take its place. */
  play(action) {
    if (this.entries.length + this.pending.length >= this.#setup.most) {
      return this.#page.refused(action, `A session has at most ${this.#setup.most} chords. Save it, and clear.`);
    }
    this.pending.push(action);
    this.#changed();
  }

  /** Gives the entry at a place one of its readings, or a name that was typed as {text}. */
  rename(place, { text, harte, rootless = false }) {
    if (text) return this.play({ text, renames: place });
    if (!this.entries[place]) return;
    Object.assign(this.entries[place], { harte, rootless });
    // The names after it would otherwise be revised by themselves.
    for (const entry of this.entries) entry.open = false;
    this.#rewritten();
  }

  undo() {
    if (!(this.pending.pop() ?? this.entries.pop())) this.#state.entries = this.#state.cleared.splice(0);
    this.#rewritten();
  }

  clear() {
    Object.assign(this.#state, { cleared: this.entries, entries: [], pending: [] });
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
      const recent = this.entries.slice(-this.#setup.sent);
      const settled = Math.max(recent.length - this.#setup.revised, 1 + recent.findLastIndex((entry) => !entry.open));
      const message = {
        type: "set",
        ...this.settings,
        key: this.key,
        chords: recent.slice(0, settled).map((entry) => entry.harte),
        rootless: recent.slice(0, settled).map((entry) => Boolean(entry.rootless)),
        unsettled: recent.slice(settled).map((entry) => entry.pitches),
        heard: last?.key,
        hand: last?.pitches,
        resumed: this.#state.counted === this.settings.style,
      };
      return ask(message, (reply) => this.#onSet(reply));
    }
    if (!action) return null;
    const { text, chord, notes, strike } = action;
    if ("renames" in action) return ask({ type: "name", text }, (reply) => this.#answered(action, reply) && this.rename(action.renames, reply));
    const replace = Boolean(strike && last?.open && last.strike === strike);
    return ask({ type: "play", text, chord, notes, replace }, (reply) => this.#answered(action, reply) && this.#onPlay(action, reply));
  }

  #answered(action, reply) {
    this.pending.shift();
    if (reply.type !== "error") return true;
    this.#changed();
    this.#page.refused(action, reply.message);
    return false;
  }

  #onSet(reply) {
    if (reply.type === "error" && this.settings.style) return this.#page.withdrawn(reply.message);
    this.#told = this.#version;
    if (reply.type === "error") return this.#page.refused({}, reply.message);
    this.#state.counted = this.settings.style;
    this.#take(reply);
  }

  #onPlay(action, reply) {
    const { strike, guitar } = action;
    const { key, readings } = reply;
    const fixed = reply.fixed && key !== this.settings.key ? key : undefined;
    const added = reply.played.map((pitches) => ({ pitches, guitar, key, fixed, strike, readings, open: readings.length > 0 }));
    if (reply.replaced) this.entries.pop();
    this.entries.push(...added);
    delete this.entries.at(-1 - this.#setup.charted)?.readings;
    if (added.length) this.#state.cleared = [];
    this.#take(reply);
    this.#page.played(action, added, reply.remarks);
  }

  #take(reply) {
    reply.recent.forEach((names, at) => Object.assign(this.entries.at(at - reply.recent.length), names));
    reply.rootless.forEach((rootless, at) => (this.entries.at(at - reply.rootless.length).rootless = rootless));
    this.outlook = reply;
    this.#changed();
  }
}
