// @ts-check
// A sampler, and the one audio clock. A part without a named instrument is a piano, an upright bass or the drum kit.
import { fetchSamples, loadedSample } from "./sound-samples.js";

const MASTER_GAIN = 2.4; // General MIDI synthesisers leave a great deal of headroom.
const ROOM = { seconds: 1.4, gain: 0.16 };
const WOOD_BLOCKS = { high: 76, low: 77 };
const PLAIN_INSTRUMENTS = { bass: "upright-bass", drums: "drums" };
// What `preload` fetches, likeliest first.
const USUAL_PITCHES = { piano: [60, 64, 68, 56, 48, 52, 72, 44, 40, 76, 36, 80, 84], "upright-bass": [36, 32, 40, 28, 44], drums: [76, 77] };
const PATIENCE_SECONDS = 0.6;

/** @typedef {{ node: AudioNode, setLevel(gain: number): void }} Channel */

const heldNotes = new Map();
/** @type {{ context: AudioContext, output: GainNode } | undefined} */
let graph;
let chordStops = [];

export const plainInstrument = (part) => PLAIN_INSTRUMENTS[part] ?? "piano";

/** Resolves once a part's usual notes have arrived, or have failed to; the next call then tries again. */
export function preload(part) {
  const instrument = plainInstrument(part);
  const drum = part === "drums";
  // The clicks are tiny, and a count-in waits for them.
  return fetchSamples(USUAL_PITCHES[instrument].map((pitch) => ({ instrument, pitch, drum })), { urgent: drum });
}

function audio() {
  if (!graph) {
    // Without this an iPhone's silent switch mutes Web Audio.
    const { audioSession } = /** @type {{ audioSession?: { type: string } }} */ (navigator);
    if (audioSession) audioSession.type = "playback";
    const context = globalThis.earlyAudio ?? new AudioContext({ latencyHint: "interactive" });
    const output = new GainNode(context, { gain: MASTER_GAIN });
    const limiter = new DynamicsCompressorNode(context, { threshold: -6, knee: 6, ratio: 12 });
    output.connect(limiter).connect(context.destination);
    output.connect(room(context)).connect(new GainNode(context, { gain: ROOM.gain })).connect(limiter);
    graph = { context, output };
  }
  if (graph.context.state !== "running") graph.context.resume();
  return graph;
}

/** A reverberation made of noise that darkens as it dies. */
function room(context) {
  const length = Math.round(ROOM.seconds * context.sampleRate);
  const buffer = new AudioBuffer({ length, sampleRate: context.sampleRate, numberOfChannels: 2 });
  for (const channel of [0, 1]) {
    const echoes = buffer.getChannelData(channel);
    for (let at = Math.round(length / 100), smooth = 0; at < length; at++) {
      smooth += (0.5 - (0.4 * at) / length) * (2 * Math.random() - 1 - smooth);
      echoes[at] = smooth * Math.exp((-6 * at) / length);
    }
  }
  return new ConvolverNode(context, { buffer });
}

export const now = () => audio().context.currentTime;

/** The audio-clock time that was leaving the speakers at a `performance.now()` time, such as an event's stamp. */
export function heardAt(milliseconds) {
  const { context } = audio();
  const { contextTime = 0, performanceTime } = context.getOutputTimestamp();
  if (performanceTime) return contextTime + (milliseconds - performanceTime) / 1000;
  // Nothing has been put out yet.
  return context.currentTime + (milliseconds - performance.now()) / 1000;
}

/** @returns {Channel} A strip of the mixing desk. `pan` runs from -1 to 1. */
export function channel(pan, gain) {
  const { context, output } = audio();
  // A panner shares a mono signal's power between the sides, where a plain connection copies it to both.
  const node = new GainNode(context, { gain: Math.SQRT2 * gain });
  node.connect(new StereoPannerNode(context, { pan })).connect(output);
  return { node, setLevel: (next) => node.gain.setTargetAtTime(Math.SQRT2 * next, context.currentTime, 0.015) };
}

/**
 * Sounds a note at `when` on the audio clock. Returns a function that releases it early.
 * @param {number} pitch
 * @param {{ when?: number, duration?: number, velocity?: number, track?: string, instrument?: string, through?: Channel }} options
 * @returns {() => void}
 */
export function playNote(pitch, options = {}) {
  const { when = 0, duration = Infinity, velocity = 80, track = "chords", instrument = plainInstrument(track), through } = options;
  const { context, output } = audio();
  const start = Math.max(when, context.currentTime);
  const wanted = { instrument, pitch, drum: track === "drums" };
  const sample = loadedSample(wanted);
  if (!sample) {
    // A key that is touched is better late than never. A note of the music is not.
    const deadline = when || start + PATIENCE_SECONDS;
    let stopped = false;
    let stop = () => void (stopped = true);
    fetchSamples([wanted], { urgent: true }).then((arrived) => {
      if (arrived && !stopped && context.currentTime <= deadline) stop = /** @type {typeof stop} */ (playNote(pitch, options));
    });
    return () => stop();
  }

  const { buffer, loop } = sample;
  const playbackRate = 2 ** ((pitch - sample.pitch) / 12);
  const source = new AudioBufferSourceNode(context, { buffer, playbackRate, loop: Boolean(loop), ...loop });
  const level = new GainNode(context, { gain: sample.gain * (velocity / 127) ** 2 });
  source.connect(level).connect(through?.node ?? output);
  source.onended = () => level.disconnect();
  source.start(start, sample.onset);

  let end = Infinity;
  const release = (time) => {
    if (time >= end) return;
    end = time;
    level.gain.setTargetAtTime(0, time, sample.release);
    source.stop(time < start ? time : time + 8 * sample.release);
  };
  if (!wanted.drum) release(start + duration);
  return () => release(context.currentTime);
}

export function playChord(pitches, { duration = 1.6, velocity = 80 } = {}) {
  chordStops.forEach((stop) => stop());
  chordStops = pitches.map((pitch) => playNote(pitch, { duration, velocity }));
}

export function noteOff(pitch) {
  heldNotes.get(pitch)?.();
  heldNotes.delete(pitch);
}

export function noteOn(pitch, velocity = 80) {
  noteOff(pitch);
  heldNotes.set(pitch, playNote(pitch, { velocity }));
}

export const click = (when, accented = false) =>
  playNote(accented ? WOOD_BLOCKS.high : WOOD_BLOCKS.low, { when, velocity: accented ? 110 : 85, track: "drums" });

for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, audio, { capture: true, once: true });
// After the page's scores have asked for their own notes.
setTimeout(() => preload("chords"), 100);
