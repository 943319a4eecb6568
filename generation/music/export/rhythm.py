"""Cuts a bar's notes and rests into the values that a copyist would write. Lengths are in ticks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..progression import Meter

TICKS = 24  # in a quarter note, which is enough for 32nd notes and for 16th-note triplets
_PLAIN = (96, 48, 24, 12, 6, 3)
_LENGTHS = sorted((*_PLAIN, *(length * 3 // 2 for length in _PLAIN[:-1])), reverse=True)


class Value(NamedTuple):
    """One note head or rest. `triplet` is the tick at which its triplet starts, if it is in one."""

    start: int
    ticks: int
    triplet: int | None = None

    @property
    def _written(self) -> int:
        return self.ticks if self.triplet is None else self.ticks * 3 // 2

    @property
    def is_dotted(self) -> bool:
        return self._written % 9 == 0

    @property
    def denominator(self) -> int:
        """4 for a quarter note, dotted or not."""
        return min(96 // max(self._written * 2 // 3 if self.is_dotted else self._written, 1), 32)


class BarRhythm:
    """`edges` are the ticks at which a note or rest starts or ends. A pickup is `lead` ticks short of a whole bar."""

    def __init__(self, meter: Meter, edges: Sequence[int], lead: int = 0) -> None:
        self.lead = lead
        self.beat = round(max(meter.pulse, 0.5) * TICKS) if meter.unit > 4 else TICKS
        self.middle = round(meter.quarters * TICKS / 2) if meter.quarters / (self.beat / TICKS) == 4 else 0
        self.triplets: dict[int, int] = {}  # start and end
        places = [edge + lead for edge in edges]
        for start in sorted({place - place % TICKS for place in places if place % 3}):
            pair = start - start % (2 * TICKS)
            inside = [place - pair for place in places if pair < place < pair + 2 * TICKS]
            if set(inside) <= {16, 32} and places[0] <= pair and pair + 2 * TICKS <= places[-1]:
                self.triplets[pair] = pair + 2 * TICKS
            else:
                self.triplets[start] = start + TICKS

    def values(self, start: int, end: int, is_rest: bool = False) -> Iterator[Value]:
        start, end = start + self.lead, end + self.lead
        cuts = {edge for triplet in self.triplets.items() for edge in triplet if start < edge < end}
        for place, stop in pairwise(sorted({start, end, *cuts})):
            triplet = next((first for first, last in self.triplets.items() if first <= place < last), None)
            while place < stop:
                if triplet is None:
                    lengths = (length for length in _LENGTHS if self._reads_well(place, length, is_rest))
                else:
                    lengths = (length for length in (32, 16, 12, 8, 4, 2))
                ticks = next((length for length in lengths if length <= stop - place), stop - place)
                yield Value(place - self.lead, ticks, None if triplet is None else triplet - self.lead)
                place += ticks

    def _reads_well(self, place: int, length: int, is_rest: bool) -> bool:
        """The beats, and above all the middle of a bar of four, must stay in sight."""
        beat, into = self.beat, place % self.beat
        if into + length <= beat:
            return True
        if beat % 9 == 0:
            return not into and length % beat == 0
        if is_rest:
            return length in _PLAIN and place % length == 0
        if place < self.middle < place + length and place:
            return not into and length % beat == 0
        return not into or (2 * into == beat and 2 * length in (2 * beat, 3 * beat))

    def beam_groups(self, values: Sequence[Value | None]) -> list[range]:
        """The runs of notes to beam together, by their places. None stands for a rest."""
        keys = [
            (value.triplet, (value.start + self.lead) // self.beat) if value and value.denominator >= 8 else None
            for value in values
        ]
        for place in range(len(values) - 3 if self.middle and self.beat == TICKS else 0):
            four = [value for value in values[place : place + 4] if value and value.ticks == TICKS // 2]
            if len(four) == 4 and (four[0].start + self.lead) % self.middle == 0:
                keys[place : place + 4] = [keys[place]] * 4
        starts = [place for place, key in enumerate(keys) if not place or key != keys[place - 1]]
        return [range(a, b) for a, b in pairwise([*starts, len(keys)]) if keys[a] and b - a > 1]
