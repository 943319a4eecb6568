"""Audio, synthesised from the MIDI export."""

import io
import wave
from pathlib import Path

from ..arrangement import Arrangement
from ..errors import MusicError
from ..progression import Progression
from ..score import seconds
from .midi import to_midi

MAX_MINUTES = 12
_RELEASE_SECONDS = 1.5
_PEAK = 0.89 * 32767


def to_wav(progression: Progression, arrangement: Arrangement, soundfont: Path) -> bytes:
    """16-bit stereo, peaking at -1 dB, with time at the end for the last chord to die away."""
    import midirenderer
    import numpy as np

    if seconds(progression, progression.beats) > 60 * MAX_MINUTES:
        raise MusicError(f"A WAV file can last at most {MAX_MINUTES} minutes. Raise the tempo, or download MIDI.")
    midi = to_midi(progression, arrangement, tail=_RELEASE_SECONDS * progression.tempo / 60)
    with wave.open(io.BytesIO(midirenderer.render_wave_from(soundfont.read_bytes(), midi))) as rendered:
        parameters = rendered.getparams()
        samples = np.frombuffer(rendered.readframes(parameters.nframes), "<i2")
    gain = np.float32(_PEAK / max(1, int(samples.max()), -int(samples.min())))
    output = io.BytesIO()
    with wave.open(output, "wb") as writer:
        writer.setparams(parameters)
        for second in np.array_split(samples, max(1, len(samples) // parameters.framerate)):
            writer.writeframesraw((second * gain).astype("<i2").tobytes())
    return output.getvalue()
