// A run through a drill. The tab holds the place and any notes not yet judged; the server deals rounds and judges.
import { Connection } from "./connection.js";
import { keep, randomToken, recall } from "./keeping.js";

const TALLIES_A_MESSAGE = 60;
const KEYS = 12;
const ROUNDS_BETWEEN_REVIEWS = 2;

export class Run {
  /** What the server said on opening: the keys, the changes and the day. */
  plan = null;
  state;
  #name;
  #setup;
  #page;
  #connection;
  #opened = false;
  #closed = false;
  #toRecall = [];
  #askedAt = performance.now();

  /** `page` has changed(), dealt(), judged(verdict, notes), ended(message) and say(message). */
  constructor(setup, page) {
    this.#name = `practice.drill.${setup.pattern}.${setup.tonic}`;
    this.#setup = setup;
    this.#page = page;
    this.state = {
      options: { order: "fifths", hint: "auto", leadIn: "played", metronome: false, tempo: 80 },
      running: false,
      seed: Number(randomToken().slice(0, 9)),
      turn: 0, // Whole rounds finished.
      sinceReview: 0,
      lapEnded: false,
      round: null,
      at: 0, // The step being asked.
      tried: false, // Only the first try at a step is scored.
      outcomes: [],
      queue: [],
      short: null, // Notes that were only short of the chord, and may yet be added to.
      accepted: null,
      tallies: [],
      ...recall(this.#name, setup.member),
    };
    this.#connection = new Connection("/ws/drill/", {
      opened: () => (this.#opened = false),
      next: () => this.#next(),
      withdrawn: (message) => this.#end(message),
    });
  }

  get step() {
    return this.state.round?.steps[this.state.at];
  }

  set(options) {
    Object.assign(this.state.options, options);
    if ("order" in options) Object.assign(this.state, { turn: 0, sinceReview: 0, round: null, queue: [], short: null });
    this.#changed();
  }

  start() {
    Object.assign(this.state, { running: true, lapEnded: false });
    this.#askedAt = performance.now();
    this.#changed();
  }

  pause() {
    Object.assign(this.state, { running: false, queue: [], short: null });
    this.#changed();
  }

  /** Moves on without a verdict: past a chord of the lead-in, or one that the player gives up on. */
  pass() {
    if (!this.step) return;
    Object.assign(this.state, { queue: [], short: null });
    this.#advance(performance.now());
    this.#changed();
  }

  play({ id, notes, growing }) {
    if (!this.state.running || !this.step) return;
    if (this.state.short?.id !== id) this.rest();
    this.state.short = null;
    this.state.queue.push({ id, notes, growing, token: randomToken(), at: performance.timeOrigin + performance.now() });
    this.#changed();
  }

  /** The hands have left the keys, so what was played is the answer. */
  rest() {
    const { queue, short } = this.state;
    if (short) queue.push(short);
    this.state.short = null;
    for (const answer of queue) answer.growing = false;
    this.#changed();
  }

  #changed() {
    this.#connection.pump();
    // A member's results come from the server.
    keep(this.#name, this.#setup.member, this.#setup.member ? { ...this.state, tallies: [] } : this.state);
    this.#page.changed();
  }

  #end(message) {
    this.#closed = true;
    this.pause();
    sessionStorage.removeItem(this.#name);
    this.#page.ended(message);
  }

  #next() {
    const { running, round, queue } = this.state;
    if (this.#closed) return null;
    if (!this.#opened) return this.#open();
    if (this.#toRecall.length) {
      const tallies = this.#toRecall.slice(0, TALLIES_A_MESSAGE);
      return { message: { type: "recall", tallies }, onReply: () => this.#toRecall.splice(0, tallies.length) };
    }
    if (running && !round) return this.#deal();
    return running && queue.length ? this.#answer(queue[0]) : null;
  }

  #open() {
    const resumed = Boolean(this.plan) || this.state.running || this.state.turn > 0;
    const message = { type: "open", source: this.#setup.source, utc_offset: -new Date().getTimezoneOffset(), resumed };
    const onReply = (reply) => {
      if (reply.type === "error") return this.#end(reply.message);
      if (reply.pattern !== this.#setup.pattern) return this.#end("These chords have been changed. Reload the page to drill them.");
      this.#opened = true;
      this.plan = reply;
      if (reply.kept) this.state.tallies = reply.tallies;
      else this.#toRecall = this.state.tallies.map((tally) => ({ ...tally, today: tally.day === reply.today }));
      this.#changed();
    };
    return { message, onReply };
  }

  #deal() {
    const { options, seed, turn, sinceReview, lastTonic } = this.state;
    const { order: chosen } = options;
    const weakFirst = chosen === "weak";
    const message = {
      type: "round",
      order: weakFirst ? "fifths" : chosen,
      seed,
      turn,
      review: weakFirst || sinceReview >= ROUNDS_BETWEEN_REVIEWS,
      last_tonic: lastTonic,
      lead_in: options.leadIn !== "none",
    };
    const onReply = (round) => {
      if (options.order !== chosen) return;
      if (round.type === "error") {
        this.pause();
        return this.#page.say(round.message);
      }
      Object.assign(this.state, { round, at: 0, tried: false, outcomes: [], lap: round.lap });
      this.#askedAt = performance.now();
      this.#page.dealt();
      this.#changed();
    };
    return { message, onReply };
  }

  #answer(answer) {
    const { round, tried, accepted } = this.state;
    const { step } = this;
    const { notes, growing, token } = answer;
    // Notes added to a chord that was already right may make the next chord, but are never a mistake.
    const free = answer.id === accepted;
    const playedAt = answer.at - performance.timeOrigin;
    const scored = { change: tried ? null : step.change, seconds: Math.max(0, playedAt - this.#askedAt) / 1000, token };
    const message = { type: "answer", tonic: round.tonic, chord: step.harte, notes, growing, only_if_right: free, ...scored };
    const onReply = (verdict) => {
      if (verdict.tally) this.#note(verdict.tally);
      if (this.state.queue[0] !== answer) return;
      // The hands left the keys while this was on its way, so it is sent again as final.
      if (verdict.settled === false && growing && !answer.growing) return;
      this.state.queue.shift();
      if (verdict.type === "error" || verdict.unsaved) this.#page.say(verdict.message ?? verdict.unsaved);
      if (verdict.type !== "error" && (verdict.right || !free)) this.#judged(answer, verdict, playedAt);
      this.#changed();
    };
    return { message, onReply };
  }

  #judged(answer, verdict, playedAt) {
    const state = this.state;
    this.#page.judged(verdict, answer.notes);
    if (!verdict.settled) {
      if (!state.queue.length) state.short = answer;
      return;
    }
    state.outcomes[state.at] ??= verdict.right ? "right" : "wrong";
    state.tried = true;
    if (!verdict.right) return;
    state.accepted = answer.id;
    this.#advance(playedAt);
  }

  #note(tally) {
    const same = (other) => ["day", "tonic", "change"].every((field) => other[field] === tally[field]);
    this.state.tallies = [...this.state.tallies.filter((other) => !same(other)), tally];
  }

  #advance(time) {
    const state = this.state;
    this.#askedAt = time;
    state.tried = false;
    if (++state.at < state.round.steps.length) return;
    const { review, tonic } = state.round;
    Object.assign(state, { round: null, queue: [], lastTonic: tonic, sinceReview: review ? 0 : state.sinceReview + 1 });
    if (!review && ++state.turn % KEYS === 0) Object.assign(state, { running: false, lapEnded: true });
  }
}
