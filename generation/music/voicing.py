"""Piano voicings: the bass in the left hand, and a voice-led right hand around middle C. Pitches are MIDI numbers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from .chords import Chord

LEFT_HAND = range(36, 50)
RIGHT_HAND = range(52, 80)
_CENTRE = 64
_REACH = 14
_MOST_FINGERS = 5
_SHAPES_KEPT = 12
# The lowest pitch on which each close interval is still clear.
_CLEAR_FROM = {1: 57, 2: 55}

Hand = tuple[int, ...]


class Voicing(NamedTuple):
    bass: int
    upper: Hand

    @property
    def pitches(self) -> tuple[int, ...]:
        return (self.bass, *self.upper)


class _Shape(NamedTuple):
    cost: float
    hand: Hand


def voice_chord(chord: Chord, previous: Voicing | None = None, *, full: bool = False) -> Voicing:
    """The voicing of one chord that lies best under the hands after `previous`."""
    shapes = _shapes(chord, full, None)
    if previous is None:
        return Voicing(bass_pitch(chord.bass_pitch_class), shapes[0].hand)
    best = min(shapes, key=lambda shape: shape.cost + _movement(previous.upper, shape.hand))
    return Voicing(bass_pitch(chord.bass_pitch_class, previous.bass), best.hand)


def voice_progression(
    chords: Sequence[Chord | None], *, full: bool = False, tops: Mapping[int, int] | None = None
) -> list[Voicing | None]:
    """A voicing for each chord (None for a rest), with the least movement over the whole progression.

    `full` asks for four or five notes in the right hand. `tops` fixes the highest note of some chords: it maps a
    position to one of that chord's intervals.
    """
    sounding = [(index, chord) for index, chord in enumerate(chords) if chord]
    hands = _smoothest([_shapes(chord, full, (tops or {}).get(index)) for index, chord in sounding])
    voicings: list[Voicing | None] = [None] * len(chords)
    bass = None
    for (index, chord), hand in zip(sounding, hands, strict=True):
        bass = bass_pitch(chord.bass_pitch_class, bass)
        voicings[index] = Voicing(bass, hand)
    return voicings


def bass_pitch(pitch_class: int, previous: int | None = None, compass: range = LEFT_HAND) -> int:
    """The pitch in `compass` nearest to the previous bass, or to the middle."""
    aim = compass[len(compass) // 2] if previous is None else previous
    return min(_octaves(pitch_class, compass), key=lambda pitch: abs(pitch - aim))


def _octaves(pitch_class: int, compass: range) -> range:
    return compass[(pitch_class - compass.start) % 12 :: 12]


def _smoothest(choices: Sequence[tuple[_Shape, ...]]) -> list[Hand]:
    """Viterbi's cheapest path through each chord's shapes."""
    if not choices:
        return []
    costs = [shape.cost for shape in choices[0]]
    links = []
    for before, after in pairwise(choices):
        steps = [
            min(
                (cost + _movement(earlier.hand, shape.hand), at)
                for at, (cost, earlier) in enumerate(zip(costs, before, strict=True))
            )
            for shape in after
        ]
        costs = [cost + shape.cost for (cost, _), shape in zip(steps, after, strict=True)]
        links.append([at for _, at in steps])
    path = [costs.index(min(costs))]
    for link in reversed(links):
        path.append(link[path[-1]])
    return [shapes[at].hand for shapes, at in zip(choices, reversed(path), strict=True)]


@lru_cache(maxsize=65536)
def _movement(before: Hand, after: Hand) -> float:
    """Semitones that the fingers travel. The top voice is heard as a melody, so its leaps cost extra."""
    travel = sum(map(_distances(after).__getitem__, before)) + sum(map(_distances(before).__getitem__, after))
    return travel / 2 + max(0, abs(before[-1] - after[-1]) - 2)


@lru_cache(maxsize=16384)
def _distances(hand: Hand) -> bytes:
    """From each pitch to the hand's nearest note."""
    return np.abs(np.arange(128)[:, None] - hand).min(1).astype(np.uint8).tobytes()


@lru_cache(maxsize=4096)
def _shapes(chord: Chord, full: bool, top: int | None) -> tuple[_Shape, ...]:
    """The best-sounding right hands for a chord, best first."""
    root = chord.root.pitch_class
    hands = {hand for tones in _tone_choices(chord, full, top) for hand in _placements(root, tones)}
    topped = [hand for hand in hands if (hand[-1] - root) % 12 == top]
    return tuple(sorted(_Shape(_roughness(hand, chord), hand) for hand in topped or hands)[:_SHAPES_KEPT])


def _tone_choices(chord: Chord, full: bool, top: int | None) -> Iterator[tuple[int, ...]]:
    """The intervals that the right hand may play. It leaves the root to the bass, and the fifth out last."""
    tones = set(chord.intervals)
    fingers = 4 if full else 3
    if len(tones) > fingers and chord.bass != top:
        tones.discard(chord.bass)
    if len(tones) > _MOST_FINGERS and top != 7 and 6 not in tones:
        tones.discard(7)
    if len(tones) >= fingers:
        yield tuple(tones)
    else:
        yield from ((*tones, doubled) for doubled in tones)


def _placements(root: int, tones: Sequence[int]) -> Iterable[Hand]:
    if len(tones) > _MOST_FINGERS + 1:
        # A cluster has too many spreads to try, and no hand could reach them.
        return [tuple(sorted(_octaves(root + tone, RIGHT_HAND[low:])[0] for tone in tones)) for low in range(16)]
    spreads = (
        tuple(sorted(set(pitches))) for pitches in product(*(_octaves(root + tone, RIGHT_HAND) for tone in tones))
    )
    return [hand for hand in spreads if len(hand) == len(tones) and hand[-1] - hand[0] <= _REACH]


def _roughness(hand: Hand, chord: Chord) -> float:
    """What a pianist avoids: the ends of the register, mud, holes, a semitone under the top note, minor ninths."""
    gaps = [high - low for low, high in pairwise(hand)]
    intervals = [(pitch - chord.root.pitch_class) % 12 for pitch in hand]
    return (
        0.1 * (sum(hand) / len(hand) - _CENTRE) ** 2
        + 30 * sum(low < _CLEAR_FROM.get(gap, 0) for low, gap in zip(hand, gaps, strict=False))
        + sum(max(0, gap - 6) for gap in gaps)
        + 8 * (gaps[-1:] == [1])
        + 1.5 * gaps.count(1)
        + 4 * sum(low + high <= 3 for low, high in pairwise(gaps))
        + 8 * sum(high - low == 13 for low, high in combinations(hand, 2))
        + 2 * (hand[-1] - hand[0] > 12)
        + 3 * (intervals.count(4) > 1)
        + 3 * (intervals[0] in (1, 2) and len(chord.intervals) > 3)
    )
