// Plays a score. Notes are handed to the audio clock a moment ahead, so a score swapped in is heard almost at once.
import { isTyping } from "./dom.js";
import { now, playChord, playNote, preload } from "./sound.js";

const LOOKAHEAD_SECONDS = 0.2;
const TICK_MILLISECONDS = 40;
const LEAD_SECONDS = 0.05;
const ROUNDING_SECONDS = 0.002;

let sounding = null;

export class Player extends EventTarget {
  score = null;
  playing = false;
  muted = new Set();
  #views = [];
  #voices = [];
  #ready = Promise.resolve();
  #restingAt = 0;
  #origin = 0; // The audio-clock time at which the pass being scheduled has its second zero.
  #scheduledTo = 0; // In score seconds.
  #wrapped = false;
  #timer = null;
  #frame = null;

  constructor({ loop = false } = {}) {
    super();
    this.loop = loop;
  }

  get position() {
    if (this.#timer === null) return this.#restingAt;
    const elapsed = now() - this.#origin;
    // Near a loop's end the scheduler is already in the next pass.
    return Math.max(this.#restingAt, elapsed < 0 && this.#wrapped ? elapsed + this.score.duration : elapsed);
  }

  follow(...views) {
    this.#views = views;
    return this;
  }

  load(score) {
    const stretch = this.score?.tempo && score.tempo ? this.score.tempo / score.tempo : 1;
    const position = this.position * stretch;
    this.score = score;
    this.#ready = Promise.all([...new Set(score.notes.map((note) => note[4]))].map(preload));
    const resumeAt = position < score.duration ? position : 0;
    if (this.#timer === null) this.#restingAt = resumeAt;
    else this.#start(resumeAt, 0);
    return this;
  }

  async play(from = this.#restingAt) {
    if (!this.score?.duration) return;
    if (sounding !== this) sounding?.stop();
    sounding = this;
    now(); // Wakes the audio context while the gesture still counts.
    this.#setPlaying(true);
    await this.#ready;
    if (this.playing) this.#start(from, LEAD_SECONDS);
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
    if (this.#timer !== null) return this.#start(seconds, LEAD_SECONDS);
    this.#restingAt = seconds;
    this.#show(seconds);
  }

  #start(from, lead) {
    this.#silence();
    this.#origin = now() + lead - from;
    this.#restingAt = from;
    this.#scheduledTo = from - ROUNDING_SECONDS;
    for (const [start, duration, ...rest] of this.score.notes) {
      const left = start + duration - from;
      if (start < this.#scheduledTo && left > 0.1 && rest[2] !== "drums") this.#sound([from, left, ...rest]);
    }
    this.#timer = setInterval(() => this.#schedule(), TICK_MILLISECONDS);
    this.#schedule();
    this.#draw();
  }

  #sound([start, duration, pitch, velocity, track]) {
    if (this.muted.has(track)) return;
    const when = this.#origin + start;
    this.#voices.push({ end: when + duration, stop: playNote(pitch, { when, duration, velocity, track }) });
  }

  #schedule() {
    const { notes, duration } = this.score;
    const time = now();
    const horizon = time + LOOKAHEAD_SECONDS - this.#origin;
    this.#voices = this.#voices.filter((voice) => voice.end > time);
    for (const note of notes) if (note[0] >= this.#scheduledTo && note[0] < horizon) this.#sound(note);
    this.#scheduledTo = horizon;
    if (this.loop && horizon >= duration) {
      this.#origin += duration;
      this.#scheduledTo = this.#restingAt = 0;
      this.#wrapped = true;
      this.#schedule();
    } else if (time - this.#origin >= duration) {
      this.#finish();
    }
  }

  #draw() {
    if (this.#timer === null) return;
    this.#show(this.position);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #show(seconds) {
    for (const view of this.#views) view.setTime(seconds);
    this.dispatchEvent(new CustomEvent("time", { detail: seconds }));
  }

  #halt() {
    clearInterval(this.#timer);
    cancelAnimationFrame(this.#frame);
    this.#timer = null;
    this.#wrapped = false;
  }

  #silence() {
    this.#halt();
    for (const voice of this.#voices.splice(0)) voice.stop();
  }

  #finish() {
    this.#halt();
    this.#restingAt = 0;
    this.#show(null);
    this.#setPlaying(false);
  }

  #setPlaying(playing) {
    this.playing = playing;
    this.dispatchEvent(new Event("state"));
  }
}

/** Sounds the pitched notes of one chart cell together. */
export function audition(score, cell) {
  const begins = ([start, , , , track]) => track !== "drums" && start > cell.start - 0.02 && start < cell.end - 0.02;
  const heldOver = ([start, duration, , , track]) => track !== "drums" && start < cell.start && start + duration > cell.start + 0.1;
  const notes = score.notes.filter((note) => begins(note) || heldOver(note));
  const bass = notes.find((note) => note[4] === "bass");
  playChord([...new Set(notes.filter((note) => note[4] !== "bass" || note === bass).map((note) => note[2]))]);
}

/** Wires the buttons of includes/transport.html, found under `element`, to a player. */
export function bindTransport(element, player, { spacebar = false } = {}) {
  const play = element.querySelector("[data-play]");
  const loop = element.querySelector("[data-loop]");
  const show = () => {
    element.dataset.playing = player.playing;
    play.setAttribute("aria-label", player.playing ? "Stop" : "Play");
    play.querySelector(".icon").className = `icon icon-${player.playing ? "stop" : "play"}`;
    loop?.setAttribute("aria-pressed", player.loop);
  };
  play.addEventListener("click", () => player.toggle());
  loop?.addEventListener("click", () => {
    player.loop = !player.loop;
    show();
  });
  player.addEventListener("state", show);
  show();
  if (!spacebar) return;
  addEventListener("keydown", (event) => {
    if (event.key !== " " || isTyping(event) || event.target.closest("button:not(.cell), summary, input")) return;
    event.preventDefault();
    player.toggle();
  });
}
