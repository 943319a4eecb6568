"""A signature: the few chords that stand for a style, with the ones that it teaches marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .chords import Chord, merge_repeats
from .errors import MusicError
from .keys import Key
from .progression import Progression, Span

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
    def around(cls, chords: Sequence[Chord], passage: range, key: Key) -> "Signature":
        """A passage, with the chords that lead into it and the one that follows."""
        target = merge_repeats(chords[passage.start : passage.stop])[: MAX_CHORDS - LEAD_IN - 1]
        before = merge_repeats(chords[: passage.start])[-LEAD_IN:]
        whole = len(target) == len(merge_repeats(chords[passage.start : passage.stop]))
        after = chords[passage.stop : passage.stop + whole]
        return cls.of([*before, *target, *after], key, target)

    @property
    def target(self) -> Progression:
        return Progression.of_chords(
            self.progression.chords[self.marked.start : self.marked.stop], self.progression.key
        )

    def to_dict(self) -> dict[str, Any]:
        return {**self.progression.to_dict(), "marked": [self.marked.start, self.marked.stop]}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Signature":
        return cls(Progression.from_dict(data), range(*data["marked"]))
