"""Naming the notes that someone played. Costs are in nats, so that they add to a model's log probabilities."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.playing.judging import BASS_CEILING, COLOURS, RIVALS
from generation.music.qualities import FAMILIES, family_of

MAX_PITCH_CLASSES = 8
READINGS = 4
_CANDIDATES = 8

_FAMILY_COSTS = {
    **dict.fromkeys(("maj", "min", "7", "min7", "maj7", "5"), 0.0),
    **dict.fromkeys(("hdim7", "dim7", "dim", "aug", "sus4", "7sus4", "maj6", "min6"), 0.5),
    **dict.fromkeys(("sus2", "minmaj7"), 1.0),
}
_COLOUR, _ALTERATION, _CLASH = 0.5, 1.8, 4.0
_NO_FIFTH, _THIN_TRIAD, _NO_THIRD = 0.3, 3.0, 2.5
_INVERSION, _SEVENTH_IN_BASS, _FOREIGN_BASS, _TENSION_IN_BASS = 1.8, 2.5, 3.2, 5.5
# In the middle of the keyboard the lowest note says less about the root, and a rootless voicing is possible.
_HIGH_INVERSION_SHARE = 0.38
_ROOTLESS, _ROOTLESS_LOW, _ROOTLESS_THIN = 2.2, 5.0, 1.5
WORTH_OFFERING = 6.0


class Reading(NamedTuple):
    chord: Chord
    rootless: bool


def _tone_cost(intervals: frozenset[int]) -> float:
    """How unusual these tones are above a root."""
    family = family_of(intervals)
    core = FAMILIES[family]
    cost = _FAMILY_COSTS[family] + _NO_THIRD * len(core - intervals - {7})
    for tension in intervals - core:
        cost += _CLASH if tension not in COLOURS[family] else _COLOUR if tension in (2, 5, 9) else _ALTERATION
    if family == "7":
        cost += _CLASH * sum(natural in intervals and bool(altered & intervals) for natural, altered in RIVALS)
    return cost


def _completed(intervals: frozenset[int]) -> tuple[frozenset[int], float]:
    """With the fifth that players leave out, and what it costs to suppose so."""
    family = family_of(intervals)
    if 7 in intervals or 7 not in FAMILIES[family] or (family == "7" and 8 in intervals):
        return intervals, 0.0
    seventh_chord = len(FAMILIES[family]) > 3 and family not in ("maj6", "min6")
    return intervals | {7}, _NO_FIFTH if seventh_chord or len(intervals) > 3 else _THIN_TRIAD


def _rooted(root: int, bass: int, played: frozenset[int], low: bool) -> Iterator[tuple[float, Chord]]:
    tones, cost = _completed(played)
    core = FAMILIES[family_of(tones)]
    if bass:
        inversion = _TENSION_IN_BASS if bass not in core else _SEVENTH_IN_BASS if bass > 8 else _INVERSION
        cost += inversion * (1 if low else _HIGH_INVERSION_SHARE)
    if not bass and played - {7} in ({0, 10}, {0, 11}):
        # A shell of root and seventh leaves its third to the context.
        shells = [tones | {4}, tones | {3}]
        yield from ((cost + _tone_cost(shell), _chord(root, shell, 0)) for shell in shells)
        return
    yield cost + _tone_cost(tones), _chord(root, tones, bass)
    if bass not in core and (upper := played - {bass}) in FAMILIES.values() and len(upper) > 2:
        yield _FOREIGN_BASS + _tone_cost(upper), _chord(root, upper, bass)


def _rootless(root: int, bass: int, played: frozenset[int], low: bool) -> Iterator[tuple[float, Chord]]:
    tones, _ = _completed(played | {0})
    family = family_of(tones)
    core = FAMILIES[family]
    # Two notes alone imply a root only if they are a dominant's tritone.
    enough = len(played) > 2 or family == "7"
    if enough and len(core) > 3 and family != "dim7" and core - {0, 7} <= played <= core | COLOURS[family]:
        # Such voicings are built up from the third or the seventh, and have four notes.
        cost = _ROOTLESS_LOW * low + _ROOTLESS_THIN * (len(played) == 3) + _COLOUR * (bass not in core - {7})
        yield cost + _tone_cost(tones) - _COLOUR * bool(tones - core), _chord(root, tones, 0)


def _chord(root: int, intervals: frozenset[int], bass: int) -> Chord:
    return Chord.from_pitch_classes(root, (root + interval for interval in intervals), root + bass)


@cache
def _over_c(above_bass: frozenset[int], low: bool) -> list[tuple[float, Reading]]:
    """The cheapest readings of these intervals, with C as the lowest note."""
    found = []
    for root in range(12):
        played = frozenset((interval - root) % 12 for interval in above_bass)
        rootless = 0 not in played
        for cost, chord in (_rootless if rootless else _rooted)(root, -root % 12, played, low):
            found.append((cost, Reading(chord, rootless)))
    return sorted(found, key=lambda candidate: candidate[0])[:_CANDIDATES]


def candidates(pitch_classes: frozenset[int], bass: int, low: bool) -> list[tuple[float, Reading]]:
    """Readings with their costs, cheapest first. `low` says that the bass is in the bass register."""
    if len(pitch_classes) < 2:
        raise MusicError("A chord needs at least two different notes.")
    if len(pitch_classes) > MAX_PITCH_CLASSES:
        raise MusicError(f"That is {len(pitch_classes)} different notes, and a chord has at most {MAX_PITCH_CLASSES}.")
    over_c = _over_c(frozenset((pitch_class - bass) % 12 for pitch_class in pitch_classes), low)
    return [(cost, Reading(chord.transposed(bass), rootless)) for cost, (chord, rootless) in over_c]


def name_notes(pitches: Collection[int]) -> list[Reading]:
    """The chords that these MIDI pitches may be, with no context, likeliest first. E A C is Am/E."""
    lowest = min(pitches, default=0)
    found = candidates(frozenset(pitch % 12 for pitch in pitches), lowest % 12, lowest < BASS_CEILING)
    costs = {reading: cost + _ROOTLESS * reading.rootless for cost, reading in found}
    ranked = sorted(costs, key=costs.__getitem__)[:READINGS]
    return [reading for reading in ranked if costs[reading] <= costs[ranked[0]] + WORTH_OFFERING]
