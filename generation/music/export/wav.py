"""Audio, synthesised from the notes that the page plays."""

import tempfile
from pathlib import Path
from typing import IO

from ..arrangement import Arrangement, arrange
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
    played, voices = arrange(progression, arrangement), []
    for part, name in arrangement.instruments.items():
        own = [note for note in played if note.track == part and part not in arrangement.muted]
        starts = clock.to_seconds([note.start for note in own]).clip(0)
        lengths = clock.to_seconds([note.start + note.duration for note in own]) - starts
        timed = zip(starts.tolist(), lengths.tolist(), own, strict=True)
        if notes := [(start, lasts, note.pitch, note.velocity) for start, lasts, note in timed if lasts > 0.005]:
            voices.append(Voice(INSTRUMENTS[name].program, INSTRUMENTS[name].kit, notes, controls(part, arrangement)))
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    synthesise(Recording(voices, seconds), soundfont, file)
    file.seek(0)
    return file


def to_wav(progression: Progression, arrangement: Arrangement, soundfont: Path) -> bytes:
    with wav_file(progression, arrangement, soundfont) as file:
        return file.read()
