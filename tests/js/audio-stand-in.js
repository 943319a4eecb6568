// A browser's audio, timers and network, with a clock that the test turns.
export const LATENCY = 0.05;
export const stage = { time: 0, sources: [], fetched: [], offline: false, held: null, timers: new Set() };

class Param {
  constructor(value) {
    this.value = value;
  }
  setTargetAtTime(value, time) {
    if (time <= stage.time) this.value = value;
  }
}

class Node {
  constructor(context, options = {}) {
    Object.assign(this, options, { gain: new Param(options.gain ?? 1) });
  }
  connect(next) {
    this.next ??= next;
    return next;
  }
  disconnect() {}
}

class Source extends Node {
  stopAt = Infinity;
  start(when) {
    this.when = when;
    stage.sources.push(this);
  }
  stop(time) {
    this.stopAt = time;
  }
}

class Buffer {
  sampleRate = 100;
  #wave = new Float32Array(300).fill(0.5);
  getChannelData() {
    return this.#wave;
  }
}

Object.defineProperty(globalThis, "navigator", { value: { audioSession: { type: "auto" } } });
Object.defineProperty(globalThis, "performance", { value: { now: () => 1000 * stage.time + 5000 } });
Object.assign(globalThis, {
  AudioContext: class {
    state = "running";
    sampleRate = 100;
    get currentTime() {
      return stage.time;
    }
    getOutputTimestamp() {
      return { contextTime: stage.time - LATENCY, performanceTime: performance.now() };
    }
  },
  OfflineAudioContext: class {
    decodeAudioData = async (name) => Object.assign(new Buffer(), { name });
  },
  AudioBuffer: Buffer,
  AudioBufferSourceNode: Source,
  GainNode: Node,
  ConvolverNode: Node,
  StereoPannerNode: Node,
  DynamicsCompressorNode: Node,
  document: { hidden: false, querySelector: () => ({ content: "piano/60" }) },
  addEventListener() {},
  requestAnimationFrame() {},
  cancelAnimationFrame() {},
  setInterval: (tick) => stage.timers.add(tick) && tick,
  clearInterval: (tick) => stage.timers.delete(tick),
  async fetch(name) {
    stage.fetched.push(name);
    await stage.held;
    if (stage.offline) throw new TypeError("Failed to fetch");
    return { ok: true, headers: new Map([["Sample", '{"gain":1,"release":0.01,"held":false}']]), arrayBuffer: async () => name };
  },
});

/** Lets time pass, with the timers running unless the page has `stalled`. */
export function pass(seconds, { stalled = false } = {}) {
  const steps = stalled ? 1 : Math.round(seconds / 0.02);
  for (let step = 0; step < steps; step++) {
    stage.time += seconds / steps;
    for (const tick of [...stage.timers]) tick();
  }
}

/** What has sounded so far, in order: the instrument, the pitch, when, and its channel's gain now. */
export const sounded = () =>
  stage.sources
    .filter(({ when, stopAt }) => when <= stage.time && stopAt > when)
    .map(({ buffer, playbackRate, when, next }) => {
      const [instrument, sampled] = buffer.name.split("/");
      return { instrument, pitch: Math.round(Number(sampled) + 12 * Math.log2(playbackRate)), when, gain: next.next.gain.value };
    })
    .sort((one, other) => one.when - other.when);
