// @ts-check
// A pass is one run through a stretch of a score, pinned to the audio clock. This works out what sounds in it, and when.

/**
 * @typedef {[start: number, duration: number, pitch: number, velocity: number, part: string]} Note
 * @typedef {{ name: string, label: string, instrument: string, level: number, muted: boolean, pan?: number }} Part
 * @typedef {{ start: number, end: number }} Stretch
 * @typedef {Stretch & { clicks?: number[], cells?: Stretch[] }} Bar
 * @typedef {object} Score Times are seconds.
 * @property {number} duration
 * @property {Note[]} notes
 * @property {Bar[]} bars
 * @property {number} [tempo]
 * @property {number} [pulses]
 * @property {Part[]} [parts]
 * @property {(Stretch & { name: string })[]} [sections]
 * @typedef {object} Pass `from` sounds at the audio time `at`, and `rate` score seconds pass in each audio second.
 * @property {Score} score
 * @property {number} from
 * @property {number} to
 * @property {number} at
 * @property {number} rate
 * @property {number} number
 * @property {"start" | "wrap" | "retime"} cause
 * @typedef {{ when: number, duration: number, pitch: number, velocity: number, part: string }} Strike
 * @typedef {{ when: number, accented: boolean }} Click
 */

export const ROUNDING_SECONDS = 0.002;
const WORTH_STRIKING_SECONDS = 0.1;
const PUSH_SECONDS = 0.4;
const COMMON_PULSES = 4;

/** @param {Pass} pass */
export const audioTime = ({ at, from, rate }, seconds) => at + (seconds - from) / rate;

/** @param {Pass} pass */
export const scoreTime = ({ at, from, rate }, time) => from + (time - at) * rate;

/** @param {Pass} pass */
export const endOf = (pass) => audioTime(pass, pass.to);

/**
 * The pass's notes in order. With `resuming`, those that began before it are struck again for what is left of them.
 * @param {Pass} pass
 * @returns {Strike[]}
 */
export function strikesOf(pass, resuming) {
  const { from, to } = pass;
  const strikes = [];
  for (const [start, length, pitch, velocity, part] of pass.score.notes) {
    const [begins, ends] = [Math.max(start, from), Math.min(start + length, to)];
    const heldOver = start < from - ROUNDING_SECONDS;
    if (heldOver && !(resuming && part !== "drums" && ends - begins > WORTH_STRIKING_SECONDS)) continue;
    // A chord pushed ahead of a bar that lies outside the loop belongs to that bar.
    const pushedOut = part !== "melody" && start > to - PUSH_SECONDS && start + length > to + WORTH_STRIKING_SECONDS;
    if (start >= to - ROUNDING_SECONDS || pushedOut) continue;
    strikes.push({ when: audioTime(pass, begins), duration: (ends - begins) / pass.rate, pitch, velocity, part });
  }
  return strikes.sort((one, other) => one.when - other.when);
}

/** The metronome's beats. A pickup has no downbeat. @param {Pass} pass @returns {Click[]} */
export function clicksOf(pass) {
  const { bars, pulses = COMMON_PULSES } = pass.score;
  return bars.flatMap(({ clicks = [] }, bar) =>
    clicks.flatMap((seconds, beat) => {
      if (seconds < pass.from - ROUNDING_SECONDS || seconds >= pass.to - ROUNDING_SECONDS) return [];
      return { when: audioTime(pass, seconds), accented: beat === 0 && (bar > 0 || clicks.length >= pulses) };
    }),
  );
}

/**
 * The clicks that lead to `from`, in score seconds before it. They keep the bar's own beat: after the whole bars
 * they count on up to a pickup, or to a start in the middle of a bar.
 * @param {Score} score
 * @returns {Click[]}
 */
export function countIn({ bars, pulses = COMMON_PULSES }, from, wholeBars) {
  const index = bars.findLastIndex(({ start }) => start <= from + ROUNDING_SECONDS);
  if (!wholeBars || index < 0) return [];
  const { start, end, clicks } = bars[index];
  const pickup = index === 0 && bars.length > 1 && clicks && clicks.length < pulses;
  const model = bars[pickup ? 1 : index];
  const beat = model.clicks && model.clicks.length > 1 ? model.clicks[1] - model.clicks[0] : (model.end - model.start) / pulses;
  const first = (pickup ? end - pulses * beat : start) - wholeBars * pulses * beat - from;
  const length = Math.ceil((-first - ROUNDING_SECONDS) / beat);
  return Array.from({ length }, (_, count) => ({ when: first + count * beat, accented: count % pulses === 0 }));
}

/** The events, which are in order, that fall from one time up to another. @template {{ when: number }} T @param {T[]} events */
export function between(events, start, end) {
  const firstFrom = (time) => {
    let [low, high] = [0, events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (events[middle].when < time) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return events.slice(firstFrom(start), firstFrom(end));
}
