"""A melody on a grid of beats, which is how the network hears it and where chords may change."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.music.progression import BEAT_TOLERANCE, Progression

from ..encoding import Ints

SLOTS = 4  # in a beat
REST = -1
# Bars of two, three and four beats name each of their beats. Any other bar has a first beat, and the rest.
FIRST_PLACE = {2: 0, 3: 2, 4: 5}
_ODD_BAR = 9
OFF_THE_BEAT = 11  # what the network answers when the grid itself is misplaced
PLACES = 12


class BeatGrid(NamedTuple):
    edges: NDArray[np.float64]  # [T + 1] in quarter notes; a pickup's first beat may begin before 0
    bars: Ints  # [T] the bar of each beat
    places: Ints  # [T] one of PLACES
    pitches: Ints  # [T, SLOTS] the note that sounds, or REST
    struck: NDArray[np.bool_]  # [T, SLOTS]

    @classmethod
    def of(cls, progression: Progression) -> "BeatGrid":
        edges, bars, places = _beats(progression)
        return cls(edges, bars, places, *_slots(progression, edges))

    @property
    def downbeats(self) -> NDArray[np.bool_]:
        return np.isin(self.places, (*FIRST_PLACE.values(), _ODD_BAR))

    @property
    def sung(self) -> NDArray[np.bool_]:
        return np.asarray((self.pitches != REST).any(1))

    @property
    def middles(self) -> NDArray[np.float64]:
        return (self.edges[:-1].clip(min=0) + self.edges[1:]) / 2

    def between(self, start: float, end: float) -> slice:
        """The beats that a stretch of quarter notes touches: always one at least."""
        first = int(np.searchsorted(self.edges[1:-1], start + BEAT_TOLERANCE))
        return slice(first, max(first + 1, int(np.searchsorted(self.edges[:-1], end - BEAT_TOLERANCE))))


def beat_length(progression: Progression) -> float:
    """A quarter note, or a dotted one in 6/8 and its kin."""
    return 1.5 if progression.meter.pulse == 1.5 else 1.0


def _beats(progression: Progression) -> tuple[NDArray[np.float64], Ints, Ints]:
    beat, lines = beat_length(progression), list(progression.bar_lines)
    if len(lines) > 2:
        lines[0] = min(0.0, lines[1] - progression.meter.quarters)
    starts, bars, places = [], [], []
    for bar, (start, end) in enumerate(pairwise(lines)):
        count = max(1, int((end - start) / beat + 0.5))
        for place in range(count):
            if place == count - 1 or start + (place + 1) * beat > BEAT_TOLERANCE:
                starts.append(start + place * beat)
                bars.append(bar)
                places.append(FIRST_PLACE[count] + place if count in FIRST_PLACE else _ODD_BAR + bool(place))
    return np.array([*starts, lines[-1]]), np.array(bars, np.int64), np.array(places, np.int64)


def _slots(progression: Progression, edges: NDArray[np.float64]) -> tuple[Ints, NDArray[np.bool_]]:
    """A gap of less than a beat is closed, so that a tune sounds the same however short its notes were played."""
    total = SLOTS * (len(edges) - 1)
    pitches, struck = np.full(total, REST), np.zeros(total, bool)
    if notes := progression.melody:
        times = np.interp([(note.start, note.end) for note in notes], edges, SLOTS * np.arange(len(edges)))
        starts, ends = (times + 0.5).astype(np.int64).T
        following = np.append(starts[1:], total + SLOTS)
        ends = np.where(following - ends < SLOTS, following, np.maximum(ends, starts + 1))
        for note, start, end in zip(notes, starts.tolist(), ends.tolist(), strict=True):
            pitches[start:end] = note.pitch
        struck[starts[starts < total]] = True
    return pitches.reshape(-1, SLOTS), struck.reshape(-1, SLOTS)
