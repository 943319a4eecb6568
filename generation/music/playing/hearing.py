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
_CONTEXT, _MODEL_SHARE, _FLOOR = 0.9, 0.4, 0.0005
_CONTEXT_OVER_A_BASS = 0.55  # A low bass is strong evidence by itself.
_AGAIN = 0.15  # The chance that a chord is struck again.
# A player's lean is the log odds that their next seventh chord has no root. It takes several to make a habit.
_FIRST_LEAN, _LEAST_LEAN, _MOST_LEAN = -3.2, -4.0, 5.0
_LEAN_UP, _LEAN_DOWN = 1.3, 3.0
_FOREIGN_ROOT = 1.0  # A root that is not played, and has not been heard in the last few chords.
_REMEMBERED = 6
_COLOURED = 2.6  # A root and tensions in one hand.
_LINKED = 1.8  # Rootless voicings are learned as a set, for ii-V-I, which gives a player away early.
_TRIAD = 3.0  # Three notes that make a triad seldom stand for more.
# Notes such as F A B E make no ordinary chord on any root among them, so anyone may mean them as a dominant.
_UNMISTAKABLE, _ORDINARY, _TEXTBOOK = 2.5, 3.0, 1.0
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
    found, options = candidates(pitch_classes, bass, low), []
    triad = len(pitch_classes) == 3 and any(each.chord.family in ("maj", "min", "dim") for _, each in found[:3])
    for cost, reading in found:
        chord = reading.chord
        coloured = not (low or reading.rootless) and len(chord.intervals) > len(pitch_classes) > 3
        telling = reading.rootless or chord.family in _MAY_LOSE_ROOT
        cost += _COLOURED * coloured + _TRIAD * (triad and reading.rootless)
        options.append(_Option(cost, reading, sound_of(chord), telling))
    options = [option for option in options if option.cost <= options[0].cost + WORTH_OFFERING]
    if not low and len(pitch_classes) == 4 and all(each.reading.rootless or each.cost > _ORDINARY for each in options):
        options = [each._replace(cost=each.cost - _UNMISTAKABLE * _is_textbook_dominant(each)) for each in options]
    return options


def _is_textbook_dominant(option: _Option) -> bool:
    return option.reading.rootless and option.reading.chord.family == "7" and option.cost < _TEXTBOOK


def _leaned(lean: float, rootless: bool) -> float:
    return min(_MOST_LEAN, max(_LEAST_LEAN, lean + (_LEAN_UP if rootless else -_LEAN_DOWN)))


def _leads_on(before: Sequence[Reading], chord: Chord) -> bool:
    """Whether a chord goes on with a ii-V-I that is being played without its roots."""
    if not before or (chord.root.fifths - before[-1].chord.root.fifths) % 12 != 11:
        return False
    last, rootless = before[-1].chord.family, before[-1].rootless
    return (rootless and last == "7") or (chord.family == "7" and (last == "hdim7" or (rootless and last == "min7")))


class Ear:
    """Follows one player. It never changes, so an earlier one can be kept to take a strike back."""

    def __init__(
        self,
        paths: Sequence[_Path] = (_Path(0, (), NO_SOUND, NO_SOUND, _FIRST_LEAN),),
        tones: Sequence[frozenset[int]] = (),
    ) -> None:
        self._paths, self._tones = paths, tones[-_REMEMBERED:]

    @classmethod
    def after(cls, chords: Sequence[Chord], rootless: Sequence[bool] = ()) -> "Ear":
        """`rootless` tells how the last of these chords were voiced."""
        lean = _FIRST_LEAN
        for chord, without in reversed(list(zip(chords[::-1], rootless[::-1], strict=False))):
            lean = _leaned(lean, without) if without or chord.family in _MAY_LOSE_ROOT else lean
        earlier, last = (NO_SOUND, NO_SOUND, *map(sound_of, chords[-2:]))[-2:]
        return cls(
            [_Path(0, (), earlier, last, lean, chords[-1] if chords else None)],
            [chord.pitch_classes for chord in chords[-_REMEMBERED:]],
        )

    def told(self, chord: Chord) -> "Ear":
        """After a chord that was named by the player, which settles those before it."""
        best = self._paths[0]
        return Ear([_Path(0, (), best.last, sound_of(chord), best.lean, chord)], [*self._tones, chord.pitch_classes])

    def hear(self, pitches: Collection[int], chances: Chances | None = None) -> tuple["Ear", Heard]:
        """`chances` says how likely some chords are after the names given so far."""
        lowest = min(pitches, default=0)
        tones = frozenset(pitch % 12 for pitch in pitches)
        options = _options(tones, lowest % 12, lowest < BASS_CEILING)
        expected = chances([option.reading.chord for option in options]) if chances and options[1:] else None
        weight = _CONTEXT_OVER_A_BASS if lowest < BASS_CEILING else _CONTEXT
        paths = sorted(self._extended(options, expected, weight), key=lambda path: path.cost)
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
                kept.setdefault(
                    (path.earlier, path.last),
                    _Path(
                        cost,
                        path.readings[len(settled) :],
                        *path[2:],
                    ),
                )
        return Ear(list(kept.values()), [*self._tones, tones]), Heard(
            list(readings.values())[:READINGS], best.readings[len(settled) : -1]
        )

    def _extended(self, options: Sequence[_Option], expected: Sequence[float] | None, weight: float) -> Iterable[_Path]:
        believed, heard = self._paths[0].last, frozenset[int]().union(*self._tones) or range(12)
        for so_far, readings, earlier, last, lean, held in self._paths:
            costs = costs_after(earlier, last)
            manners = math.log1p(math.exp(lean)), math.log1p(math.exp(-lean))
            for at, (cost, reading, sound, telling) in enumerate(options):
                chance = math.exp(-costs[place(last, sound)] / STEPS_A_NAT)
                if sound == last and reading.chord.intervals <= (held or reading.chord).intervals:
                    chance = _AGAIN
                elif expected and last == believed:
                    chance += _MODEL_SHARE * (expected[at] - chance)
                cost += so_far - weight * math.log(chance + _FLOOR)
                cost += manners[reading.rootless] if telling else min(manners)
                cost += _FOREIGN_ROOT * (reading.rootless and sound[0] not in heard)
                cost -= _LINKED * (lean < 0 and reading.rootless and _leads_on(readings, reading.chord))
                leaning = _leaned(lean, reading.rootless) if telling else lean
                yield _Path(cost, (*readings, reading), last, sound, leaning, reading.chord)
