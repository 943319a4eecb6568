// Clicks on the audio clock, so that a busy page does not make them stumble.
import { click, now, preload } from "../sound.js";

const LOOKAHEAD_SECONDS = 0.15;
const BEATS = 4;

export class Metronome {
  #timer = null;
  #next = 0;
  #beat = 0;

  constructor(tempo) {
    this.tempo = tempo;
  }

  /** The seconds until the next beat; none while it is silent. */
  get untilBeat() {
    return this.#timer === null ? 0 : (this.#next - now()) % (60 / this.tempo);
  }

  start() {
    if (this.#timer !== null) return;
    preload("drums");
    this.#beat = 0;
    this.#next = now() + LOOKAHEAD_SECONDS;
    this.#timer = setInterval(() => this.#schedule(), 40);
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = null;
  }

  #schedule() {
    // Timers stall in a hidden tab, and the beats missed there are not made up.
    this.#next = Math.max(this.#next, now());
    for (; this.#next < now() + LOOKAHEAD_SECONDS; this.#next += 60 / this.tempo) click(this.#next, this.#beat++ % BEATS === 0);
  }
}
