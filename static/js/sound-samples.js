// @ts-check
// Fetches and decodes the samples, a small file for each note, in the order in which they will be played.

// The server has every fourth pitch of an instrument (generation/core/sound.py), and every key of a drum kit.
const STEP = 4;
const [LOWEST, HIGHEST] = [24, 100];
const [LOWEST_DRUM, HIGHEST_DRUM] = [35, 82];
const AT_ONCE = 6;
const STAND_IN_STEPS = [0, -1, 1, -2, 2];
const LOOP = { start: 1, blend: 0.4, margin: 0.1 };

/**
 * @typedef {{ instrument: string, pitch: number, drum: boolean }} Wanted
 * @typedef {{ buffer: AudioBuffer, pitch: number, onset: number, gain: number, release: number, loop?: { loopStart: number, loopEnd: number } }} Sample
 */

/** @type {Map<string, Sample>} */
const samples = new Map();
/** @type {Map<string, { arrived: Promise<boolean>, begin(): void }>} */
const requests = new Map();
/** @type {string[]} */
let waiting = [];
let busy = 0;

const sampled = ({ pitch, drum }) => (drum ? pitch : Math.min(HIGHEST, Math.max(LOWEST, STEP * Math.round(pitch / STEP))));

/** A note's own sample, or a neighbour while that is on its way. @param {Wanted} wanted */
export function loadedSample(wanted) {
  for (const steps of wanted.drum ? [0] : STAND_IN_STEPS) {
    const sample = samples.get(`${wanted.instrument}/${sampled(wanted) + STEP * steps}`);
    if (sample && steps) fetchSamples([wanted]);
    if (sample) return sample;
  }
}

/** Resolves to whether any of them arrived; with none wanted, to false. Urgent ones go first. @param {Wanted[]} notes */
export async function fetchSamples(notes, { urgent = false } = {}) {
  const known = notes.filter(({ pitch, drum }) => !drum || (pitch >= LOWEST_DRUM && pitch <= HIGHEST_DRUM));
  const names = [...new Set(known.map((wanted) => `${wanted.instrument}/${sampled(wanted)}`))];
  const arrivals = names.map((name) => (requests.get(name) ?? request(name)).arrived);
  if (urgent) waiting = [...names.filter((name) => waiting.includes(name)), ...waiting.filter((name) => !names.includes(name))];
  pump();
  return (await Promise.all(arrivals)).includes(true);
}

function request(name) {
  let begin = () => {};
  const arrived = new Promise((resolve) => (begin = () => resolve(null)))
    .then(() => load(name))
    .then(
      () => true,
      () => !requests.delete(name),
    )
    .finally(() => {
      busy--;
      pump();
    });
  const made = { arrived, begin };
  requests.set(name, made);
  waiting.push(name);
  return made;
}

function pump() {
  for (const name of waiting.splice(0, AT_ONCE - busy)) {
    busy++;
    requests.get(name)?.begin();
  }
}

async function load(name) {
  const { content } = /** @type {HTMLMetaElement} */ (document.querySelector("meta[name=sound-url]"));
  const response = await fetch(content.replace("piano/60", name));
  if (!response.ok) throw new Error(`${name} could not be loaded.`);
  const { gain, release, held } = JSON.parse(response.headers.get("Sample") ?? "");
  // An offline context may decode before any gesture; a live one may not even start.
  const buffer = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(await response.arrayBuffer());
  // Browsers differ in how much of an MP3's leading silence they keep.
  const onset = Math.max(0, buffer.getChannelData(0).findIndex((value) => Math.abs(value) > 0.01)) / buffer.sampleRate;
  samples.set(name, { buffer, pitch: Number(name.split("/")[1]), onset, gain, release, loop: held ? looped(buffer) : undefined });
}

/** Blends a held sound's end into what leads up to the loop's start, so that it can go round without a click. */
function looped(buffer) {
  const wave = buffer.getChannelData(0);
  const [start, blend, margin] = [LOOP.start, LOOP.blend, LOOP.margin].map((seconds) => Math.round(seconds * buffer.sampleRate));
  const end = wave.length - margin;
  for (let back = blend; back > 0; back--) {
    const turn = ((Math.PI / 2) * back) / blend;
    wave[end - back] = Math.sin(turn) * wave[end - back] + Math.cos(turn) * wave[start - back];
  }
  wave.copyWithin(end, start, start + margin);
  return { loopStart: start / buffer.sampleRate, loopEnd: end / buffer.sampleRate };
}
