"""Played notes to a melody that can be written down: one note at a time, on the simplest grid that fits each beat."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from generation.music.progression import BEAT_TOLERANCE, MelodyNote, Progression, Span

Melody = tuple[MelodyNote, ...]

# The ways to divide a beat, and by how many beats of error each must beat the undivided one.
_DIVISIONS = np.array([1, 2, 4, 3, 6, 8])
_DIVISION_COSTS = np.array([0, 0.01, 0.04, 0.04, 0.1, 0.16])
_TRIPLET_COSTS = 0.03 * (_DIVISIONS % 3 == 0)
_COLLISION_COST = 0.15  # two notes on one grid line lose one of them
_LEGATO_GAP, _LEGATO_SHARE = 0.22, 0.21  # a shorter silence, in beats or as a share of the step, is no rest
BY_HAND = 2.5  # the `looseness` of someone who plays to a click


def tidy(starts: ArrayLike, ends: ArrayLike, pitches: ArrayLike, looseness: float = 1.0) -> Melody:
    """Times are beats. Of notes that fall together the highest stays.

    >>> [tuple(note) for note in tidy([0.03, 0.98, 1.52], [0.9, 1.4, 2.1], [60, 62, 64])]
    [(0.0, 1.0, 60), (1.0, 0.5, 62), (1.5, 0.5, 64)]
    """
    order = np.argsort(starts, kind="stable")
    start, end, pitch = np.asarray(starts, float)[order], np.asarray(ends, float)[order], np.asarray(pitches)[order]
    if not len(start):
        return ()
    beats, beat = np.unique(np.floor(start + 0.06), return_inverse=True)
    placed = np.round(start * _DIVISIONS[:, None]) / _DIVISIONS[:, None]
    collides = (np.diff(placed, prepend=-np.inf) == 0) & (np.diff(start, prepend=-np.inf) > 0.1)
    errors = np.abs(placed - start) + _COLLISION_COST * collides
    costs = (
        np.array([np.bincount(beat, row) for row in errors]) + (looseness * _DIVISION_COSTS + _TRIPLET_COSTS)[:, None]
    )
    chosen = costs.argmin(axis=0)
    written = placed[chosen[beat], np.arange(len(start))]

    order = np.lexsort((-pitch, written))
    kept = order[np.diff(written[order], prepend=-np.inf) > 0]
    start, end, pitch, written, beat = start[kept], end[kept], pitch[kept], written[kept], beat[kept]
    # A note ends on the grid of the beat in which it ends, so that no bar mixes triplets with sixteenths.
    divisions = dict(zip(beats.tolist(), _DIVISIONS[chosen].tolist(), strict=True))
    plain = 4 if looseness <= 1 else 2
    grid = np.array([n if (n := divisions.get(at, 1)) > 2 else plain for at in np.floor(end).tolist()])
    shortest = 1 / np.maximum(_DIVISIONS[chosen][beat], plain * (_DIVISIONS[chosen][beat] != 3))
    stop = np.maximum(np.round(end * grid) / grid, written + shortest)
    following, step = np.r_[written[1:], np.inf], np.diff(start, append=start[-1])
    legato = np.r_[start[1:], np.inf] - end < np.clip(_LEGATO_SHARE * step, _LEGATO_GAP, 0.9)
    if _is_detached(end - start, step):
        legato |= (step > 0) & (step < np.where(end - start > 0.45 * step, 2.1, 1.1))
    stop = np.where(legato, following, np.minimum(stop, following))
    return tuple(map(MelodyNote, (written + 0.0).tolist(), (stop - written).tolist(), pitch.tolist()))


def _is_detached(lengths: NDArray[np.float64], steps: NDArray[np.float64]) -> bool:
    """Taps and a light touch leave silences that nobody would write. Lengths that were entered exactly mean them."""
    close = (steps > 0) & (steps < 1.1)
    exact = np.mean(np.abs(4 * lengths - np.round(4 * lengths)) < 0.04) > 0.6
    return bool(close.any() and not exact and np.median(lengths[close] / steps[close]) < 0.75)


def with_melody(progression: Progression, melody: Melody) -> Progression:
    """With bars of no chord added for notes past its end. What lies before its start is cut."""
    inside = tuple(
        note if note.start >= 0 else MelodyNote(0.0, note.end, note.pitch)
        for note in melody
        if note.end > BEAT_TOLERANCE
    )
    over = inside[-1].end - progression.beats if inside else 0
    if over > BEAT_TOLERANCE:
        longer = replace(progression, spans=(*progression.spans, Span(None, over)))
        rest = Span(None, longer.bar_lines[-1] - progression.beats)
        progression = replace(progression, spans=(*progression.spans, rest))
    return replace(progression, melody=inside)
