"""Major, minor, Dorian and Mixolydian keys, and the spelling that they demand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from .chords import Chord
from .errors import MusicError, quoted
from .notes import NOTE_PATTERN, Note, ascii_accidentals, fifths_for

_KEY = re.compile(
    rf"(?P<tonic>{NOTE_PATTERN})(?:[ -]?(?P<word>(?i:flat|sharp)))?[\s:_-]*?"
    r"(?:(?P<modal>(?i:dorian|dor|mixolydian|mixo?))|(?P<minor>(?i:minor|min|aeolian)|m|-)|(?i:major|maj|ionian)|M)?"
)
_MAJOR_STEPS = (0, 2, 4, -1, 1, 3, 5)
_MINOR_STEPS = (0, 2, -3, -1, 1, -4, -2)
_HARMONIC_STEPS = (*_MINOR_STEPS[:6], 5)
# By whether the key is minor, and whether it is modal.
_STEPS = {
    (False, False): _MAJOR_STEPS,
    (True, False): _MINOR_STEPS,
    (True, True): (0, 2, -3, -1, 1, 3, -2),
    (False, True): (*_MAJOR_STEPS[:6], -2),
}
MODES = ("major", "minor", "dorian", "mixolydian")


@cache
def _notes(tonic: int, steps: tuple[int, ...]) -> tuple[Note, ...]:
    return tuple(Note(tonic + step) for step in steps)


@cache
def _pitch_classes(tonic: int, steps: tuple[int, ...]) -> frozenset[int]:
    return frozenset(note.pitch_class for note in _notes(tonic, steps))


@dataclass(frozen=True, slots=True)
class Key:
    """A `modal` minor key is Dorian, and a modal major key Mixolydian."""

    tonic: Note
    minor: bool = False
    modal: bool = False

    @classmethod
    def parse(cls, text: str) -> "Key":
        """Reads `Eb major`, `E flat major`, `F#m`, `C-`, `G:min` and `D dorian`."""
        match = _KEY.fullmatch(ascii_accidentals(text.strip()))
        if not match:
            raise MusicError(f"Cannot read the key {quoted(text)}: write it like “Eb major” or “F# minor”.")
        shift = {"flat": -7, "sharp": 7, "": 0}[(match["word"] or "").lower()]
        mode = (match["modal"] or "").lower()
        minor = bool(match["minor"]) or mode.startswith("dor")
        key = cls(Note(Note.parse(match["tonic"]).fifths + shift), minor, bool(mode))
        # D# major would need nine sharps.
        return key if abs(key.sharps) <= 7 else cls.from_pitch_class(key.tonic.pitch_class, minor, key.modal)

    @classmethod
    def from_pitch_class(cls, tonic: int, minor: bool = False, modal: bool = False) -> "Key":
        """The spelling with the fewest accidentals; F# major and Eb minor where it is a tie."""
        return cls(Note(fifths_for(tonic, -3 if minor else -5 + modal)), minor, modal)

    @property
    def mode(self) -> str:
        return MODES[3 - self.minor if self.modal else self.minor]

    @property
    def tonal(self) -> "Key":
        """The major or minor key on the same tonic, for whatever knows no modes."""
        return Key(self.tonic, self.minor) if self.modal else self

    @property
    def sharps(self) -> int:
        """The key signature; negative for flats."""
        return self.tonic.fifths + min(self._steps) + 1

    @property
    def scale(self) -> tuple[Note, ...]:
        """From the tonic. Minor is the natural minor."""
        return _notes(self.tonic.fifths, self._steps)

    @property
    def pitch_classes(self) -> frozenset[int]:
        return _pitch_classes(self.tonic.fifths, self._steps)

    @property
    def _steps(self) -> tuple[int, ...]:
        return _STEPS[self.minor, self.modal]

    def contains(self, chord: Chord) -> bool:
        """Whether every tone is in the scale: in minor, the natural or the harmonic one."""
        tones = chord.pitch_classes
        return tones <= self.pitch_classes or (
            self.minor and not self.modal and tones <= _pitch_classes(self.tonic.fifths, _HARMONIC_STEPS)
        )

    def transposed(self, semitones: int) -> "Key":
        if semitones % 12 == 0:
            return self
        return Key.from_pitch_class(self.tonic.pitch_class + semitones, self.minor, self.modal)

    def easiest_for(self, chords: Iterable[Chord]) -> "Key":
        """This key or its twin, as Gb major is F# major's: whichever has to respell fewer of these chords."""
        twin = replace(self, tonic=Note(self.tonic.fifths + (-12 if self.sharps > 0 else 12)))
        if abs(twin.sharps) > 6:
            return self
        distinct = set(chords)
        return min((self, twin), key=lambda key: sum(not _reads_well(key._strictly(chord)) for chord in distinct))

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
        """The chord with its root as this key writes it: D# in E major, Eb in B flat.

        One that no chart would write, such as E#7 or D#7 over F double sharp, is respelled whole.
        """
        strict = self._strictly(chord)
        if _reads_well(strict) or (strict.root in self.scale and self.contains(chord) and _bass_reads_well(strict)):
            return strict
        twin = replace(chord, root=Note(strict.root.fifths + (-12 if strict.root.fifths > 2 else 12)))
        return twin if _reads_well(twin) else replace(chord, root=self._readable(strict.root))

    def _strictly(self, chord: Chord) -> Chord:
        return replace(chord, root=Note(self.tonic.fifths + self.root_fifths(chord)))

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


def _reads_well(chord: Chord) -> bool:
    """From Gb round to D#, or to A# for a chord with a minor third."""
    return -6 <= chord.root.fifths <= 9 + chord.has_minor_third and _bass_reads_well(chord)


def _bass_reads_well(chord: Chord) -> bool:
    return not chord.bass or abs(chord.bass_note.alter) < 2


KEYS = tuple(Key.from_pitch_class(tonic, minor) for minor in (False, True) for tonic in range(12))
