"""A melody as a line of text, under the bars that it belongs to: `Melody: | C4 D4:1/2 r:1/2 E4:2~ | E4:4 |`."""

import re
from fractions import Fraction

from generation.music.charts.bars import WrittenNote
from generation.music.errors import MusicError, quoted
from generation.music.notes import Note

LABEL = "Melody"
MELODY_LINE = re.compile(rf"{LABEL}:\s*(\|\s*(?:r|[A-G][b#]?-?\d)(?::\d|~?\s|\|).*)", re.I)

_NOTE = re.compile(r"(?:r|(?P<name>[A-G][b#]?)(?P<octave>-1|\d))(?::(?P<beats>\d{1,3}(?:\.\d{1,6}|/[1-9]\d?)?))?(~)?")


def read_melody(text: str) -> list[list[WrittenNote]]:
    """The notes of each bar. A note with no length lasts one beat, and `r` is a rest."""
    bars = []
    for bar in text.strip("| \t").split("|"):
        beat, notes = 0.0, []
        for word in bar.split():
            found = _NOTE.fullmatch(word)
            if not found:
                raise MusicError(f"Cannot read the note {quoted(word)}: write it like C4, Eb4:2 or r:1/2.")
            beats = float(Fraction(found["beats"] or 1))
            if found["name"]:
                name = Note.parse(found["name"])
                pitch = 12 * (int(found["octave"]) + 1) + (name.pitch_class - name.alter) % 12 + name.alter
                if not 0 <= pitch <= 127:
                    raise MusicError(f"The note {quoted(word)} is out of range.")
                notes.append(WrittenNote(beat, beats, pitch, bool(found[4])))
            beat += beats
        bars.append(notes)
    return bars


def note_text(name: Note | None, pitch: int, beats: float, tied: bool = False) -> str:
    fraction = Fraction(beats).limit_denominator(48)
    length = str(fraction) if abs(fraction - beats) < 1e-5 else f"{beats:.6f}".rstrip("0")
    sound = f"{name}{(pitch - name.alter) // 12 - 1}" if name else "r"
    return sound + (f":{length}" if length != "1" else "") + "~" * tied
