// @ts-check
// Plays a score. Notes are handed to the audio clock a moment ahead, and taken back if the plan changes.
import { Mixer } from "./mixer.js";
import { between, clicksOf, countIn, endOf, scoreTime, strikesOf } from "./passes.js";
import { fetchSamples } from "./sound-samples.js";
import { click, heardAt, now, plainInstrument, playChord, playNote, preload } from "./sound.js";

export { bindTransport } from "./transport.js";

/**
 * @import { Click, Pass, Score, Stretch, Strike } from "./passes.js"
 * @typedef {{ pass: Pass, range: Stretch | null, strikes: Strike[], clicks: Click[], heard: boolean, queued?: object | null }} Plan
 */

const LOOKAHEAD_SECONDS = 0.4;
const HIDDEN_LOOKAHEAD_SECONDS = 1.5; // A hidden tab's timers may run only once a second.
const TICK_MILLISECONDS = 40;
const LEAD_SECONDS = 0.06;
const TOO_LATE_SECONDS = 0.03;
const OPENING_SECONDS = 1;
const MEMORY_SECONDS = 30;
const SHORTEST_RANGE_SECONDS = 0.05;

/** @type {Player | undefined} */
let sounding;

/** docs/band.md lists its settings and events. */
export class Player extends EventTarget {
  /** @type {Score | null} */
  score = null;
  playing = false;
  /** Whether Play has been pressed and the first notes are still on their way. */
  waiting = false;
  mixer = new Mixer();
  #settings = { loop: false, rate: 1, metronome: false, countIn: 0, range: /** @type {Stretch | null} */ (null) };
  #views = [];
  /** @type {Plan[]} From the recent past to just beyond the horizon. Empty while silent. */
  #plans = [];
  /** @type {{ score: Score, rate?: number, range?: Stretch | null } | null} */
  #queued = null;
  /** @type {Click[]} */
  #count = [];
  #beatsLeft = 0;
  /** @type {{ when: number, end: number, stop(): void }[]} */
  #voices = [];
  #scheduledTo = 0;
  #restingAt = 0;
  #attempt = 0;
  #timer;
  #frame = 0;

  constructor({ loop = false } = {}) {
    super();
    this.#settings.loop = loop;
  }

  get loop() {
    return this.#settings.loop;
  }
  set loop(loop) {
    this.#change({ loop });
  }

  get metronome() {
    return this.#settings.metronome;
  }
  set metronome(metronome) {
    if (metronome) preload("drums");
    this.#change({ metronome });
  }

  get countIn() {
    return this.#settings.countIn;
  }
  set countIn(countIn) {
    if (countIn) preload("drums");
    this.#change({ countIn });
  }

  get rate() {
    return this.#settings.rate;
  }
  set rate(rate) {
    if (rate > 0 && rate !== this.rate) this.#change({ rate });
  }

  get tempo() {
    return (this.score?.tempo ?? 60) * this.rate;
  }
  set tempo(tempo) {
    this.rate = tempo / (this.score?.tempo ?? 60);
  }

  get range() {
    return this.#settings.range;
  }
  set range(stretch) {
    const range = within(this.score, stretch);
    const outside = range && !(this.position >= range.start && this.position < range.end);
    this.#change({ range });
    if (outside && this.#plans.length) this.seek(range.start);
  }

  /** Bars count from 0, and both are included. */
  setBars(first, last) {
    const bars = this.score?.bars.slice(Math.min(first, last), Math.max(first, last) + 1) ?? [];
    this.range = bars.length ? { start: bars[0].start, end: bars[bars.length - 1].end } : null;
  }

  /** The second of the score that is being heard. */
  get position() {
    const place = this.locate(performance.now());
    return place ? Math.min(place.pass.to, Math.max(place.pass.from, place.seconds)) : this.#restingAt;
  }

  /** What was being heard at a `performance.now()` time, or null while silent. */
  locate(milliseconds) {
    if (!this.#plans.length) return null;
    const time = heardAt(milliseconds);
    const { pass } = this.#planAt(time);
    return { pass, seconds: scoreTime(pass, time) };
  }

  follow(...views) {
    this.#views = views;
    return this;
  }

  /** While playing, the new score is heard at once, from the same beat. @param {Score} score */
  load(score) {
    const stretch = stretchBetween(this.score, score);
    const place = (this.#plans.length ? this.#scheduledPlace(now()) : this.#restingAt) * stretch;
    const resumeAt = place < score.duration ? place : 0;
    this.#adopt(score, { range: within(score, stretched(this.range, stretch)) });
    // A score that may never be played fetches only enough to start at once.
    fetchSamples(samplesFor(score, 0, this.playing ? Infinity : OPENING_SECONDS));
    if (!this.#plans.length) this.#restingAt = resumeAt;
    else if (!score.duration) this.stop();
    else this.#start(resumeAt, { lead: 0, cause: "retime", bars: this.#beatsLeft && this.countIn });
    return this;
  }

  /**
   * Has a score take over, with no gap, when this pass ends. The range keeps its beats unless another is given.
   * @param {Score | null} score
   * @param {{ tempo?: number, rate?: number, range?: Stretch | null }} settings
   */
  queue(score, { tempo, rate, range } = {}) {
    this.#queued = score && { score, rate: tempo ? tempo / (score.tempo ?? 60) : rate, range };
    if (score) fetchSamples(samplesFor(score, 0, Infinity));
    this.#replan();
  }

  /** @param {number} [from] */
  async play(from) {
    const { score, range } = this;
    if (!score?.duration) return;
    from ??= !range || (this.#restingAt >= range.start && this.#restingAt < range.end) ? this.#restingAt : range.start;
    if (sounding !== this) sounding?.stop();
    sounding = this;
    now(); // Wakes the audio context while the gesture still counts.
    const attempt = ++this.#attempt;
    this.#silence();
    this.#restingAt = from;
    this.#setState(true, true);
    const opening = samplesFor(score, from, from + OPENING_SECONDS);
    fetchSamples(samplesFor(score, from, Infinity), { urgent: true });
    const [arrived] = await Promise.all([fetchSamples(opening, { urgent: true }), (this.countIn || this.metronome) && preload("drums")]);
    if (attempt !== this.#attempt) return;
    if (!arrived && opening.some(({ drum }) => !drum)) {
      this.stop();
      this.dispatchEvent(new Event("error"));
      return;
    }
    this.#start(this.#restingAt, { bars: this.countIn });
    this.#setState(true);
  }

  stop() {
    this.#silence();
    this.#finish();
  }

  toggle() {
    if (this.playing) this.stop();
    else this.play();
  }

  seek(seconds) {
    if (this.#plans.length) return this.#start(seconds, { cause: "retime" });
    this.#restingAt = seconds;
    this.#show(seconds);
  }

  #change(settings) {
    const retimed = ["rate", "range"].some((name) => name in settings);
    Object.assign(this.#settings, settings);
    if (this.#plans.length && retimed && this.#beatsLeft) this.#start(this.position, { bars: this.countIn });
    else this.#replan(retimed);
    this.dispatchEvent(new Event("change"));
  }

  #adopt(score, settings) {
    this.score = score;
    Object.assign(this.#settings, settings);
    this.mixer.seat(score);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} from @param {{ lead?: number, cause?: Pass["cause"], bars?: number }} how */
  #start(from, { lead = LEAD_SECONDS, cause = "start", bars = 0 }) {
    const score = /** @type {Score} */ (this.score);
    const time = now();
    const number = cause === "start" ? 0 : this.#planAt(time).pass.number;
    this.#silence();
    const count = countIn(score, from, bars);
    const at = time + lead - (count[0]?.when ?? 0) / this.rate;
    this.#count = count.map(({ when, accented }) => ({ when: at + when / this.rate, accented }));
    this.#scheduledTo = -Infinity;
    this.#plan({ score, from, at, rate: this.rate, number, cause }, this.range, true);
    this.#timer = setInterval(() => this.#tick(), TICK_MILLISECONDS);
    this.#tick();
    this.#draw();
  }

  /** @param {Omit<Pass, "to">} outline @param {Stretch | null} range */
  #plan(outline, range, resuming) {
    const pass = { ...outline, to: range && outline.from < range.end ? range.end : outline.score.duration };
    this.#plans.push({ pass, range, strikes: strikesOf(pass, resuming), clicks: clicksOf(pass), heard: pass.cause !== "wrap" });
    this.dispatchEvent(new CustomEvent("pass", { detail: pass }));
  }

  /** Takes back whatever has not begun to sound, and plans from here by the present settings. */
  #replan(retimed = false) {
    if (!this.#plans.length) return;
    const time = now();
    for (const voice of this.#voices) if (voice.when > time) voice.stop();
    this.#voices = this.#voices.filter((voice) => voice.when <= time);
    this.#scheduledTo = Math.min(this.#scheduledTo, time + Number.EPSILON * Math.max(1, time));
    const current = this.#planAt(time);
    this.#plans.length = this.#plans.indexOf(current) + 1;
    this.#hear(current, retimed);
    if (retimed) {
      const at = Math.max(time, current.pass.at);
      const outline = { ...current.pass, from: this.#scheduledPlace(time), at, rate: this.rate };
      this.#plan({ ...outline, cause: "retime" }, this.range, at > time);
    }
    this.#tick();
  }

  #tick() {
    if (!this.#plans.length) return;
    const time = now();
    const horizon = time + (document.hidden ? HIDDEN_LOOKAHEAD_SECONDS : LOOKAHEAD_SECONDS);
    while (endOf(this.#last.pass) < horizon && this.#planWrap());
    // Whatever a stall has made late is dropped.
    const from = Math.max(this.#scheduledTo, time - TOO_LATE_SECONDS);
    this.#voices = this.#voices.filter((voice) => voice.end > time);
    this.#plans.forEach(({ pass, strikes, clicks }, place) => {
      const to = Math.min(horizon, this.#plans[place + 1]?.pass.at ?? Infinity);
      for (const strike of between(strikes, from, to)) this.#strike(strike, pass.score);
      if (this.metronome) this.#click(between(clicks, from, to));
    });
    this.#click(between(this.#count, from, horizon));
    this.#scheduledTo = Math.max(from, horizon);
    while (this.#plans[1]?.pass.at < time - MEMORY_SECONDS) this.#plans.shift();
    this.#report(heardAt(performance.now()));
  }

  #planWrap() {
    const { pass, range: before } = this.#last;
    const queued = this.#plans.every(({ heard }) => heard) ? this.#queued : null;
    if (!queued && !this.loop) return false;
    const { score, rate = pass.rate } = queued ?? pass;
    const range = within(score, queued?.range === undefined ? stretched(before, stretchBetween(pass.score, score)) : queued.range);
    this.#plan({ score, from: range?.start ?? 0, at: endOf(pass), rate, number: pass.number + 1, cause: "wrap" }, range, true);
    this.#last.queued = queued;
    return true;
  }

  /** Tells the page what is being heard. */
  #report(heard) {
    const plan = this.#planAt(heard);
    const beatsLeft = heard < this.#plans[0].pass.at ? Math.min(this.#count.length, 1 + between(this.#count, heard, Infinity).length) : 0;
    if (beatsLeft !== this.#beatsLeft) this.dispatchEvent(new CustomEvent("count", { detail: (this.#beatsLeft = beatsLeft) }));
    if (!plan.heard) this.#hear(plan);
    else if (plan === this.#last && heard >= endOf(plan.pass)) this.#finish();
  }

  /** A pass takes over. With `keepSettings`, a rate or range that has just been set outranks its own. @param {Plan} plan */
  #hear(plan, keepSettings = false) {
    if (plan.heard) return;
    // A stall may have let several go by.
    const begun = this.#plans.slice(0, this.#plans.indexOf(plan) + 1).filter(({ heard }) => !heard);
    for (const each of begun) each.heard = true;
    const { pass, range } = plan;
    const queued = begun.find((each) => each.queued)?.queued;
    if (queued === this.#queued) this.#queued = null;
    if (queued) this.#adopt(pass.score, keepSettings ? {} : { rate: pass.rate, range });
    this.dispatchEvent(new CustomEvent("wrap", { detail: pass }));
  }

  get #last() {
    return this.#plans[this.#plans.length - 1];
  }

  #planAt(time) {
    return this.#plans.findLast(({ pass }) => pass.at <= time) ?? this.#last;
  }

  /** Where the scheduler is, which is ahead of the ear by the output's latency. */
  #scheduledPlace(time) {
    const { pass } = this.#planAt(time);
    return Math.min(pass.to, Math.max(pass.from, scoreTime(pass, time)));
  }

  /** @param {Strike} strike @param {Score} score */
  #strike({ when, duration, pitch, velocity, part }, score) {
    const sound = { track: part, instrument: instrumentOf(score, part), through: this.mixer.channel(part) };
    this.#voices.push({ when, end: when + duration, stop: playNote(pitch, { when, duration, velocity, ...sound }) });
  }

  /** @param {Click[]} clicks */
  #click(clicks) {
    for (const { when, accented } of clicks) this.#voices.push({ when, end: when, stop: click(when, accented) });
  }

  #draw() {
    if (!this.#plans.length) return;
    this.#frame = requestAnimationFrame(() => this.#draw());
    this.#report(heardAt(performance.now()));
    if (this.#plans.length) this.#show(this.position);
  }

  #show(seconds) {
    for (const view of this.#views) view.setTime(seconds);
    this.dispatchEvent(new CustomEvent("time", { detail: seconds }));
  }

  #halt() {
    clearInterval(this.#timer);
    cancelAnimationFrame(this.#frame);
    this.#plans = [];
    this.#count = [];
  }

  #silence() {
    this.#halt();
    for (const voice of this.#voices.splice(0)) voice.stop();
  }

  #finish() {
    this.#halt();
    this.#attempt++;
    this.#queued = null;
    this.#restingAt = 0;
    if (this.#beatsLeft) this.dispatchEvent(new CustomEvent("count", { detail: (this.#beatsLeft = 0) }));
    this.#show(null);
    this.#setState(false);
  }

  #setState(playing, waiting = false) {
    Object.assign(this, { playing, waiting });
    this.dispatchEvent(new Event("state"));
  }
}

/** @param {Score} score */
const instrumentOf = (score, part) => score.parts?.find(({ name }) => name === part)?.instrument ?? plainInstrument(part);

/** The samples that a stretch needs, in the order in which it needs them. @param {Score} score */
function samplesFor(score, from, to) {
  const firsts = new Map();
  for (const [start, length, pitch, , part] of score.notes) {
    if (start < to && start + length > from && !firsts.has(part + pitch)) firsts.set(part + pitch, { start, pitch, part });
  }
  return [...firsts.values()]
    .sort((one, other) => one.start - other.start)
    .map(({ pitch, part }) => ({ instrument: instrumentOf(score, part), pitch, drum: part === "drums" }));
}

/** What a time in one score is multiplied by to fall on the same beat of another. */
const stretchBetween = (before, after) => (before?.tempo && after.tempo ? before.tempo / after.tempo : 1);

const stretched = (range, stretch) => range && { start: range.start * stretch, end: range.end * stretch };

/** @returns {Stretch | null} */
function within(score, range) {
  const end = Math.min(range?.end, score?.duration);
  return end - range?.start > SHORTEST_RANGE_SECONDS ? { start: range.start, end } : null;
}

/** Sounds one chart cell's chord: the notes of its first accompanying part together, over its first bass note. @param {Score} score */
export function audition(score, cell) {
  const notes = score.notes.filter(([start, length, , , part]) => {
    const inside = start > cell.start - 0.02 ? start < cell.end - 0.02 : start + length > cell.start + 0.1;
    const pushedOut = start > cell.start + 0.02 && start + length > cell.end + 0.1;
    return inside && !pushedOut && part !== "drums" && part !== "melody";
  });
  const harmony = ["chords", "guitar", "pad"].find((part) => notes.some((note) => note[4] === part));
  const bass = notes.find((note) => note[4] === "bass");
  playChord([...new Set(notes.filter((note) => note === bass || (harmony ? note[4] === harmony : note[4] !== "bass")).map((note) => note[2]))]);
}
