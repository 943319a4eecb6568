"""A scripted Web MIDI keyboard. Its scripts are timed inside the page, so a slow test cannot change the playing."""

PEDAL_DOWN, PEDAL_UP = [0xB0, 64, 127], [0xB0, 64, 0]

DEVICE = """
const access = { inputs: new Map() };
const port = { type: "input", name: "Scripted keys", state: "disconnected" };
navigator.requestMIDIAccess = async () => access;
window.keyboard = {
  get listening() { return Boolean(access.onstatechange); },
  plug(state) {
    port.state = state;
    access.inputs.set("keys", port);
    access.onstatechange?.({ port, timeStamp: performance.now() });
  },
  // Like a driver, it stamps each event with the moment it was played, however late the page hears of it.
  play: (script, start = performance.now()) => Promise.all(script.map(([time, data]) => new Promise((sent) => {
    const event = { data: Uint8Array.from(data), timeStamp: start + time };
    setTimeout(() => sent(port.onmidimessage(event)), Math.max(0, event.timeStamp - performance.now()));
  }))),
};
"""


def down(pitch):
    return [0x90, pitch, 80]


def up(pitch):
    # Many keyboards send a note-on of velocity 0 instead of a note-off.
    return [0x90, pitch, 0] if pitch % 2 else [0x80, pitch, 64]


def chord(pitches, at=0, *, roll=0, hold=300, uneven=0):
    """(milliseconds, message) pairs."""
    ons = [(at + roll * place, down(pitch)) for place, pitch in enumerate(pitches)]
    return ons + [(ons[-1][0] + hold + uneven * place, up(pitch)) for place, pitch in enumerate(pitches)]


class MidiKeyboard:
    def __init__(self, page):
        """Make it before the page is opened."""
        self.page = page
        page.add_init_script(DEVICE)

    def plug_in(self):
        self.page.wait_for_function("() => keyboard.listening")
        self.page.evaluate("keyboard.plug('connected')")

    def pull_out(self):
        self.page.evaluate("keyboard.plug('disconnected')")

    def play(self, script):
        self.page.evaluate("script => keyboard.play(script)", sorted(script, key=lambda event: event[0]))
