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


class Slot(NamedTuple):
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
        slots = self.slots()
        slots[index : index + 1] = [Slot(chord, length) for chord, length in zip(chords, lengths, strict=True)]
        return self.with_slots(slots)

    def with_length(self, index: int, beats: float) -> "Draft":
        """Move a chord's end, at the cost of the chords after it. The last chord moves its start instead."""
        slots, edges, total = self.slots(), list(self.progression.starts), self.progression.beats
        if len(slots) == 1:
            raise MusicError("This is the only chord, so it fills the take. Split it first.")
        if index < len(slots) - 1:
            end = min(edges[index] + beats, total)
            edges[index + 1 :] = [end, *(max(edge, end) for edge in edges[index + 2 :])]
        else:
            start = max(0.0, total - beats)
            edges[: index + 1] = [*(min(edge, start) for edge in edges[:index]), start]
        # Its own bars are the member's to change, locked or not.
        old_start, old_end = self.progression.starts[index : index + 2]
        for bar, (start, end) in enumerate(pairwise(self.progression.bar_lines)):
            reached = min(end, edges[index + 1]) - max(start, edges[index]) > BEAT_TOLERANCE
            if bar in self.locked and reached and min(end, old_end) - max(start, old_start) <= BEAT_TOLERANCE:
                raise MusicError(f"Bar {bar + 1} is locked. Free it to make this chord longer.")
        return self.with_slots(
            slot._replace(beats=end - start) for slot, (start, end) in zip(slots, pairwise(edges), strict=True)
        )

    def without_chord(self, index: int) -> "Draft":
        """The chord before takes its place, or the one after if it is the first."""
        slots = self.slots()
        if len(slots) == 1:
            raise MusicError("This is the only chord. Type another over it instead.")
        gone, heir = slots.pop(index), max(0, index - 1)
        slots[heir] = slots[heir]._replace(beats=slots[heir].beats + gone.beats)
        return self.with_slots(slots)

    def with_top(self, index: int, interval: int | None) -> "Draft":
        """Put one of a chord's tones at the top of its voicing. None leaves it to the voice leading."""
        slots = self.slots()
        chord = slots[index].chord
        if interval is not None and (chord is None or interval not in chord.intervals):
            raise MusicError("That note is not in the chord.")
        slots[index] = slots[index]._replace(top=interval)
        return self.with_slots(slots)

    def with_energy(self, energy: str) -> "Draft":
        """Locked bars keep the energy that they have, and so do sections that were given their own."""
        music, usual = self.progression, self.usual_energies()
        kept = [
            old if bar in self.locked or (old != usual[bar] and music.section_at(music.bar_lines[bar])) else None
            for bar, old in enumerate(self.arrangement.energies(music))
        ]
        return replace(self, arrangement=replace(self.arrangement, energy=energy)).with_bar_energies(kept)

    def usual_energies(self) -> tuple[str, ...]:
        """Each bar's energy, if no bar had one of its own."""
        return replace(self.arrangement, bar_energies=()).energies(self.progression)

    def with_bar_energies(self, energies: Sequence[str | None]) -> "Draft":
        """One for each bar. None is the usual one."""
        pairs = list(zip(energies, self.usual_energies(), strict=True))
        count = max((bar + 1 for bar, (own, usual) in enumerate(pairs) if own not in (None, usual)), default=0)
        leading = tuple(own or usual for own, usual in pairs[:count])
        return replace(self, arrangement=replace(self.arrangement, bar_energies=leading))

    def transposed(self, semitones: int) -> "Draft":
        """A title that ends with the key follows it."""
        old, moved = self.progression, self.progression.transposed(semitones)
        if moved is not old and moved.key and not moved.key_changes:
            moved = replace(moved, key=moved.key.easiest_for(moved.chords)).spelled()
        if old.title.endswith(f" in {old.key}"):
            moved = replace(moved, title=old.title.removesuffix(str(old.key)) + str(moved.key))
        return replace(self, progression=moved)

    def after(self, piece: Progression) -> "Draft":
        """A piece and then this take, at the take's tempo and in its arrangement."""
        take, shift, bars = self.progression, len(piece.spans), len(piece.bar_lines) - 1
        whole = replace(piece.then(take), title=take.title, meter=take.meter, tempo=take.tempo)
        tops = tuple((index + shift, top) for index, top in self.arrangement.tops)
        joined = Draft(whole, replace(self.arrangement, tops=tops))
        return joined.with_bar_energies([*[None] * bars, *self.arrangement.energies(take)])

    def to_dict(self) -> Document:
        stored = _Stored(self.progression.to_dict(), self.arrangement, sorted(self.locked), sorted(self.styled))
        return _FORMAT.dump(stored)

    @classmethod
    def from_dict(cls, document: Document) -> "Draft":
        stored = _FORMAT.load(document)
        progression = Progression.from_dict(stored.progression)
        return cls(progression, stored.arrangement, frozenset(stored.locked), frozenset(stored.styled))

    def slots(self) -> list[Slot]:
        tops = dict(self.arrangement.tops)
        return [Slot(*span, tops.get(index), index in self.styled) for index, span in enumerate(self.progression.spans)]

    def with_slots(self, slots: Iterable[Slot]) -> "Draft":
        kept = [slot for slot in slots if slot.beats > BEAT_TOLERANCE]
        tops = tuple((index, slot.top) for index, slot in enumerate(kept) if slot.top is not None)
        return replace(
            self,
            progression=replace(self.progression, spans=tuple(Span(slot.chord, slot.beats) for slot in kept)),
            arrangement=replace(self.arrangement, tops=tops),
            styled=frozenset(index for index, slot in enumerate(kept) if slot.styled),
        )


def up_to_last_chord(piece: Progression) -> Progression:
    """Ready to be continued or reworked: closing silence is dropped, and the last span lasts to the bar line."""
    if not piece.chords:
        raise MusicError("This piece is a tune with no chords yet. Harmonise it first.")
    sung_until = max((note.start for note in piece.melody), default=0)
    last = max(index for index, span in enumerate(piece.spans) if span.chord or piece.starts[index] <= sung_until)
    cut = replace(piece, spans=piece.spans[: last + 1])
    filled = Span(cut.spans[-1].chord, cut.bar_lines[-1] - cut.starts[-2])
    changes = tuple(change for change in piece.key_changes if change[0] < cut.beats)
    whole = replace(cut, spans=(*cut.spans[:-1], filled), key_changes=changes)
    within = piece.between(0, whole.beats)
    return replace(whole, sections=within.sections, melody=within.melody)
