// @ts-check
// Web MIDI: every keyboard that is plugged in, now or later, on any channel.

const NOTE_OFF = 0x80;
const NOTE_ON = 0x90;
const CONTROL = 0xb0;
const SUSTAIN = 64;
const SILENCERS = [120, 123]; // All sound off, and all notes off.
const BY_TOUCH = "or tap the notes.";

/**
 * Each `time` is the event's own stamp, on the clock of `performance.now()`, so a busy page does not change it.
 * Every `down` gets its `up`, even if the keyboard is pulled out.
 * @typedef {object} MidiListener
 * @property {(pitch: number, velocity: number, time: number) => void} down
 * @property {(pitch: number, time: number) => void} up
 * @property {(down: boolean, time: number) => void} [pedal]
 * @property {(state: "absent" | "asking" | "refused" | "waiting" | "connected", text: string) => void} [status]
 */

/**
 * @param {MidiListener} listener
 */
export async function listenToMidi(listener) {
  if (!navigator.requestMIDIAccess) {
    const cause = isSecureContext ? "This browser cannot hear a MIDI keyboard" : "A MIDI keyboard needs an https address";
    return listener.status?.("absent", `${cause}. Tap the notes instead.`);
  }
  listener.status?.("asking", `Allow MIDI to use a keyboard, ${BY_TOUCH}`);
  const access = await navigator.requestMIDIAccess().catch(() => null);
  // Firefox refuses whenever no keyboard is attached, in the same words as when the player says no.
  if (!access) return listener.status?.("refused", `No MIDI keyboard yet. Plug one in, reload and allow MIDI, ${BY_TOUCH}`);

  const held = new Set();
  const up = (pitch, time) => held.delete(pitch) && listener.up(pitch, time);

  function silence(time) {
    listener.pedal?.(false, time);
    held.forEach((pitch) => up(pitch, time));
  }

  function receive({ data: [status, number, value], timeStamp }) {
    const kind = status & 0xf0;
    if (kind === NOTE_ON && value > 0) {
      held.add(number);
      listener.down(number, value, timeStamp);
    } else if (kind === NOTE_ON || kind === NOTE_OFF) up(number, timeStamp);
    else if (kind === CONTROL && number === SUSTAIN) listener.pedal?.(value >= 64, timeStamp);
    else if (kind === CONTROL && SILENCERS.includes(number)) silence(timeStamp);
  }

  const attach = () => {
    const inputs = [...access.inputs.values()].filter((input) => input.state === "connected");
    for (const input of inputs) input.onmidimessage = /** @type {any} */ (receive);
    // Linux always has a loopback port, which is no keyboard.
    const names = inputs.map((input) => input.name ?? "").filter((name) => !/^midi through/i.test(name));
    if (names.length) listener.status?.("connected", `Listening to ${names.join(" and ")}`);
    else listener.status?.("waiting", `Plug in a MIDI keyboard (Firefox then needs a reload), ${BY_TOUCH}`);
  };

  access.onstatechange = ({ port, timeStamp }) => {
    // A keyboard pulled out in mid-chord sends no note-offs.
    if (port?.type === "input" && port.state === "disconnected") silence(timeStamp);
    attach();
  };
  attach();
}
