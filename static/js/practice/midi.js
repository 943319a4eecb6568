// Web MIDI: every keyboard that is plugged in, now or later.

const NOTE_OFF = 0x80;
const NOTE_ON = 0x90;
const CONTROL = 0xb0;
const SUSTAIN = 64;
const SILENCERS = [120, 123]; // All sound off, and all notes off.
const DRUM_CHANNEL = 9;

/** `player` has down(note, velocity), up(note), pedal(down), silence() and status(state, text). */
export async function listenToMidi(player) {
  if (!navigator.requestMIDIAccess) {
    const cause = isSecureContext ? "This browser has no Web MIDI" : "Web MIDI needs an https address";
    return player.status("absent", `${cause}. Touch does everything: tap the notes, then Play chord.`);
  }
  player.status("asking", "Allow MIDI to use a keyboard, or tap the notes.");
  const access = await navigator.requestMIDIAccess().catch(() => null);
  if (!access) return player.status("refused", "MIDI is off in this browser’s settings. Tap the notes, then Play chord.");

  function receive({ data: [status, number, value] }) {
    const kind = status & 0xf0;
    if ((status & 0x0f) === DRUM_CHANNEL) return;
    if (kind === NOTE_ON && value > 0) player.down(number, value);
    else if (kind === NOTE_ON || kind === NOTE_OFF) player.up(number);
    else if (kind === CONTROL && number === SUSTAIN) player.pedal(value >= 64);
    else if (kind === CONTROL && SILENCERS.includes(number)) player.silence();
  }

  function attach() {
    const inputs = [...access.inputs.values()].filter((input) => input.state === "connected");
    for (const input of inputs) input.onmidimessage = receive;
    // Linux always has a loopback port, which is no keyboard.
    const names = inputs.map((input) => input.name).filter((name) => !/^midi through/i.test(name));
    if (names.length) player.status("connected", `Listening to ${names.join(" and ")}`);
    else player.status("waiting", "Plug in a MIDI keyboard at any time, or tap the notes.");
  }

  access.onstatechange = ({ port }) => {
    // A keyboard pulled out in mid-chord sends no note-offs.
    if (port.type === "input" && port.state === "disconnected") player.silence();
    attach();
  };
  attach();
}
