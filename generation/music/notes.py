"""Spelled notes and degrees, both kept on the line of fifths, where adding intervals keeps the spelling right."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from .errors import MusicError, quoted

_LETTERS = "FCGDAEB"
_MAJOR_SCALE_FIFTHS = (0, 2, 4, -1, 1, 3, 5)
_ASCII = str.maketrans({"♭": "b", "♯": "#", "＃": "#", "𝄫": "bb", "𝄪": "##", "♮": ""})
NOTE_PATTERN = r"[A-Ga-g](?:b{1,2}|#{1,2})?"


def ascii_accidentals(text: str) -> str:
    return text.translate(_ASCII)


def alteration(accidentals: str) -> int:
    """alteration("bb") == -2"""
    return accidentals.count("#") - accidentals.count("b")


def accidentals(alter: int) -> str:
    """accidentals(-2) == "bb" """
    return "#" * alter + "b" * -alter


def fifths_for(semitones: int, lowest: int) -> int:
    """The place on the line of fifths, among the twelve from `lowest`, that lies this many semitones up."""
    return lowest + (7 * semitones - lowest) % 12


@dataclass(frozen=True, slots=True)
class Note:
    """A note name with no octave. C is 0, G is 1 and F is -1."""

    fifths: int

    @classmethod
    def parse(cls, text: str) -> "Note":
        """Note.parse("Bb").pitch_class == 10"""
        name = ascii_accidentals(text.strip())
        if not re.fullmatch(NOTE_PATTERN, name):
            raise MusicError(f"{quoted(text)} is not a note (use A to G, with b or #)")
        return cls(_LETTERS.index(name[0].upper()) - 1 + 7 * alteration(name[1:]))

    @classmethod
    def from_pitch_class(cls, pitch_class: int) -> "Note":
        """The usual spelling when there is no key: Db, Eb, F#, Ab and Bb."""
        return cls(fifths_for(pitch_class, -5))

    @property
    def letter(self) -> str:
        return _LETTERS[(self.fifths + 1) % 7]

    @property
    def alter(self) -> int:
        return (self.fifths + 1) // 7

    @property
    def pitch_class(self) -> int:
        return 7 * self.fifths % 12

    def plain(self) -> "Note":
        """The same pitch with at most one accidental: Ebb is D."""
        return self if abs(self.alter) < 2 else Note(fifths_for(self.pitch_class, -6 if self.alter < 0 else -1))

    def __str__(self) -> str:
        return self.letter + accidentals(self.alter)


class Degree(NamedTuple):
    """An interval above a root, counted on the major scale: Degree(9, -1) is b9."""

    number: int
    alter: int = 0

    @classmethod
    def parse(cls, text: str) -> "Degree":
        match = re.fullmatch(r"(b{0,2}|#{0,2})(1[0-3]|[1-9])", text)
        if not match:
            raise MusicError(f"{quoted(text)} is not a degree (use 1 to 13, with b or #)")
        return cls(int(match[2]), alteration(match[1]))

    @classmethod
    def from_fifths(cls, fifths: int) -> "Degree":
        number = 4 * fifths % 7 + 1
        return cls(number, (fifths - _MAJOR_SCALE_FIFTHS[number - 1]) // 7)

    @property
    def fifths(self) -> int:
        return _MAJOR_SCALE_FIFTHS[(self.number - 1) % 7] + 7 * self.alter

    @property
    def semitones(self) -> int:
        """Within one octave."""
        return 7 * self.fifths % 12

    def __str__(self) -> str:
        return f"{accidentals(self.alter)}{self.number}"


def degrees(text: str) -> frozenset[Degree]:
    """degrees("1 b3 5") is a minor triad."""
    return frozenset(map(Degree.parse, text.split()))
