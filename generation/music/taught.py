"""A taught passage, which holds in every key: a kind of chord to set out from, and the chords that follow."""

from collections.abc import Sequence
from typing import NamedTuple

from .chords import Chord
from .errors import MusicError
from .keys import Key
from .progression import Progression
from .stored import Document

MAX_PASSAGE_CHORDS = 32

# Families that do the same job, so that a passage marked after Am is also offered after Am7.
_KIN = {
    "major": ("maj", "maj7", "maj6", "sus2", "5"),
    "minor": ("min", "min7", "min6", "minmaj7"),
    "dominant": ("7", "7sus4", "sus4", "aug"),
    "diminished": ("dim", "dim7", "hdim7"),
}
KINDS = {family: kind for kind, families in _KIN.items() for family in families}
# A run of chords whatever its key: each root's distance from the first, and its family.
Gram = tuple[tuple[int, str], ...]


def gram_of(chords: Sequence[Chord]) -> Gram:
    return tuple(((chord.root.pitch_class - chords[0].root.pitch_class) % 12, chord.family) for chord in chords)


class TaughtPassage(NamedTuple):
    cue: Chord
    chords: tuple[Chord, ...]
    key: Key  # that it was marked in

    @classmethod
    def from_dict(cls, document: Document) -> "TaughtPassage":
        progression = Progression.from_dict(document)
        chords = progression.chords
        if not (progression.key and 1 <= len(chords) - 1 <= MAX_PASSAGE_CHORDS):
            raise MusicError(f"This style is damaged: a passage needs a key and 1 to {MAX_PASSAGE_CHORDS} chords.")
        return cls(chords[0], tuple(chords[1:]), progression.key)

    def to_dict(self) -> Document:
        return self.progression.to_dict()

    @property
    def progression(self) -> Progression:
        """The cue and then the chords, a bar each."""
        return Progression.of_chords((self.cue, *self.chords), self.key)

    @property
    def cue_kind(self) -> str:
        return KINDS[self.cue.family]

    def is_cue(self, chord: Chord) -> bool:
        return KINDS[chord.family] == self.cue_kind and not chord.sounds_like(self.after(chord)[0])

    def after(self, cue: Chord) -> list[Chord]:
        """The chords, transposed to follow this cue."""
        shift = cue.root.pitch_class - self.cue.root.pitch_class
        return [chord.transposed(shift) for chord in self.chords]

    def places_in(self, chords: Sequence[Chord]) -> set[int]:
        """Where these chords play the passage, in any key and with any colours or bass."""
        size, wanted = len(self.chords), gram_of(self.chords)
        starts = [start for start in range(len(chords) - size + 1) if gram_of(chords[start : start + size]) == wanted]
        cued = [
            start
            for start in starts
            if start
            and self.is_cue(before := chords[start - 1])
            and self.after(before)[0].root.pitch_class == chords[start].root.pitch_class
        ]
        # One chord alone is no passage without its cue.
        return {start + step for start in cued or starts[: size > 1] for step in range(size)}
