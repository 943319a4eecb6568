"""A file with a melody in it, made ready to harmonise."""

from pathlib import Path

from generation.music.analysis import Analysis
from generation.music.keys import Key

from ..recognition.files import analyze_melody
from .keys import with_heard_keys
from .listening import HeardPiece, listen
from .takes import without_chords


def hear_file(path: Path, key: Key | None = None) -> tuple[Analysis, HeardPiece]:
    """The analysis gives the file's own seconds. Any chords that the file has are left unheard."""
    analysis = analyze_melody(path)
    return analysis, listen(with_heard_keys(without_chords(analysis.progression), key))
