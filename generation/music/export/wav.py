"""Audio, synthesised from the MIDI export."""

from pathlib import Path

from ..arrangement import Arrangement
from ..errors import MusicError
from ..progression import Progression
from .midi import to_midi
from .synthesiser import synthesise

MAX_MINUTES = 12
_RELEASE_SECONDS = 1.5


def to_wav(progression: Progression, arrangement: Arrangement, soundfont: Path) -> bytes:
    """With time at the end for the last chord to die away."""
    if progression.beats / progression.tempo > MAX_MINUTES:
        raise MusicError(f"A WAV file can last at most {MAX_MINUTES} minutes. Raise the tempo, or download MIDI.")
    midi = to_midi(progression, arrangement, tail=_RELEASE_SECONDS * progression.tempo / 60)
    return synthesise(midi, soundfont, normalise=True)
