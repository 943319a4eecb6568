"""Made-up melodies for charts that have none, spliced from bars that real tunes sing over the same chords.

Only a few hundred standards come with a melody, and thousands without. These teach the network how their chords move.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from generation.music.progression import MelodyNote, Progression

from ..encoding import FAMILY_COUNT, encode_chord
from .kinds import KIND_COUNT, KIND_OF_CLASS
from .listening import scale_of

_KINDS_A_ROOT = KIND_COUNT // 12
_TRIED = 6
_MIDDLE = 67

Kinds = tuple[int, ...]


class _ChartBar(NamedTuple):
    start: float
    tonic: int  # of the key's major scale
    kinds: Kinds  # on each quarter note, counted from that tonic; empty if it has a rest


class _SungBar(NamedTuple):
    notes: tuple[MelodyNote, ...]  # from the bar line, with the tonic on C
    kinds: Kinds
    neighbours: tuple[Kinds, Kinds]


def _chart_bars(music: Progression) -> list[_ChartBar]:
    classes = [encode_chord(chord, 0)[0] if chord else -1 for chord, _ in music.spans]
    edges, bars = np.array(music.starts[1:-1]), []
    for start, end in pairwise(music.bar_lines):
        key = music.key_at(start)
        tonic = scale_of(key) if key else 0
        heard = [classes[at] for at in edges.searchsorted(np.arange(start + 0.49, end))]
        kinds = tuple(int(KIND_OF_CLASS[each - FAMILY_COUNT * tonic]) for each in heard)
        bars.append(_ChartBar(start, tonic, kinds if key and min(heard, default=-1) >= 0 else ()))
    return bars


def _from_first_root(kinds: Kinds) -> Kinds:
    return tuple((kind - kinds[0] // _KINDS_A_ROOT * _KINDS_A_ROOT) % KIND_COUNT for kind in kinds)


def _neighbours(bars: Sequence[_ChartBar], at: int) -> tuple[Kinds, Kinds]:
    return bars[at - 1].kinds[-1:], bars[(at + 1) % len(bars)].kinds[:1]


class Splicer:
    def __init__(self, tunes: Sequence[Progression]) -> None:
        self.sung: list[_SungBar] = []
        self.in_key: dict[Kinds, list[int]] = defaultdict(list)
        self.anywhere: dict[Kinds, list[int]] = defaultdict(list)
        for music in tunes:
            bars, notes = _chart_bars(music), defaultdict(list)
            for note, at in zip(
                music.melody,
                np.searchsorted(music.bar_lines[1:-1], [n.start + 0.01 for n in music.melody]),
                strict=True,
            ):
                start = note.start
                for bar in bars[at : at + 2]:
                    if (end := min(note.end, bar.start + len(bar.kinds))) > start:
                        notes[bar.start].append(MelodyNote(start - bar.start, end - start, note.pitch - bar.tonic))
                        start = end
            for at, bar in enumerate(bars):
                if bar.kinds and notes[bar.start]:
                    self.in_key[bar.kinds].append(len(self.sung))
                    self.anywhere[_from_first_root(bar.kinds)].append(len(self.sung))
                    self.sung.append(_SungBar(tuple(notes[bar.start]), bar.kinds, _neighbours(bars, at)))

    def with_melody(self, chart: Progression, rng: Generator) -> Progression:
        """Where the chords come round again, so does the tune."""
        bars = _chart_bars(chart)
        melody: list[MelodyNote] = []
        used: dict[tuple[object, ...], int] = {}
        last = -1
        for at, bar in enumerate(bars):
            choices = bar.kinds and self.in_key.get(bar.kinds, [])
            if bar.kinds and len(choices) < _TRIED:
                choices = self.anywhere.get(_from_first_root(bar.kinds), [])
            if not choices:
                continue
            passage = (at % 8, bar.kinds, _neighbours(bars, at))
            last = used[passage] = used.get(passage) or self._choose(choices, last, passage[2], bar.kinds, rng)
            sung = self.sung[last]
            shift = bar.tonic + bar.kinds[0] // _KINDS_A_ROOT - sung.kinds[0] // _KINDS_A_ROOT
            near = (2 * melody[-1].pitch + _MIDDLE) / 3 if melody else _MIDDLE
            shift += 12 * round((near - sung.notes[0].pitch - shift) / 12)
            melody += [MelodyNote(bar.start + start, beats, pitch + shift) for start, beats, pitch in sung.notes]
        return replace(chart, melody=tuple(melody))

    def _choose(
        self, choices: Sequence[int], last: int, neighbours: tuple[Kinds, Kinds], kinds: Kinds, rng: Generator
    ) -> int:
        """The bar that really came next, if it will do. Otherwise one that had the same chords on either side."""
        if last + 1 < len(self.sung) and self.sung[last + 1].kinds == kinds:
            return last + 1
        tried = [choices[at] for at in rng.integers(len(choices), size=_TRIED)]
        return max(tried, key=lambda at: sum(a == b for a, b in zip(self.sung[at].neighbours, neighbours, strict=True)))
