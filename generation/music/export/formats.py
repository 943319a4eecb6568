"""Every download format, by its file extension."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..arrangement import Arrangement
from ..progression import Progression
from .apart import order_for, write_apart
from .midi import to_midi
from .musicxml import to_musicxml
from .text import to_text
from .wav import to_wav

_QUICKLY_WRITTEN = 800  # bars, chords and pairs of notes, which take about a tenth of a second


class FileType(NamedTuple):
    """`write` takes the progression, its arrangement and the SoundFont."""

    label: str
    content_type: str
    write: Callable[[Progression, Arrangement, Path], bytes]


def musicxml_file(music: Progression, arrangement: Arrangement) -> bytes:
    """A long score is written by a process of its own."""
    if len(music.bar_lines) + len(music.spans) + len(music.melody) // 2 <= _QUICKLY_WRITTEN:
        return to_musicxml(music, arrangement)
    return write_apart(f"{to_musicxml.__module__}:to_musicxml", order_for(music, arrangement))


FORMATS = {
    "mid": FileType("MIDI", "audio/midi", lambda music, arrangement, _: to_midi(music, arrangement)),
    "wav": FileType("WAV", "audio/wav", to_wav),
    "musicxml": FileType(
        "MusicXML", "application/vnd.recordare.musicxml+xml", lambda music, band, _: musicxml_file(music, band)
    ),
    "txt": FileType("Text chart", "text/plain; charset=utf-8", lambda music, *_: to_text(music).encode()),
}
