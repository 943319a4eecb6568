"""Where the chords change under a melody. Each answer is [T]: whether a chord starts on that beat."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .kinds import INTO_KINDS
from .listening import HeardPiece
from .paths import best_path

Changes = NDArray[np.bool_]

# The price of a change, in beats of agreement, where the network expects one and where it does not.
_EXPECTED, _UNEXPECTED = 0.0, 0.2
_MERGING = 1.1  # the search keeps the same chord over some changes
_CONTRAST = 3.0
_SCATTER = 0.6
_STEADY = 3.0
_PHRASE_BEATS = 16
_QUICK_PACE = 1.6  # chords a bar


def likeliest_changes(heard: HeardPiece) -> Changes:
    """Those of the chords that agree with most of what people might write."""
    chances = 1 / (1 + np.exp(-heard.change))
    path = best_path(heard.classes @ INTO_KINDS, _UNEXPECTED + (_EXPECTED - _UNEXPECTED) * chances)
    return np.asarray(np.diff(path, prepend=-1) != 0)


def drawn_changes(heard: HeardPiece, energy: str, scatter: float, rng: Generator, pace: float | None = None) -> Changes:
    """As many as people would make, or fewer or more by the energy, on the beats that call for one most.

    A style's own `pace`, in chords a bar, takes the place of the energy.
    """
    grid, kinds = heard.grid, heard.classes @ INTO_KINDS
    contrast = abs(np.diff(kinds, axis=0, prepend=kinds[:1])).sum(1) / 2
    calls = (heard.change + _CONTRAST * contrast + _SCATTER * scatter * rng.normal(size=len(kinds)))[heard.echoes]
    expected, bars = _MERGING * float((1 / (1 + np.exp(-heard.change))).sum()), int(grid.bars[-1]) + 1
    if pace:
        count = pace * bars
        calls = calls + _STEADY * grid.downbeats
    elif energy == "low":
        count, calls = min(0.65 * expected, bars), np.where(grid.downbeats, calls, -np.inf)
    else:
        count = max(1.35 * expected, _QUICK_PACE * bars) if energy == "high" else expected
    changes = calls >= np.sort(calls)[::-1][min(round(count), len(calls)) - 1 if count > 1 else 0]
    # A chord that comes within a bar ends with it, none outlasts a phrase, and the last bar may have its own.
    changes[np.flatnonzero(grid.downbeats)[-1:]] = True
    last = 0
    for beat in range(len(changes)):
        if grid.downbeats[beat] and (not grid.downbeats[last] or beat - last >= _PHRASE_BEATS):
            changes[beat] = True
        last = beat if changes[beat] else last
    return np.asarray(changes)
