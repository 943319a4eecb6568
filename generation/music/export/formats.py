"""Every download format, by its file extension."""

from typing import NamedTuple

from ..arrangement import Arrangement
from ..progression import Progression
from .apart import order_for, write_apart
from .musicxml import to_musicxml

_QUICKLY_WRITTEN = 800  # bars, chords and pairs of notes, which take about a tenth of a second


class FileType(NamedTuple):
    label: str
    content_type: str


FORMATS = {
    "mid": FileType("MIDI", "audio/midi"),
    "wav": FileType("WAV", "audio/wav"),
    "musicxml": FileType("MusicXML", "application/vnd.recordare.musicxml+xml"),
    "txt": FileType("Text chart", "text/plain; charset=utf-8"),
}


def musicxml_file(music: Progression, arrangement: Arrangement) -> bytes:
    """A long score is written by a process of its own."""
    if len(music.bar_lines) + len(music.spans) + len(music.melody) // 2 <= _QUICKLY_WRITTEN:
        return to_musicxml(music, arrangement)
    return write_apart(f"{to_musicxml.__module__}:to_musicxml", order_for(music, arrangement))
