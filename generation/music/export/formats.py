"""Every download format, by its file extension."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..arrangement import Arrangement
from ..progression import Progression
from .midi import to_midi
from .musicxml import to_musicxml
from .text import to_text
from .wav import to_wav


class Format(NamedTuple):
    """`write` takes the progression, its arrangement and the SoundFont."""

    label: str
    content_type: str
    write: Callable[[Progression, Arrangement, Path], bytes]


FORMATS = {
    "mid": Format("MIDI", "audio/midi", lambda music, arrangement, _: to_midi(music, arrangement)),
    "wav": Format("WAV", "audio/wav", to_wav),
    "musicxml": Format(
        "MusicXML",
        "application/vnd.recordare.musicxml+xml",
        lambda music, arrangement, _: to_musicxml(music, arrangement),
    ),
    "txt": Format("Text chart", "text/plain; charset=utf-8", lambda music, *_: to_text(music).encode()),
}
