"""Audio, synthesised from the notes that the page plays."""

import tempfile
from pathlib import Path
from typing import IO

from ..arrangement import Arrangement, tracks
from ..audio.orders import Recording, Voice, synthesise
from ..band.instruments import INSTRUMENTS
from ..errors import MusicError
from ..midi.clock import Clock
from ..progression import Progression
from .midi import controls

MAX_MINUTES = 12


def wav_file(
    progression: Progression, arrangement: Arrangement, soundfont: Path, clock: Clock | None = None
) -> IO[bytes]:
    """A temporary file, open at its start. With a `clock`, the music keeps the seconds that it gives."""
    clock = clock or Clock.steady(progression.tempo)
    seconds = float(clock.to_seconds(progression.bar_lines[-1]))
    if seconds > 60 * MAX_MINUTES:
        raise MusicError(f"A WAV file can last at most {MAX_MINUTES} minutes. Raise the tempo, or download MIDI.")
    voices = []
    for part, track in tracks(progression, arrangement).items():
        starts, instrument = clock.to_seconds(track.starts).clip(0), INSTRUMENTS[track.instrument]
        columns = (starts, clock.to_seconds(track.ends) - starts, track.pitches, track.velocities)
        notes = [note for note in zip(*(column.tolist() for column in columns), strict=True) if note[1] > 0.005]
        if part not in arrangement.muted:
            voices.append(Voice(instrument.program, instrument.kit, notes, controls(part, arrangement)))
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    synthesise(Recording(voices, seconds), soundfont, file)
    file.seek(0)
    return file
