"""The one chord type."""

from collections.abc import Iterable
from dataclasses import dataclass

from .notes import Degree, Note, fifths_for
from .qualities import FAMILIES, Quality, degrees_of, family_of, name_tones


@dataclass(frozen=True, slots=True)
class Chord:
    """A spelled root, any set of tones and a bass, the last two in semitones above the root.

    The bass need not be one of the tones (F/G). Quality, degrees and the other notes' spellings follow from the
    tones, so every way of writing one chord gives an equal value.
    """

    root: Note
    intervals: frozenset[int]
    bass: int = 0

    @classmethod
    def from_degrees(cls, root: Note, degrees: Iterable[Degree], bass: int = 0) -> "Chord":
        return cls(root, frozenset(degree.semitones for degree in degrees), bass)

    @classmethod
    def from_pitch_classes(cls, root: int, pitch_classes: Iterable[int], bass: int | None = None) -> "Chord":
        """Chord.from_pitch_classes(9, {9, 0, 4}, bass=4) is Am/E. `Key.spell` respells it for a key."""
        intervals = frozenset((pitch_class - root) % 12 for pitch_class in pitch_classes)
        # C#m and G#m are commoner than Dbm and Abm.
        lowest = -3 if 3 in intervals and 4 not in intervals else -5
        return cls(Note(fifths_for(root, lowest)), intervals, 0 if bass is None else (bass - root) % 12)

    @classmethod
    def plain(cls, root: int, family: str) -> "Chord":
        """The family's own chord, with nothing added: Chord.plain(7, "7") is G7."""
        return cls.from_pitch_classes(root, (root + tone for tone in FAMILIES[family]))

    @property
    def degrees(self) -> tuple[Degree, ...]:
        return degrees_of(self.intervals)

    @property
    def quality(self) -> Quality:
        return name_tones(self.intervals, harte=False).quality

    @property
    def family(self) -> str:
        """One of the sixteen `FAMILIES`: G7, G9 and G13 are all "7"."""
        return family_of(self.intervals)

    @property
    def has_minor_third(self) -> bool:
        return 3 in self.intervals and 4 not in self.intervals

    @property
    def notes(self) -> tuple[Note, ...]:
        """The tones, spelled, in order of degree."""
        return tuple(Note(self.root.fifths + degree.fifths) for degree in self.degrees)

    @property
    def bass_degree(self) -> Degree:
        tones = (degree.fifths for degree in self.degrees if degree.semitones == self.bass)
        return Degree.from_fifths(next(tones, fifths_for(self.bass, -5)))

    @property
    def bass_note(self) -> Note:
        return Note(self.root.fifths + self.bass_degree.fifths)

    @property
    def bass_pitch_class(self) -> int:
        return (self.root.pitch_class + self.bass) % 12

    @property
    def pitch_classes(self) -> frozenset[int]:
        """Every pitch class that sounds, the bass included."""
        return frozenset((self.root.pitch_class + interval) % 12 for interval in self.intervals | {self.bass})

    def sounds_like(self, other: "Chord | None") -> bool:
        """Equal but for the spelling of the root."""
        return (
            other is not None
            and (self.root.fifths - other.root.fifths) % 12 == 0
            and (self.intervals, self.bass) == (other.intervals, other.bass)
        )

    def transposed(self, semitones: int) -> "Chord":
        if semitones % 12 == 0:
            return self
        root = self.root.pitch_class + semitones
        return Chord.from_pitch_classes(root, (root + interval for interval in self.intervals), root + self.bass)


def merge_repeats(chords: Iterable[Chord]) -> list[Chord]:
    """C C G is C G."""
    merged: list[Chord] = []
    for chord in chords:
        if not merged or not chord.sounds_like(merged[-1]):
            merged.append(chord)
    return merged
