// @ts-check
// The bars of the melody page: the piece's own, with room for a pickup before them and for more music after.

const CLOSE = 0.001;

/** The value between two rows of matching points, carried on past both ends. */
function between(from, to, value) {
  const after = Math.min(from.length - 1, Math.max(1, from.findLastIndex((point) => point <= value) + 1));
  return to[after - 1] + ((value - from[after - 1]) * (to[after] - to[after - 1])) / (from[after] - from[after - 1]);
}

export class MelodyBars {
  #state;
  #pace;

  /** `pace` multiplies the tempo. */
  constructor(state, pace = 1) {
    this.#state = state;
    this.#pace = pace;
    const [first, second] = state.bar_lines;
    /** Where the empty room for a pickup begins. */
    this.start = Math.min(first, second - state.bar) - (second - first < state.bar - CLOSE ? 0 : state.bar);
  }

  /** Every bar line from one beat, or the start, to the first one past another. */
  lines(from, to) {
    const { bar, bar_lines: own } = this.#state;
    const lines = [this.start, ...own.filter((line) => line >= this.start + bar - CLOSE)];
    while (lines[0] > from + CLOSE) lines.unshift(lines[0] - bar);
    while (lines[lines.length - 1] < to) lines.push(lines[lines.length - 1] + bar);
    return lines;
  }

  /** Seconds from beat 0. */
  seconds(beat) {
    return between(this.#state.bar_lines, this.#state.bar_seconds, beat) / this.#pace;
  }

  beat(seconds) {
    return between(this.#state.bar_seconds, this.#state.bar_lines, seconds * this.#pace);
  }

  /** A score of these bars with the piece's chords and a melody. Its second 0 is the first line. */
  score(lines, melody) {
    const { score, pulse } = this.#state;
    const zero = this.seconds(lines[0]);
    const at = (beat) => this.seconds(beat) - zero;
    const bars = lines.slice(1).map((end, place) => {
      const start = lines[place];
      const clicks = Array.from({ length: Math.ceil((end - start) / pulse - CLOSE) }, (_, count) => at(start + count * pulse));
      return { start: at(start), end: at(end), clicks, cells: [] };
    });
    const notes = [
      ...score.notes.map(([start, length, ...rest]) => [start / this.#pace - zero, length / this.#pace, ...rest]),
      ...melody.map(([start, length, pitch]) => [at(start), at(start + length) - at(start), pitch, 100, "melody"]),
    ].sort((one, other) => one[0] - other[0]);
    return { bars, notes, pulses: score.pulses, duration: at(lines.at(-1)) };
  }
}
