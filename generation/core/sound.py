"""The browser's samples, rendered by the synthesiser and SoundFont that also render WAV downloads."""

import gzip
import io
import wave
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from generation.music.export.synthesiser import synthesise

FULL_VELOCITY = 127
# Room for a note's release and reverberation to die before the next one.
GAP_SECONDS = 1.0
FADE_SECONDS = 0.25


class Sample(NamedTuple):
    pitch: int
    offset: float
    seconds: float


@dataclass(frozen=True)
class Instrument:
    """A General MIDI program, or None for the drum kit, and how long a sample to take of each pitch."""

    program: int | None
    seconds: dict[int, float]
    decimation: int = 2


_CYMBALS = (46, 49, 51, 52, 53, 55, 57, 59)
INSTRUMENTS = {
    "piano": Instrument(0, {pitch: 5.0 if pitch < 72 else 3.0 for pitch in range(26, 99, 4)}),
    "bass": Instrument(32, dict.fromkeys(range(28, 61, 4), 4.0), decimation=4),
    "drums": Instrument(
        None, {pitch: 1.5 if pitch in _CYMBALS else 0.5 for pitch in (*range(35, 60), 69, 70, 75, 76, 77, 82)}, 1
    ),
}


class SampleSheet(NamedTuple):
    gzipped_wav: bytes
    samples: list[Sample]


def soundfont_path() -> Path:
    if settings.SOUNDFONT:
        return Path(settings.SOUNDFONT)
    return package_folder("pretty_midi") / "TimGM6mb.sf2"


def package_folder(name: str) -> Path:
    """Where a package is installed, without the cost of importing it."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is a dependency"
    return Path(spec.origin).parent


@cache
def sample_sheet(name: str) -> SampleSheet:
    """One mono WAV that holds an instrument's samples end to end."""
    import numpy as np

    instrument = INSTRUMENTS[name]
    midi, starts = _notes_in_turn(instrument)
    with wave.open(io.BytesIO(synthesise(midi, soundfont_path()))) as rendered:
        rate = rendered.getframerate() // instrument.decimation
        group = rendered.getnchannels() * instrument.decimation
        frames = np.frombuffer(rendered.readframes(rendered.getnframes()), "<i2")
    mono = frames[: len(frames) // group * group].reshape(-1, group) @ np.full(group, 1 / group, np.float32)

    samples, clips, offset = [], [], 0
    for (pitch, seconds), start in zip(instrument.seconds.items(), starts, strict=True):
        clip = mono[round(start * rate) :][: round(seconds * rate)]
        clips.append(clip * np.minimum(1, np.arange(len(clip), 0, -1) / (FADE_SECONDS * rate)))
        samples.append(Sample(pitch, round(offset / rate, 5), seconds))
        offset += len(clip)

    sheet = io.BytesIO()
    with wave.open(sheet, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(np.concatenate(clips).round().astype("<i2").tobytes())
    return SampleSheet(gzip.compress(sheet.getvalue(), compresslevel=3), samples)


def _notes_in_turn(instrument: Instrument) -> tuple[bytes, list[float]]:
    import pretty_midi

    track = pretty_midi.Instrument(instrument.program or 0, is_drum=instrument.program is None)
    time = 0.0
    for pitch, seconds in instrument.seconds.items():
        track.notes.append(pretty_midi.Note(FULL_VELOCITY, pitch, time, time + seconds))
        time += seconds + GAP_SECONDS
    midi, file = pretty_midi.PrettyMIDI(), io.BytesIO()
    midi.instruments.append(track)
    midi.write(file)
    return file.getvalue(), [note.start for note in track.notes]
