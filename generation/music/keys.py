"""Major and minor keys, and the spelling that they demand."""

import re
from dataclasses import dataclass, replace
from functools import cache

from .chords import Chord
from .errors import MusicError, quoted
from .notes import NOTE_PATTERN, Note, ascii_accidentals, fifths_for

_KEY = re.compile(
    rf"(?P<tonic>{NOTE_PATTERN})(?:[ -]?(?P<word>(?i:flat|sharp)))?[\s:_-]*?"
    r"(?:(?P<minor>(?i:minor|min|aeolian)|m|-)|(?i:major|maj|ionian)|M)?"
)
_MAJOR_STEPS = (0, 2, 4, -1, 1, 3, 5)
_MINOR_STEPS = (0, 2, -3, -1, 1, -4, -2)
_HARMONIC_STEPS = (*_MINOR_STEPS[:6], 5)


@cache
def _notes(tonic: int, steps: tuple[int, ...]) -> tuple[Note, ...]:
    return tuple(Note(tonic + step) for step in steps)


@cache
def _pitch_classes(tonic: int, steps: tuple[int, ...]) -> frozenset[int]:
    return frozenset(note.pitch_class for note in _notes(tonic, steps))


@dataclass(frozen=True, slots=True)
class Key:
    tonic: Note
    minor: bool = False

    @classmethod
    def parse(cls, text: str) -> "Key":
        """Reads `Eb major`, `E flat major`, `F#m`, `C-` and `G:min`."""
        match = _KEY.fullmatch(ascii_accidentals(text.strip()))
        if not match:
            raise MusicError(f"Cannot read the key {quoted(text)}: write it like “Eb major” or “F# minor”.")
        shift = {"flat": -7, "sharp": 7, "": 0}[(match["word"] or "").lower()]
        key = cls(Note(Note.parse(match["tonic"]).fifths + shift), bool(match["minor"]))
        # D# major would need nine sharps.
        return key if abs(key.sharps) <= 7 else cls.from_pitch_class(key.tonic.pitch_class, key.minor)

    @classmethod
    def from_pitch_class(cls, tonic: int, minor: bool = False) -> "Key":
        """The spelling with the fewest accidentals; F# major and Eb minor where it is a tie."""
        return cls(Note(fifths_for(tonic, -3 if minor else -5)), minor)

    @property
    def mode(self) -> str:
        return "minor" if self.minor else "major"

    @property
    def sharps(self) -> int:
        """The key signature; negative for flats."""
        return self.tonic.fifths - 3 * self.minor

    @property
    def scale(self) -> tuple[Note, ...]:
        """The major or natural minor scale, from the tonic."""
        return _notes(self.tonic.fifths, self._steps)

    @property
    def pitch_classes(self) -> frozenset[int]:
        return _pitch_classes(self.tonic.fifths, self._steps)

    @property
    def _steps(self) -> tuple[int, ...]:
        return _MINOR_STEPS if self.minor else _MAJOR_STEPS

    def contains(self, chord: Chord) -> bool:
        """Whether every tone is in the scale: in minor, the natural or the harmonic one."""
        tones = chord.pitch_classes
        return tones <= self.pitch_classes or (
            self.minor and tones <= _pitch_classes(self.tonic.fifths, _HARMONIC_STEPS)
        )

    def transposed(self, semitones: int) -> "Key":
        return Key.from_pitch_class(self.tonic.pitch_class + semitones, self.minor) if semitones % 12 else self

    def root_fifths(self, chord: Chord) -> int:
        """Fifths from the tonic to the root. Chromatic major chords lean flat (bVI), diminished ones sharp (#v°)."""
        if chord.family in ("dim", "dim7", "hdim7"):
            lowest = -4 if self.minor else -1
        elif chord.has_minor_third:
            lowest = -5 if self.minor else -4
        else:
            lowest = -6
        return fifths_for(chord.root.pitch_class - self.tonic.pitch_class, lowest)

    def spell(self, chord: Chord) -> Chord:
        """The chord with its root as this key writes it: D# in E major, Eb in B flat."""
        return replace(chord, root=self._readable(Note(self.tonic.fifths + self.root_fifths(chord))))

    def spell_note(self, pitch_class: int) -> Note:
        lowest = -5 if self.minor else -4
        return self._readable(Note(self.tonic.fifths + fifths_for(pitch_class - self.tonic.pitch_class, lowest)))

    def _readable(self, note: Note) -> Note:
        """Charts write Cb, Fb, E# and B# only when the key has them, and no double accidentals."""
        if -6 <= note.fifths <= 10 or note in self.scale:
            return note
        return Note(fifths_for(note.pitch_class, -6 if note.fifths < 0 else -1))

    def __str__(self) -> str:
        return f"{self.tonic} {self.mode}"


KEYS = tuple(Key.from_pitch_class(tonic, minor) for minor in (False, True) for tonic in range(12))
