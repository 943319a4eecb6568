"""Bars that play an earlier bar again. Where a tune repeats, so do the chords that people put under it."""

import numpy as np

from ..encoding import Ints
from ..operations import Floats
from .grid import REST, BeatGrid

_BEATS_COMPARED = 6
_ALIKE = 0.7


def bar_likeness(grid: BeatGrid, contents: Ints) -> Floats:
    """[bars, bars] from 0 to 1, by [T, *] contents of the beats: of two bars, and of their neighbours too."""
    count = grid.bars[-1] + 1
    firsts = np.searchsorted(grid.bars, np.arange(count))
    within = np.arange(len(grid.bars)) - firsts[grid.bars]
    compared = within < _BEATS_COMPARED
    table = np.full((count, min(_BEATS_COMPARED, within.max() + 1), contents.shape[1]), REST, np.int16)
    table[grid.bars[compared], within[compared]] = contents[compared]
    table = table.reshape(count, -1)
    either = (table[:, None] != REST) | (table != REST)
    sizes = np.bincount(grid.bars)
    alike = ((table[:, None] == table) & either).sum(-1) / either.sum(-1).clip(min=1) * (sizes[:, None] == sizes)
    padded = np.pad(alike, 1)
    neighbours = np.maximum(padded[:-2, :-2], padded[2:, 2:]) * 0.7 + np.minimum(padded[:-2, :-2], padded[2:, 2:]) * 0.3
    likeness = np.sqrt(alike * neighbours).astype(np.float32)
    # A figure that is played again at once is more often a sequence over new chords than a repeat.
    likeness[abs(np.arange(count)[:, None] - np.arange(count)) < 4] = 0
    np.fill_diagonal(likeness, 1)
    return likeness


def tune_contents(grid: BeatGrid, tonics: Ints) -> Ints:
    """Counted from each beat's tonic, so that a last chorus in a new key is a repeat too."""
    return np.where(grid.pitches == REST, REST, (grid.pitches - tonics[:, None]) % 12)


def echoed_beats(grid: BeatGrid, likeness: Floats) -> Ints:
    """[T] for each beat the first beat that it repeats, or itself."""
    sources = np.arange(len(likeness))
    for bar in range(1, len(likeness)):
        # Going on with the passage that is being repeated comes before a slightly closer match elsewhere.
        scores = likeness[bar, :bar] + 0.15 * (np.arange(bar) == sources[bar - 1] + 1)
        if likeness[bar, best := int(scores.argmax())] >= _ALIKE:
            sources[bar] = sources[best]
    firsts = np.searchsorted(grid.bars, np.arange(len(likeness)))
    return np.arange(len(grid.bars)) + (firsts[sources] - firsts)[grid.bars]


def pooled(grid: BeatGrid, likeness: Floats, values: Floats) -> Floats:
    """[T, *] values, each averaged with those at the same place in bars like its own."""
    weights = ((likeness - 0.45).clip(min=0) / 0.55) ** 2
    within = np.arange(len(grid.bars)) - np.searchsorted(grid.bars, grid.bars)
    result = np.empty_like(values)
    for place in range(within.max() + 1):
        beats = np.flatnonzero(within == place)
        shares = weights[np.ix_(grid.bars[beats], grid.bars[beats])]
        result[beats] = shares / shares.sum(1, keepdims=True) @ values[beats]
    return result
