"""Piano voicings: the bass in the left hand, and a voice-led right hand around middle C. Pitches are MIDI numbers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .chords import Chord

LEFT_HAND = range(36, 50)
RIGHT_HAND = range(52, 80)
# Where the right hand may go to follow a line, or to stay under a melody.
_WIDE = range(48, 82)
_CENTRE = 64
_REACH = 14
_SPREADS_A_TOP = 2
_LOWEST_CEILING = 59  # No hand fits under a melody that goes lower.
# The lowest pitch on which each close interval is still clear.
_CLEAR_FROM = {1: 57, 2: 55, 3: 50}

Hand = tuple[int, ...]
Costs = NDArray[np.float64]


class Voicing(NamedTuple):
    bass: int
    upper: Hand

    @property
    def pitches(self) -> tuple[int, ...]:
        return (self.bass, *self.upper)


class Aim(NamedTuple):
    """Where a chord's top note should be, and of any melody over it, the lowest note and those that are held."""

    top: int
    ceiling: int | None = None
    held: frozenset[int] = frozenset()


class _Hands:
    """Every good right hand for one chord. `grid` has them as rows, a short one filled out with its top note."""

    def __init__(self, shapes: Sequence[tuple[float, Hand]]) -> None:
        self.hands = [hand for _, hand in shapes]
        self.roughness = np.array([cost for cost, _ in shapes])
        fingers = max(map(len, self.hands))
        self.grid = np.array([hand + hand[-1:] * (fingers - len(hand)) for hand in self.hands])
        self.tops = self.grid[:, -1]
        # From each pitch to each hand's nearest note.
        self.distances = abs(np.arange(128)[:, None, None] - self.grid).min(axis=2).astype(np.int8)


def voice_chord(chord: Chord, previous: Voicing | None = None, *, full: bool = False) -> Voicing:
    """The voicing of one chord that lies best under the hands after `previous`."""
    hand = _nearest(chord, full, previous.upper if previous else None)
    return Voicing(bass_pitch(chord.bass_pitch_class, previous.bass if previous else None), hand)


def voice_progression(
    chords: Sequence[Chord | None],
    *,
    full: bool = False,
    tops: Mapping[int, int] | None = None,
    aims: Sequence[Aim] | None = None,
) -> list[Voicing | None]:
    """A voicing for each chord (None for a rest), with the least movement over the whole progression.

    `full` asks for four or five notes in the right hand. `tops` fixes the highest note of some chords: it maps a
    position to one of that chord's intervals. With `aims`, the top voice follows them, mostly by step.
    """
    sounding = [(index, chord) for index, chord in enumerate(chords) if chord]
    choices = [_hands(chord, full, (tops or {}).get(index)) for index, chord in sounding]
    costs = [_costs(hands, aims[index] if aims else None) for (index, _), hands in zip(sounding, choices, strict=True)]
    voicings: list[Voicing | None] = [None] * len(chords)
    bass = None
    for (index, chord), hand in zip(sounding, _smoothest(choices, costs, bool(aims)), strict=True):
        bass = bass_pitch(chord.bass_pitch_class, bass)
        voicings[index] = Voicing(bass if bass <= hand[0] - 3 else bass - 12, hand)
    return voicings


@lru_cache(maxsize=8192)
def neighbour(chord: Chord, hand: Hand, full: bool) -> Hand:
    """Another good hand for the same chord, whose top note is a step or a third away; or else the same one."""
    hands = _hands(chord, full, None)
    away = abs(hands.tops - hand[-1])
    costs = hands.roughness + _movement(_held(hand), hands)[0] / 4 + 50 * ((away == 0) | (away > 5))
    costs += 50 * (hands.grid[:, 0] < min(hand[0], RIGHT_HAND.start + 1))
    return hands.hands[costs.argmin()] if costs.min() < 12 else hand


@lru_cache(maxsize=4096)
def bass_pitch(pitch_class: int, previous: int | None = None, compass: range = LEFT_HAND) -> int:
    """The pitch in `compass` nearest to the previous bass, or to the middle."""
    aim = compass[len(compass) // 2] if previous is None else previous
    return min(_octaves(pitch_class, compass), key=lambda pitch: abs(pitch - aim))


def _octaves(pitch_class: int, compass: range) -> range:
    return compass[(pitch_class - compass.start) % 12 :: 12]


@lru_cache(maxsize=2048)
def _held(hand: Hand) -> _Hands:
    return _Hands([(0, hand)])


@lru_cache(maxsize=16384)
def _nearest(chord: Chord, full: bool, before: Hand | None) -> Hand:
    hands = _hands(chord, full, None)
    movement = _movement(_held(before), hands)[0] if before else 0
    return hands.hands[(_costs(hands, None) + movement).argmin()]


def _smoothest(choices: Sequence[_Hands], costs: Sequence[Costs], singing: bool) -> list[Hand]:
    """Viterbi's cheapest path through each chord's hands."""
    if not choices:
        return []
    totals = [costs[0]]
    for (before, after), own in zip(pairwise(choices), costs[1:], strict=True):
        totals.append((_steps(before, after, singing) + totals[-1][:, None]).min(axis=0) + own)
    path = [totals[-1].argmin()]
    for (before, after), total in zip(reversed(list(pairwise(choices))), totals[-2::-1], strict=True):
        path.append((_steps(before, after, singing)[:, path[-1]] + total).argmin())
    return [hands.hands[at] for hands, at in zip(choices, reversed(path), strict=True)]


@lru_cache(maxsize=2048)
def _steps(before: _Hands, after: _Hands, singing: bool) -> Costs:
    """A top voice that sings cares less for the fingers' comfort, and would rather move than stay."""
    if not singing:
        return _movement(before, after)
    leaps = abs(before.tops[:, None] - after.tops)
    return _movement(before, after) / 2 + 1.5 * (leaps == 0) + 4 * (leaps > 5)


def _movement(before: _Hands, after: _Hands) -> Costs:
    """Semitones that the fingers travel. The top voice is heard as a melody, so its leaps cost extra."""
    travel = after.distances[before.grid].sum(axis=1) + before.distances[after.grid].sum(axis=1).T
    return travel / 2 + np.maximum(0, abs(before.tops[:, None] - after.tops) - 2)


@lru_cache(maxsize=2048)
def _costs(hands: _Hands, aim: Aim | None) -> Costs:
    low = hands.grid[:, 0]
    if aim is None:
        outside = (low < RIGHT_HAND.start) | (hands.tops >= RIGHT_HAND.stop)
        return hands.roughness + 0.1 * (hands.grid.mean(axis=1) - _CENTRE) ** 2 + 1000 * outside
    under = aim.ceiling is not None and aim.ceiling >= _LOWEST_CEILING
    top = min(aim.top, aim.ceiling - 3) if aim.ceiling and under else aim.top
    costs = hands.roughness + 0.25 * (hands.tops - top) ** 2 + 1.5 * np.maximum(0, RIGHT_HAND.start + 1 - low)
    if under:
        costs += 20 * (hands.tops >= aim.ceiling)
    for pitch in aim.held:
        costs += 10 * (abs(hands.grid - pitch) == 1).any(axis=1)
    return costs


@lru_cache(maxsize=2048)
def _hands(chord: Chord, full: bool, top: int | None) -> _Hands:
    shapes = []
    for cost, spread in _spreads(chord.intervals, chord.bass, full, top):
        for low in _octaves(chord.root.pitch_class + spread[0], _WIDE[: len(_WIDE) - spread[-1] + spread[0]]):
            hand = tuple(low - spread[0] + step for step in spread)
            mud = sum(below < _CLEAR_FROM.get(above - below, 0) for below, above in pairwise(hand))
            shapes.append((cost + 30 * mud, hand))
    return _Hands(shapes)


@lru_cache(maxsize=4096)
def _spreads(intervals: frozenset[int], bass: int, full: bool, top: int | None) -> list[tuple[float, Hand]]:
    """The best ways to stack a chord's tones under each top note, in semitones above a root."""
    stacks = {stack for tones in _tone_choices(intervals, bass, full, top) for stack in _stacks(tones)}
    topped = [stack for stack in stacks if stack[-1] % 12 == top]
    by_top: dict[int, list[tuple[float, Hand]]] = {}
    for ranked in sorted((_roughness(stack, intervals), stack) for stack in topped or stacks):
        by_top.setdefault(ranked[1][-1] % 12, []).append(ranked)
    return [ranked for best in by_top.values() for ranked in best[:_SPREADS_A_TOP]]


def _tone_choices(intervals: frozenset[int], bass: int, full: bool, top: int | None) -> Iterator[tuple[int, ...]]:
    """The intervals that the right hand may play. It leaves the root to the bass, and the fifth out last."""
    tones = set(intervals)
    fingers = 4 if full else 3
    if len(tones) > fingers and bass != top:
        tones.discard(bass)
    if len(tones) > fingers + 1 and top != 7 and 6 not in tones:
        tones.discard(7)
    if len(tones) >= fingers:
        yield tuple(tones)
    else:
        yield from ((*tones, doubled) for doubled in tones)


def _stacks(tones: Sequence[int]) -> Iterable[Hand]:
    """Each tone at the bottom in turn, and the others wherever one hand can reach them."""
    for low in set(tones):
        reach = range(low, low + _REACH + 1)
        for pitches in product(*(_octaves(tone, reach) for tone in tones)):
            if min(pitches) == low and len(set(pitches)) == len(tones):
                yield tuple(sorted(pitches))


def _roughness(hand: Hand, chord_intervals: frozenset[int]) -> float:
    """What a pianist avoids: holes, a semitone under the top note, minor ninths, a sharp ninth under the third."""
    gaps = [high - low for low, high in pairwise(hand)]
    intervals = [pitch % 12 for pitch in hand]
    return (
        sum(max(0, gap - 6) for gap in gaps)
        + 8 * (gaps[-1:] == [1])
        + 1.5 * gaps.count(1)
        + 4 * sum(low + high <= 3 for low, high in pairwise(gaps))
        + 8 * sum(high - low == 13 for low, high in combinations(hand, 2))
        + 2 * (hand[-1] - hand[0] > 12)
        + 3 * (intervals.count(4) > 1)
        + 3 * (intervals[0] in (1, 2) and len(chord_intervals) > 3)
        + 60 * (3 in intervals and 4 in intervals and intervals.index(3) < intervals.index(4))
    )
