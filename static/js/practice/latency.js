// @ts-check
// How much later than the band a player's notes arrive when they sound in time: wireless headphones, a slow screen.
import { click, heardAt, now, preload } from "../sound.js";

const CLICKS = 12;
const WARM_UP = 3;
// In seconds. A tap belongs to the click that it follows, unless it is only a little ahead of the next.
const [GAP, AHEAD, STEADY, ROLL] = [0.75, 0.2, 0.05, 0.2];
const LEAST_TAPS = 6;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** In seconds, for "midi" or "touch". */
export const latencyOf = (input) => Number(localStorage.getItem(`practice.latency.${input}`)) || 0;

/** Wires practice/latency.html. Returns a function to call with each note, which says whether the check took it. */
export function bindLatencyCheck(dialog) {
  const part = (name) => dialog.querySelector(`[data-${name}]`);
  const say = (text) => (part("outcome").textContent = text);
  const inWords = (input) => `${Math.round(1000 * latencyOf(input))} ms`;
  const show = (lead = "") => say(`${lead} Allowing ${inWords("midi")} for a MIDI keyboard and ${inWords("touch")} for touch.`.trim());
  /** @type {{start: number, taps: {time: number, input: string}[], stops: (() => void)[], timer: number} | null} */
  let check = null;

  function stop() {
    check?.stops.forEach((each) => each());
    clearTimeout(check?.timer);
    check = null;
    delete dialog.dataset.start;
  }

  function finish(start, taps) {
    stop();
    const counted = taps.filter(({ time, input }) => time > start + WARM_UP * GAP - AHEAD && input === taps.at(-1).input);
    const offsets = counted.map(({ time }) => ((time - start + AHEAD) % GAP) - AHEAD);
    const delay = median(offsets);
    if (offsets.length < LEAST_TAPS) return show("That was too few taps, so nothing has changed.");
    if (median(offsets.map((offset) => Math.abs(offset - delay))) > STEADY) return show("Those taps were uneven, so nothing has changed.");
    localStorage.setItem(`practice.latency.${counted[0].input}`, delay.toFixed(3));
    show("Done.");
  }

  function tap(stamp, input) {
    const time = heardAt(stamp);
    if (check && !(time - (check.taps.at(-1)?.time ?? -Infinity) < ROLL)) check.taps.push({ time, input });
    return dialog.open;
  }

  part("begin").addEventListener("click", async () => {
    now();
    await preload("drums");
    stop();
    const [start, taps] = [now() + GAP, []];
    const stops = Array.from({ length: CLICKS }, (_, count) => click(start + count * GAP, count % 4 === 0));
    check = { start, taps, stops, timer: setTimeout(() => finish(start, taps), 1000 * GAP * (CLICKS + 1.5)) };
    dialog.dataset.start = start;
    say("Play or tap with each click.");
  });
  part("pad").addEventListener("pointerdown", (event) => tap(event.timeStamp, "touch"));
  part("forget").addEventListener("click", () => {
    for (const input of ["midi", "touch"]) localStorage.removeItem(`practice.latency.${input}`);
    show();
  });
  dialog.addEventListener("close", () => {
    stop();
    show();
  });
  show();
  return tap;
}
