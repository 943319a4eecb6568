"""Chord shapes for a guitar in standard tuning: those of the chord books, or else one that a hand can hold."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from generation.music.chords import Chord
from generation.music.playing.guitar_forms import MOVABLE, OPEN
from generation.music.playing.judging import BASS_CEILING, essentials
from generation.music.symbols import parse_symbol

TUNING = (40, 45, 50, 55, 59, 64)
HIGHEST_FRET = 14
_REACH = 4  # frets under one hand
_FINGERS = 4
_OPEN_POSITION = 4  # Open strings are used only in shapes that stay at or under this fret.
_SHAPES_KEPT = 6

Frets = tuple[int | None, ...]


class Shape(NamedTuple):
    frets: Frets  # from the low E string; 0 is open and None is not played
    barre: int | None  # the fret across which the first finger lies

    @property
    def pitches(self) -> list[int]:
        return [string + fret for string, fret in zip(TUNING, self.frets, strict=True) if fret is not None]

    @property
    def position(self) -> int:
        return min(filter(None, self.frets), default=0)


def guitar_shape(chord: Chord, previous: Shape | None = None) -> Shape | None:
    """A usual shape with the chord's bass and its essential tones, near the previous one. None if there is none."""
    shapes = _shapes(chord)
    if not shapes or previous is None:
        return shapes[0][1] if shapes else None
    return min(shapes, key=lambda ranked: ranked[0] + 0.3 * abs(ranked[1].position - previous.position))[1]


@lru_cache(maxsize=4096)
def _shapes(chord: Chord) -> list[tuple[float, Shape]]:
    """Each with its cost, cheapest first."""
    return sorted(_from_the_book(chord), key=lambda ranked: ranked[0]) or _worked_out(chord)


@cache
def _book() -> list[tuple[Chord, Frets]]:
    forms = ((parse_symbol(symbol), text) for symbol, text in (*OPEN.items(), *MOVABLE.items()))
    return [(chord, tuple(None if fret == "x" else int(fret) for fret in text)) for chord, text in forms if chord]


def _from_the_book(chord: Chord) -> Iterator[tuple[float, Shape]]:
    for named, frets in _book():
        if (named.intervals, named.bass) != (chord.intervals, chord.bass):
            continue
        lowest = min(fret for fret in frets if fret is not None)
        shift = chord.root.pitch_class - named.root.pitch_class
        shift = (lowest + shift - 1) % 12 + 1 - lowest if lowest else shift
        moved = tuple(None if fret is None else fret + shift for fret in frets)
        if (lowest or not shift) and max(fret or 0 for fret in moved) <= HIGHEST_FRET and (shape := _held(moved)):
            yield (1 + 0.4 * shape.position if lowest else 0), shape


def _worked_out(chord: Chord) -> list[tuple[float, Shape]]:
    needed = {(chord.root.pitch_class + interval) % 12 for interval in essentials(chord)}
    shapes = []
    for frets in set(_grips(chord)):
        sounding = {(string + fret) % 12 for string, fret in zip(TUNING, frets, strict=True) if fret is not None}
        if needed <= sounding and (shape := _held(frets)) and min(shape.pitches) == shape.pitches[0]:
            shapes.append((_effort(shape, chord), shape))
    return sorted(shapes, key=lambda ranked: (ranked[0], ranked[1].pitches))[:_SHAPES_KEPT]


def _grips(chord: Chord) -> Iterator[Frets]:
    """Every way to sound only the chord's notes within one hand's reach, with its bass on one of the low strings."""
    tones = chord.pitch_classes
    for string in range(3):
        first = (chord.bass_pitch_class - TUNING[string]) % 12
        for bass in range(first, HIGHEST_FRET + 1, 12):
            for low in range(max(1, bass - _REACH + 1), max(1, bass) + 1):
                reach = range(low, min(low + _REACH, HIGHEST_FRET + 1))
                frets = [0, *reach] if reach[-1] <= _OPEN_POSITION else reach
                choices = [
                    [None, *(fret for fret in frets if (pitch + fret) % 12 in tones)] for pitch in TUNING[string + 1 :]
                ]
                for upper in product(*choices):
                    if len(upper) - upper.count(None) >= 2:
                        yield (*[None] * string, bass, *upper)


def _held(frets: Frets) -> Shape | None:
    """The shape, if four fingers can hold it."""
    stopped = [fret for fret in frets if fret]
    if len(stopped) <= _FINGERS:
        return Shape(frets, None)
    barre = min(stopped)
    under = frets[frets.index(barre) :]
    fits = all(under) and sum(fret > barre for fret in stopped) < _FINGERS
    return Shape(frets, barre) if fits else None


def _effort(shape: Shape, chord: Chord) -> float:
    """Low, compact and full shapes are easiest and sound best. Strings to be damped in the middle are awkward."""
    frets, pitches = shape.frets, shape.pitches
    strings = [string for string, fret in enumerate(frets) if fret is not None]
    stopped = [fret for fret in frets if fret] or [0]
    span = max(stopped) - min(stopped)
    # The finger on a low E bass damps the A string by itself.
    damped = sum(
        0.4 if string == 1 and frets[0] else 3 for string in range(strings[0], strings[-1]) if frets[string] is None
    )
    jumps = sum(abs(one - other) > 2 for one, other in pairwise(stopped))
    return (
        0.25 * max(stopped)
        + (0, 0.1, 0.4, 2.5)[span]
        + damped
        + jumps
        + 0.8 * (len(TUNING) - len(strings)) * (1 if len(chord.intervals) < 4 else 0.5)
        + 2 * (len(strings) < 4)
        + 0.5 * (shape.barre is not None)
        + 0.3 * (len(stopped) == _FINGERS)
        + 1.5 * (0 in frets and (max(stopped) == _OPEN_POSITION or frets[strings[0]] == 1))
        + 0.5 * frets.count(0) * (len(chord.intervals) > 4)
        + 3 * (0 in frets and span > 1 and stopped[0] > stopped[min(1, len(stopped) - 1)] + 1)
        + 0.7 * len(chord.pitch_classes - {pitch % 12 for pitch in pitches})
        + 1.5 * sum(high - low < (3 if low < BASS_CEILING + 2 else 2) for low, high in pairwise(pitches))
    )
