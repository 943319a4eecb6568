"""Other chords for a piece that has some, from a few near substitutes to nearly all new. A melody is optional."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import Chord
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.progression import BEAT_TOLERANCE

from ..adapters import Adapter
from ..composing.form import PHRASE_BARS, ROOTS
from ..encoding import FAMILY_COUNT, encode_chord
from ..operations import Floats
from .kinds import CLASS_TONES, KIND_OF_CLASS
from .listening import HeardPiece, listen
from .planning import Balance, Place, Planner, tonic_at
from .takes import different_takes, kept_places

_BEAM = 5
# Each is for "stay close" and for "go far".
_SHARE_CHANGED = (0.18, 0.9)
_SHARED_TONE = (1.5, 0.55)
_CHROMATIC = (-0.6, 0.5)
_BELIEF = (0.6, 0.3)
_SPLIT = (-0.3, 0.4)
_HEAT = (0.5, 0.7)
_SAME_KIND, _SAME_ROOT = -9.0, -0.7


def reharmonise(draft: Draft, brief: Brief, distance: float, style: Adapter | None = None) -> list[Draft]:
    """`brief.takes` versions, from 0 (stay close) to 1 (go far). Locked bars and the last chord stay."""
    heard = listen(draft.progression, with_chords=True)
    places = list(_places(draft, split_held=distance >= 0.5))
    if not any(place.free for place in places):
        raise MusicError("There is no chord to change: locked bars and the last chord stay as they are.")
    planner = Planner(heard, draft, brief, style, None)
    belief = _at(distance, _BELIEF)
    planner.balance = Balance(0.8, 1.0, melody_kinds=belief, melody_within=0.0, usual=belief / 2, luck=0.8)

    def plan(_: int, boldness: float) -> tuple[Sequence[Place], float]:
        return list(_released(places, heard, planner, distance)), boldness * _at(distance, _HEAT)

    return different_takes(planner, plan, brief.takes, _BEAM)


def _at(distance: float, ends: tuple[float, float]) -> float:
    return float(np.interp(distance, (0, 1), ends))


def _places(draft: Draft, split_held: bool) -> Iterator[Place]:
    """Each chord, `free` if it may change. One that is held for bars is a place in each, with `split_held`."""
    music = draft.progression
    lines = np.minimum(music.bar_lines, music.beats).tolist()
    last = max((start for start, span in zip(music.starts, music.spans, strict=False) if span.chord), default=0)
    ending = last if len(music.chords) > 1 else music.beats
    for (locked, _), run in groupby(range(draft.bar_count), lambda bar: (bar in draft.locked, split_held and bar)):
        bars = list(run)
        for place in kept_places(music, lines[bars[0]], lines[bars[-1] + 1]):
            yield place._replace(free=bool(place.kept) and not locked and place.start < ending - BEAT_TOLERANCE)


def _released(places: Sequence[Place], heard: HeardPiece, planner: Planner, distance: float) -> Iterator[Place]:
    """The same chords change each time that a passage comes round. Phrase openings and cadences hold out longest."""
    grid, music = heard.grid, heard.piece
    beats = np.array([grid.between(place.start, place.end).start for place in places])
    order, splits = planner.rng.random((2, len(grid.bars)))[:, heard.echoes[beats]]
    bars = grid.bars[heard.echoes[beats]] - (not grid.downbeats[0])
    free = np.array([place.free for place in places])
    order += 0.35 * (grid.downbeats[beats] & (bars % PHRASE_BARS == 0)) + (
        heard.echoes[beats] == heard.echoes[beats[0]]
    )
    degrees = [place.kept and (place.kept.root.pitch_class - tonic_at(music, place.start)) % 12 for place in places]
    order += 0.3 * np.array([pair == (7, 0) for pair in pairwise([*degrees, None])])
    last = np.quantile(order[free], _at(distance, _SHARE_CHANGED), method="lower")
    released = free & (order <= last)
    staying = [None, *(None if goes else place.kept for place, goes in zip(places, released, strict=True)), None]
    for at, (place, split) in enumerate(zip(places, splits, strict=True)):
        if not (released[at] and place.kept):
            yield place._replace(free=False)
            continue
        chromatic = np.roll(planner.writer.palette.chromatic, FAMILY_COUNT * tonic_at(music, place.start))
        leaning = _leaning(place.kept, chromatic, distance)
        # Merely holding a neighbour for longer would be no new chord.
        for neighbour in filter(None, staying[at : at + 3]):
            leaning += _SAME_KIND / 2 * (KIND_OF_CLASS[encode_chord(neighbour, 0)[0]] == KIND_OF_CLASS)
        changed = Place(place.start, place.end, leaning=leaning)
        within = grid.between(place.start, place.end)
        middle = float(grid.edges[within.start + (within.stop - within.start + 1) // 2])
        if within.stop - within.start >= 3 and split < _at(distance, _SPLIT):
            yield from (changed._replace(end=middle), changed._replace(start=middle))
        else:
            yield changed


def _leaning(old: Chord, chromatic: np.ndarray, distance: float) -> Floats:
    """[BOUNDARY] away from the old chord, and toward those that share its tones and so can stand in for it."""
    old_class = encode_chord(old, 0)[0]
    shared = (CLASS_TONES & CLASS_TONES[old_class]).sum(1) / np.sqrt(CLASS_TONES.sum(1) / 3)
    same = _SAME_KIND * (KIND_OF_CLASS[old_class] == KIND_OF_CLASS) + _SAME_ROOT * (ROOTS[old_class] == ROOTS)
    return np.asarray(_at(distance, _SHARED_TONE) * shared + _at(distance, _CHROMATIC) * chromatic + same, np.float32)
