"""A signature: the few chords that stand for a style, with the ones that it teaches marked."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from .chords import Chord, merge_repeats
from .errors import MusicError
from .keys import Key
from .progression import Progression, Span
from .stored import Count, Document

MAX_CHORDS = 16
LEAD_IN = 2
TEMPO = 76.0


@dataclass(frozen=True)
class Signature:
    progression: Progression
    marked: range

    @classmethod
    def of(cls, chords: Sequence[Chord], key: Key, target: Sequence[Chord] = ()) -> "Signature":
        """Two chords to a bar. The target is marked where it occurs; if it does not, everything is."""
        chords, target = merge_repeats(chords), merge_repeats(target)
        if not 1 <= len(chords) <= MAX_CHORDS:
            raise MusicError(f"A signature has 1 to {MAX_CHORDS} chords, and this has {len(chords)}.")
        spans = [Span(chord, 2.0) for chord in chords]
        if len(spans) % 2:
            spans[-1] = Span(chords[-1], 4.0)
        places = (range(start, start + len(target)) for start in range(len(chords) - len(target) + 1))
        found = (at for at in places if at and all(map(Chord.sounds_like, target, chords[at.start : at.stop])))
        return cls(Progression(tuple(spans), key, tempo=TEMPO), next(found, range(len(chords))))

    @classmethod
    def around(cls, before: Sequence[Chord], target: Sequence[Chord], after: Sequence[Chord], key: Key) -> "Signature":
        """A passage, with the chords that lead into it and the one that follows."""
        chords = [*before[-LEAD_IN:], *target, *after[:1]][:MAX_CHORDS]
        return cls.of(chords, key, target[: MAX_CHORDS - len(before[-LEAD_IN:])])

    @property
    def lead_in(self) -> list[Chord]:
        """The chords before the marked ones, or the first chord if there are none."""
        return self.progression.chords[: self.marked.start or 1]

    @property
    def target(self) -> Progression:
        return Progression.of_chords(
            self.progression.chords[self.marked.start : self.marked.stop], self.progression.key
        )

    def to_dict(self) -> Document:
        return {**self.progression.to_dict(), "marked": [self.marked.start, self.marked.stop]}

    @classmethod
    def from_dict(cls, data: Document) -> "Signature":
        return cls(Progression.from_dict(data), range(*msgspec.convert(data["marked"], tuple[Count, Count])))
