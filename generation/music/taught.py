"""A taught passage, which holds in every key: a kind of chord to set out from, and the chords that follow."""

from typing import NamedTuple

from .chords import Chord

# Families that do the same job, so that a passage marked after Am is also offered after Am7.
_KIN = {
    "major": ("maj", "maj7", "maj6", "sus2", "5"),
    "minor": ("min", "min7", "min6", "minmaj7"),
    "dominant": ("7", "7sus4", "sus4", "aug"),
    "diminished": ("dim", "dim7", "hdim7"),
}
KINDS = {family: kind for kind, families in _KIN.items() for family in families}


class TaughtPassage(NamedTuple):
    cue: Chord
    chords: tuple[Chord, ...]

    @property
    def cue_kind(self) -> str:
        return KINDS[self.cue.family]

    def is_cue(self, chord: Chord) -> bool:
        return KINDS[chord.family] == self.cue_kind and not chord.sounds_like(self.after(chord)[0])

    def after(self, cue: Chord) -> list[Chord]:
        """The chords, transposed to follow this cue."""
        shift = cue.root.pitch_class - self.cue.root.pitch_class
        return [chord.transposed(shift) for chord in self.chords]
