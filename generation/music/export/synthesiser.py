"""MIDI to WAV, in a process of its own: the synthesiser holds the GIL, which would stall every socket for seconds."""

import io
import subprocess
import sys
import threading
import wave
from pathlib import Path

_PEAK = 0.89 * 32767
# A long piece takes hundreds of megabytes while it is rendered.
_turns = threading.Semaphore(2)


def synthesise(midi: bytes, soundfont: Path, *, normalise: bool = False) -> bytes:
    """16-bit stereo. If normalised, it peaks at -1 dB."""
    command = [sys.executable, "-P", __file__, str(soundfont), *["normalise"] * normalise]
    with _turns:
        return subprocess.run(command, input=midi, stdout=subprocess.PIPE, check=True).stdout


def _normalised(audio: bytes) -> bytes:
    import numpy as np

    with wave.open(io.BytesIO(audio)) as rendered:
        parameters = rendered.getparams()
        samples = np.frombuffer(rendered.readframes(parameters.nframes), "<i2")
    gain = np.float32(_PEAK / max(1, int(samples.max()), -int(samples.min())))
    output = io.BytesIO()
    with wave.open(output, "wb") as writer:
        writer.setparams(parameters)
        for second in np.array_split(samples, max(1, len(samples) // parameters.framerate)):
            writer.writeframesraw((second * gain).astype("<i2").tobytes())
    return output.getvalue()


if __name__ == "__main__":
    import midirenderer

    audio = midirenderer.render_wave_from(Path(sys.argv[1]).read_bytes(), sys.stdin.buffer.read())
    sys.stdout.buffer.write(_normalised(audio) if sys.argv[2:] else audio)
