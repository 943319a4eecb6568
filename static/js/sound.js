// A sampler. The server renders notes from the site's SoundFont into one WAV an instrument;
// they are fetched and decoded ahead of the first gesture, so playing never waits for the network.

const MASTER_GAIN = 2.4; // General MIDI synthesisers leave a great deal of headroom.
const RELEASE_SECONDS = { piano: 0.07, bass: 0.04 };
const WOOD_BLOCKS = { high: 76, low: 77 };

const loading = new Map();
const instruments = new Map();
const heldNotes = new Map();
let context, output;
let chordStops = [];

const instrumentOf = (track) => (track === "bass" || track === "drums" ? track : "piano");

async function load(name) {
  const response = await fetch(document.querySelector("meta[name=sound-url]").content.replace("piano", name));
  if (!response.ok) throw new Error(`The ${name} sound could not be loaded.`);
  // An offline context may decode before any gesture; a live one may not even start.
  const buffer = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(await response.arrayBuffer());
  instruments.set(name, { buffer, samples: JSON.parse(response.headers.get("Sample-Layout")) });
}

/** Resolves once the track's instrument is ready, or has failed to load; the next call then tries again. */
export function preload(track) {
  const name = instrumentOf(track);
  if (!loading.has(name)) loading.set(name, load(name).catch(() => loading.delete(name)));
  return loading.get(name);
}

function audio() {
  if (!context) {
    // Without this an iPad's silent switch mutes Web Audio.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    context = new AudioContext({ latencyHint: "interactive" });
    output = new GainNode(context, { gain: MASTER_GAIN });
    output.connect(new DynamicsCompressorNode(context, { threshold: -6, knee: 6, ratio: 12 })).connect(context.destination);
  }
  if (context.state !== "running") context.resume();
  return context;
}

export const now = () => audio().currentTime;

/** Sounds a note at `when` on the audio clock. Returns a function that releases it early. */
export function playNote(pitch, { when = 0, duration = Infinity, velocity = 80, track = "chords" } = {}) {
  const name = instrumentOf(track);
  const instrument = instruments.get(name);
  if (!instrument) {
    preload(track);
    return () => {};
  }
  const distance = ([sampled]) => Math.abs(sampled - pitch);
  const [sampled, offset, length] = instrument.samples.reduce((best, next) => (distance(next) < distance(best) ? next : best));
  if (name === "drums" && sampled !== pitch) return () => {};

  const start = Math.max(when, now());
  const source = new AudioBufferSourceNode(context, { buffer: instrument.buffer, playbackRate: 2 ** ((pitch - sampled) / 12) });
  const level = new GainNode(context, { gain: (velocity / 127) ** 2 });
  source.connect(level).connect(output);
  source.onended = () => level.disconnect();
  source.start(start, offset, length);

  const release = (time) => {
    const fade = RELEASE_SECONDS[name] ?? 0.05;
    level.gain.setTargetAtTime(0, time, fade);
    source.stop(time < start ? time : time + 8 * fade);
  };
  if (name !== "drums" && duration < length) release(start + duration);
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
preload("chords");
