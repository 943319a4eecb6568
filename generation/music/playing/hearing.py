"""Naming a run of played chords together, so that later ones revise earlier ones. Costs are in nats.

F A C E alone is Fmaj7. Followed by F A B E it was Dm9 without its root, on the way to G13.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from generation.music.chords import Chord
from generation.music.playing.judging import BASS_CEILING
from generation.music.playing.naming import READINGS, WORTH_OFFERING, Reading, candidates
from generation.music.playing.odds import NO_SOUND, STEPS_A_NAT, Sound, costs_after, place, sound_of

# The chords before the newest whose names may still change.
REVISED = 3
_PATHS = 6
_BEAM = 6.0

# How much the context counts beside the notes, the model's share in it, and the least that anything is expected.
_CONTEXT, _MODEL_SHARE, _FLOOR = 0.8, 0.5, 0.0005
_AGAIN = 0.15  # The chance that a chord is struck again.
# A player's lean is the share of their recent seventh chords that had no root.
_FIRST_LEAN, _LEAST_LEAN, _MOST_LEAN, _LEAN_STEP = 0.08, 0.02, 0.97, 0.4
_MANNER = 1.0
_FOREIGN_ROOT = 0.5  # A root that was not played, and is not in the key.
_COLOURED = 2.0  # A root and tensions in one hand.
# Even a player of rootless voicings plays these with their roots.
_MAY_LOSE_ROOT = frozenset({"min7", "7", "maj7", "maj6", "min6", "minmaj7"})

Chances = Callable[[Sequence[Chord]], Sequence[float]]


class _Option(NamedTuple):
    cost: float
    reading: Reading
    sound: Sound
    telling: bool  # whether it shows the player's lean


class _Path(NamedTuple):
    cost: float
    readings: tuple[Reading, ...]  # of the strikes that are not settled
    earlier: Sound
    last: Sound
    lean: float
    chord: Chord | None = None  # the last


class Heard(NamedTuple):
    """`readings` are those of the new strike, likeliest first. `revised` names the unsettled strikes before it."""

    readings: list[Reading]
    revised: tuple[Reading, ...]


@lru_cache(maxsize=8192)
def _options(pitch_classes: frozenset[int], bass: int, low: bool) -> list[_Option]:
    options = []
    for cost, reading in candidates(pitch_classes, bass, low):
        chord = reading.chord
        coloured = not (low or reading.rootless) and len(chord.intervals) > len(pitch_classes) > 3
        telling = reading.rootless or chord.family in _MAY_LOSE_ROOT
        options.append(_Option(cost + _COLOURED * coloured, reading, sound_of(chord), telling))
    return [option for option in options if option.cost <= options[0].cost + WORTH_OFFERING]


def _leaned(lean: float, rootless: bool) -> float:
    return min(_MOST_LEAN, max(_LEAST_LEAN, lean + _LEAN_STEP * (rootless - lean)))


class Ear:
    """Follows one player. It never changes, so an earlier one can be kept to take a strike back."""

    def __init__(self, paths: Sequence[_Path] = (_Path(0, (), NO_SOUND, NO_SOUND, _FIRST_LEAN),)) -> None:
        self._paths = paths

    @classmethod
    def after(cls, chords: Sequence[Chord], rootless: Sequence[bool] = ()) -> "Ear":
        """`rootless` tells how the last of these chords were voiced."""
        lean = _FIRST_LEAN
        for chord, without in reversed(list(zip(chords[::-1], rootless[::-1], strict=False))):
            lean = _leaned(lean, without) if without or chord.family in _MAY_LOSE_ROOT else lean
        earlier, last = (NO_SOUND, NO_SOUND, *map(sound_of, chords[-2:]))[-2:]
        return cls([_Path(0, (), earlier, last, lean, chords[-1] if chords else None)])

    def told(self, chord: Chord) -> "Ear":
        """After a chord that was named by the player, which settles those before it."""
        best = self._paths[0]
        return Ear([_Path(0, (), best.last, sound_of(chord), best.lean, chord)])

    def hear(
        self, pitches: Collection[int], chances: Chances | None = None, scale: Collection[int] = range(12)
    ) -> tuple["Ear", Heard]:
        """`chances` says how likely some chords are after the names given so far, and `scale` is the key's."""
        lowest = min(pitches, default=0)
        options = _options(frozenset(pitch % 12 for pitch in pitches), lowest % 12, lowest < BASS_CEILING)
        expected = chances([option.reading.chord for option in options]) if chances and options[1:] else None
        paths = sorted(self._extended(options, expected, scale), key=lambda path: path.cost)
        best = paths[0]
        # What falls out of reach is settled as the best path has it.
        settled = best.readings[: -REVISED - 1]
        kept: dict[tuple[Sound, Sound], _Path] = {}
        readings: dict[int, Reading] = {}
        for path in paths:
            cost = path.cost - best.cost
            if cost <= WORTH_OFFERING + _BEAM:
                readings.setdefault(id(path.readings[-1]), path.readings[-1])
            if cost <= _BEAM and len(kept) < _PATHS and path.readings[: len(settled)] == settled:
                kept.setdefault((path.earlier, path.last), _Path(cost, path.readings[len(settled) :], *path[2:]))
        return Ear(list(kept.values())), Heard(list(readings.values())[:READINGS], best.readings[len(settled) : -1])

    def _extended(
        self, options: Sequence[_Option], expected: Sequence[float] | None, scale: Collection[int]
    ) -> Iterable[_Path]:
        believed = self._paths[0].last
        for so_far, readings, earlier, last, lean, held in self._paths:
            costs = costs_after(earlier, last)
            manners = -math.log(1 - lean), -math.log(lean)
            for at, (cost, reading, sound, telling) in enumerate(options):
                chance = math.exp(-costs[place(last, sound)] / STEPS_A_NAT)
                if sound == last and reading.chord.intervals <= (held or reading.chord).intervals:
                    chance = _AGAIN
                elif expected and last == believed:
                    chance += _MODEL_SHARE * (expected[at] - chance)
                cost += so_far - _CONTEXT * math.log(chance + _FLOOR)
                cost += _MANNER * (manners[reading.rootless] if telling else min(manners))
                cost += _FOREIGN_ROOT * (reading.rootless and sound[0] not in scale)
                leaning = _leaned(lean, reading.rootless) if telling else lean
                yield _Path(cost, (*readings, reading), last, sound, leaning, reading.chord)
