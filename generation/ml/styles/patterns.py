"""A target as a pattern that holds in every key: a kind of chord to set out from, and the chords that follow."""

from collections.abc import Sequence
from typing import NamedTuple

from generation.music.chords import Chord

from .recipe import Recipe, Target

# Families that do the same job, so that a passage marked after Am is also offered after Am7.
_KIN = (
    ("maj", "maj7", "maj6", "sus2", "5"),
    ("min", "min7", "min6", "minmaj7"),
    ("7", "7sus4", "sus4", "aug"),
    ("dim", "dim7", "hdim7"),
)
_KIND = {family: kind for kind, families in enumerate(_KIN) for family in families}


class Pattern(NamedTuple):
    cue: Chord
    chords: tuple[Chord, ...]

    @classmethod
    def of(cls, recipe: Recipe, target: Target) -> "Pattern":
        """The cue is the chord before the target. A target that opens its piece is cued by its own first chord."""
        before, marked, after = recipe.around(target)
        if before:
            return cls(before[-1], tuple(marked))
        return cls(marked[0], tuple(marked[1:] or after[:1]))

    def is_cue(self, chord: Chord) -> bool:
        return _KIND[chord.family] == _KIND[self.cue.family] and not chord.sounds_like(self.after(chord)[0])

    def after(self, cue: Chord) -> list[Chord]:
        """The chords, transposed to follow this cue."""
        shift = cue.root.pitch_class - self.cue.root.pitch_class
        return [chord.transposed(shift) for chord in self.chords]

    def expected(self, heard: Sequence[Chord], count: int) -> tuple[int, Chord] | None:
        """After `count` chords: how many of the pattern's were just played from a cue, and its next one."""
        for played in range(len(self.chords) - 1, -1, -1):
            if self._just_played(heard, count, played):
                following = self.after(heard[count - played - 1])[played]
                return None if following.sounds_like(heard[count - 1]) else (played, following)
        return None

    def just_ended(self, heard: Sequence[Chord], count: int) -> bool:
        return self._just_played(heard, count, len(self.chords))

    def _just_played(self, heard: Sequence[Chord], count: int, played: int) -> bool:
        if played >= count or _KIND[heard[count - played - 1].family] != _KIND[self.cue.family]:
            return False
        shift = heard[count - played - 1].root.pitch_class - self.cue.root.pitch_class
        return all(
            (ours.root.pitch_class + shift) % 12 == theirs.root.pitch_class
            and (ours.family, ours.bass) == (theirs.family, theirs.bass)
            for ours, theirs in zip(self.chords, heard[count - played : count], strict=False)
        )


def patterns_of(recipe: Recipe) -> list[Pattern]:
    return [Pattern.of(recipe, target) for target in recipe.targets]
