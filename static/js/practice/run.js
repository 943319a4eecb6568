// A run through a drill. The tab holds the place and any notes not yet judged; the server deals rounds and judges.
import { Connection } from "./connection.js";
import { keep, randomToken, recall } from "./keeping.js";

const TALLIES_A_MESSAGE = 60;
const ROUNDS_BETWEEN_REVIEWS = 2;
const HABITS = "practice.drill";
const UNDER_MILLISECONDS = 3000; // How long a bass may wait for its chord.

// Unlike performance.now(), this runs on through a reload.
const clock = () => performance.timeOrigin + performance.now();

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

  /** `page` has changed(), dealt(), judged(verdict, answer), ended(message) and say(message). */
  constructor(setup, page) {
    this.#name = `practice.drill.${setup.pattern}.${setup.name}`;
    this.#setup = setup;
    this.#page = page;
    this.state = {
      running: false,
      seed: Number(randomToken().slice(0, 9)),
      turn: 0, // Whole rounds finished.
      sinceReview: 0,
      lapEnded: false,
      lapScore: {}, // The number of each outcome.
      dealt: 0,
      round: null,
      askedAt: clock(),
      pausedAt: null,
      at: 0, // The step being asked.
      tried: false, // Only the first try at a step is scored.
      outcomes: [],
      queue: [],
      short: null, // Notes that were only short of the chord, and may yet be added to.
      accepted: null, // The last right answer.
      tallies: [],
      ...recall(this.#name, setup.member),
    };
    const usual = { order: "fifths", hint: "auto", leadIn: "played", metronome: false, tempo: 80 };
    this.state.options ??= { ...usual, ...JSON.parse(localStorage.getItem(HABITS)) };
    if (setup.tempo) Object.assign(this.state.options, { metronome: true, tempo: setup.tempo });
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
    localStorage.setItem(HABITS, JSON.stringify({ ...JSON.parse(localStorage.getItem(HABITS)), ...options }));
    if ("order" in options) Object.assign(this.state, { turn: 0, sinceReview: 0, lap: null, lapScore: {}, round: null, queue: [], short: null });
    this.#changed();
  }

  start() {
    const state = this.state;
    if (state.lapEnded) state.lapScore = {};
    state.askedAt += clock() - (state.pausedAt ?? state.askedAt);
    Object.assign(state, { running: true, lapEnded: false, pausedAt: null });
    this.#changed();
  }

  /** The time spent on the chord so far still counts. */
  pause() {
    Object.assign(this.state, { running: false, short: null, pausedAt: this.state.pausedAt ?? clock() });
    this.#changed();
  }

  /** Moves past a chord of the lead-in. */
  pass() {
    if (this.step?.change !== null) return;
    this.#advance(clock());
    this.#changed();
  }

  /** "skipped" or "shown". Either counts as a miss. */
  giveUp(gaveUp) {
    if (!this.step) return;
    this.state.short = null;
    this.#enqueue({ gaveUp });
  }

  play({ id, notes, growing, guitar }) {
    const { running, round, short, accepted } = this.state;
    if (!running || (!round && id === accepted?.id)) return;
    const under = short && clock() - short.at < UNDER_MILLISECONDS ? short.notes : [];
    this.state.short = null;
    this.#enqueue({ id, notes, growing, guitar, under });
  }

  /** The hands have left the keys, so what was played is the answer. */
  rest() {
    const { queue, short } = this.state;
    if (short?.growing) queue.push(short);
    for (const answer of queue) answer.growing = false;
    this.#changed();
  }

  /** An answer is `ahead` if the one before it has had no verdict yet, as when the connection is down. */
  #enqueue(answer) {
    const { queue, round, dealt } = this.state;
    queue.push({ ...answer, token: randomToken(), at: clock(), dealt, ahead: !round || queue.length > 0 });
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
    return round && queue.length ? this.#answer(queue[0]) : null;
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
    const { options, seed, turn, sinceReview, lastTonic, lap, queue } = this.state;
    const { order: chosen } = options;
    const message = {
      type: "round",
      order: chosen,
      lap: lap ?? [],
      seed,
      turn,
      // Whoever has played on without the page expects the next key.
      review: sinceReview >= ROUNDS_BETWEEN_REVIEWS && !queue.length,
      last_tonic: lastTonic,
      lead_in: options.leadIn !== "none",
    };
    const onReply = (round) => {
      if (options.order !== chosen) return;
      if (round.type === "error") {
        this.pause();
        return this.#page.say(round.message);
      }
      const playedOn = this.state.queue.length > 0;
      Object.assign(this.state, { round, at: playedOn ? round.lead_in : 0, tried: false, outcomes: [], lap: round.lap });
      this.state.dealt++;
      if (!playedOn) this.state.askedAt = this.state.pausedAt ?? clock();
      this.#page.dealt();
      this.#changed();
    };
    return { message, onReply };
  }

  #answer(answer) {
    const { round, at, tried, accepted, askedAt, dealt } = this.state;
    const { step } = this;
    const { notes, under, growing, gaveUp, token } = answer;
    if (gaveUp && answer.dealt !== dealt) {
      this.state.queue.shift();
      return this.#next();
    }
    // Notes added to a chord that was right, or played before this round was shown, may be right but are never a mistake.
    const free = (!gaveUp && answer.id === accepted?.id) || answer.dealt !== dealt;
    const scored = { change: tried ? null : step.change, seconds: Math.max(0, answer.at - askedAt) / 1000, token, gave_up: gaveUp };
    const around = { before: accepted?.harte, after: round.steps[at + 1]?.harte };
    const message = { type: "answer", tonic: round.tonic, chord: step.harte, notes, under, growing, only_if_right: free, ...around, ...scored };
    const onReply = (verdict) => {
      if (verdict.tally) this.#note(verdict.tally);
      if (this.state.queue[0] !== answer || this.step !== step) return;
      // The hands left the keys while this was on its way, so it is sent again as final.
      if (verdict.settled === false && growing && !answer.growing) return;
      // Not having been told of a mistake, the player went on to the next chord.
      if (verdict.beyond && answer.ahead && (tried || answer.dealt !== dealt)) return this.#advance(askedAt);
      this.state.queue.shift();
      if (verdict.type === "error" || verdict.unsaved) this.#page.say(verdict.message ?? verdict.unsaved);
      if (verdict.type !== "error" && (verdict.right || !(free || verdict.again))) this.#judged(answer, verdict);
      this.#changed();
    };
    return { message, onReply };
  }

  #judged(answer, verdict) {
    const state = this.state;
    const outcome = answer.gaveUp ?? (verdict.right ? "right" : "wrong");
    if (!answer.gaveUp) this.#page.judged(verdict, answer);
    if (!verdict.settled) {
      if (!state.queue.length) state.short = answer;
      return;
    }
    if (!state.tried && this.step.change !== null) state.lapScore[outcome] = (state.lapScore[outcome] ?? 0) + 1;
    state.outcomes[state.at] ??= outcome;
    state.tried = true;
    if (verdict.right) state.accepted = { id: answer.id, harte: this.step.harte };
    // The time for the next chord runs from when it is shown, unless it has been played already.
    if (verdict.right || outcome === "skipped") this.#advance(state.queue.length ? answer.at : clock());
  }

  #note(tally) {
    const same = (other) => ["day", "tonic", "change"].every((field) => other[field] === tally[field]);
    this.state.tallies = [...this.state.tallies.filter((other) => !same(other)), tally];
  }

  #advance(time) {
    const state = this.state;
    Object.assign(state, { askedAt: time, tried: false, short: null });
    if (state.pausedAt) state.pausedAt = Math.max(state.pausedAt, time);
    if (++state.at < state.round.steps.length) return;
    const { review, tonic, lap } = state.round;
    const queue = state.queue.filter((answer) => !answer.gaveUp && answer.id !== state.accepted?.id);
    Object.assign(state, { round: null, queue, lastTonic: tonic, sinceReview: review ? 0 : state.sinceReview + 1 });
    if (!review && ++state.turn % lap.length === 0) Object.assign(state, { running: false, lapEnded: true, queue: [] });
  }
}
