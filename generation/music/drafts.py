"""A take in the editor. Each edit gives a new draft with the same bars."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from .arrangement import Arrangement
from .chords import Chord
from .errors import MusicError
from .progression import BEAT_TOLERANCE, Progression, Span
from .stored import Count, Document, Format

SHORTEST_CHORD = 0.5


class _Stored(Struct):
    progression: Document
    arrangement: Arrangement
    locked: list[Count]
    styled: list[Count]


_FORMAT = Format("take", _Stored)


class _Slot(NamedTuple):
    """A span with all that goes with it when spans are added or removed."""

    chord: Chord | None
    beats: float
    top: int | None = None
    styled: bool = False


@dataclass(frozen=True)
class Draft:
    """`locked` holds the bars that regeneration keeps, and `styled` the spans that a style chose."""

    progression: Progression
    arrangement: Arrangement
    locked: frozenset[int] = frozenset()
    styled: frozenset[int] = frozenset()

    @property
    def bar_count(self) -> int:
        return len(self.progression.bar_lines) - 1

    def with_chords(self, index: int, chords: Sequence[Chord | None]) -> "Draft":
        """Replace one chord. Several share its length by whole beats where they can, the first taking what is over."""
        beats, pulse = self.progression.spans[index].beats, self.progression.meter.pulse
        share = next(
            (beats // (unit * len(chords)) * unit for unit in (pulse, SHORTEST_CHORD) if beats >= unit * len(chords)), 0
        )
        if len(chords) > 1 and not share:
            raise MusicError(f"There is no room for {len(chords)} chords here. Make this chord longer first.")
        lengths = [beats - share * (len(chords) - 1), *[share] * (len(chords) - 1)]
        slots = self._slots()
        slots[index : index + 1] = [_Slot(chord, length) for chord, length in zip(chords, lengths, strict=True)]
        return self._with_slots(slots)

    def with_length(self, index: int, beats: float) -> "Draft":
        """Move a chord's end, at the cost of the chords after it. The last chord moves its start instead."""
        slots, edges, total = self._slots(), list(self.progression.starts), self.progression.beats
        if len(slots) == 1:
            raise MusicError("This is the only chord, so it fills the take. Split it first.")
        if index < len(slots) - 1:
            end = min(edges[index] + beats, total)
            edges[index + 1 :] = [end, *(max(edge, end) for edge in edges[index + 2 :])]
        else:
            start = max(0.0, total - beats)
            edges[: index + 1] = [*(min(edge, start) for edge in edges[:index]), start]
        return self._with_slots(
            slot._replace(beats=end - start) for slot, (start, end) in zip(slots, pairwise(edges), strict=True)
        )

    def without_chord(self, index: int) -> "Draft":
        """The chord before takes its place, or the one after if it is the first."""
        slots = self._slots()
        if len(slots) == 1:
            raise MusicError("This is the only chord. Type another over it instead.")
        gone, heir = slots.pop(index), max(0, index - 1)
        slots[heir] = slots[heir]._replace(beats=slots[heir].beats + gone.beats)
        return self._with_slots(slots)

    def with_top(self, index: int, interval: int | None) -> "Draft":
        """Put one of a chord's tones at the top of its voicing. None leaves it to the voice leading."""
        slots = self._slots()
        chord = slots[index].chord
        if interval is not None and (chord is None or interval not in chord.intervals):
            raise MusicError("That note is not in the chord.")
        slots[index] = slots[index]._replace(top=interval)
        return self._with_slots(slots)

    def with_energy(self, energy: str) -> "Draft":
        """Locked bars keep the energy that they have."""
        before = self.arrangement.energies(self.progression)[: max(self.locked, default=-1) + 1]
        kept = tuple(old if bar in self.locked else energy for bar, old in enumerate(before))
        return replace(self, arrangement=replace(self.arrangement, energy=energy, bar_energies=kept))

    def transposed(self, semitones: int) -> "Draft":
        """A title that ends with the key follows it."""
        old, moved = self.progression, self.progression.transposed(semitones)
        if old.title.endswith(f" in {old.key}"):
            moved = replace(moved, title=old.title.removesuffix(str(old.key)) + str(moved.key))
        return replace(self, progression=moved)

    def with_passage(self, start: float, spans: Sequence[Span], styled: Sequence[bool]) -> "Draft":
        """New spans in place of whatever lies under them. A chord that reaches into them is cut."""
        slots, end = self._slots(), start + sum(span.beats for span in spans)

        def kept(start: float, end: float) -> list[_Slot]:
            return [slots[at]._replace(beats=span.beats) for at, span in spans_between(self.progression, start, end)]

        new = [_Slot(*span, styled=mark) for span, mark in zip(spans, styled, strict=True)]
        return self._with_slots([*kept(0, start), *new, *kept(end, self.progression.beats)])

    def after(self, piece: Progression) -> "Draft":
        """A piece and then this take, at the take's tempo and in its arrangement."""
        take, shift, bars = self.progression, len(piece.spans), len(piece.bar_lines) - 1
        changes = piece.key_changes
        if take.key and take.key != piece.key_at(piece.beats):
            changes = (*changes, (piece.beats, take.key))
        whole = replace(
            take,
            spans=piece.spans + take.spans,
            key=piece.key,
            key_changes=changes,
            bar_lengths=tuple(end - start for start, end in pairwise(piece.bar_lines)),
        )
        energies = self.arrangement.energies(take)
        arrangement = replace(
            self.arrangement,
            tops=tuple((index + shift, top) for index, top in self.arrangement.tops),
            bar_energies=(energies[0],) * bars + energies,
        )
        return Draft(whole, arrangement)

    def to_dict(self) -> Document:
        stored = _Stored(self.progression.to_dict(), self.arrangement, sorted(self.locked), sorted(self.styled))
        return _FORMAT.dump(stored)

    @classmethod
    def from_dict(cls, document: Document) -> "Draft":
        stored = _FORMAT.load(document)
        progression = Progression.from_dict(stored.progression)
        return cls(progression, stored.arrangement, frozenset(stored.locked), frozenset(stored.styled))

    def _slots(self) -> list[_Slot]:
        tops = dict(self.arrangement.tops)
        return [
            _Slot(*span, tops.get(index), index in self.styled) for index, span in enumerate(self.progression.spans)
        ]

    def _with_slots(self, slots: Iterable[_Slot]) -> "Draft":
        kept = [slot for slot in slots if slot.beats > BEAT_TOLERANCE]
        tops = tuple((index, slot.top) for index, slot in enumerate(kept) if slot.top is not None)
        return replace(
            self,
            progression=replace(self.progression, spans=tuple(Span(slot.chord, slot.beats) for slot in kept)),
            arrangement=replace(self.arrangement, tops=tops),
            styled=frozenset(index for index, slot in enumerate(kept) if slot.styled),
        )


def spans_between(progression: Progression, start: float, end: float) -> list[tuple[int, Span]]:
    """The spans that sound between two beats, cut to them, each with its index."""
    edges = pairwise(progression.starts)
    cut = (Span(span.chord, min(b, end) - max(a, start)) for span, (a, b) in zip(progression.spans, edges, strict=True))
    return [(index, span) for index, span in enumerate(cut) if span.beats > BEAT_TOLERANCE]


def up_to_last_chord(piece: Progression) -> Progression:
    """Ready to be continued or reworked: closing silence is dropped, and the last chord lasts to the bar line."""
    last = max(index for index, span in enumerate(piece.spans) if span.chord)
    cut = replace(piece, spans=piece.spans[: last + 1])
    filled = Span(cut.spans[-1].chord, cut.bar_lines[-1] - cut.starts[-2])
    changes = tuple(change for change in piece.key_changes if change[0] < cut.beats)
    return replace(cut, spans=(*cut.spans[:-1], filled), key_changes=changes)
