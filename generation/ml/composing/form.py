"""The shape of a take in bars: four-bar phrases and, for the blues, the twelve-bar form. Bars count from its start."""

from functools import cache

import numpy as np

from generation.music.qualities import FAMILIES

from ..encoding import BOUNDARY, FAMILY_COUNT
from ..operations import Floats

PHRASE_BARS = 4
ROOTS = np.arange(BOUNDARY) // FAMILY_COUNT
FAMILY_NAMES = np.array([*FAMILIES] * 12)
# The roots that may open each bar of a blues, in semitones above the tonic, and the bars that must change chord.
_BLUES_ROOTS = ((0,), (0, 5), (0,), (0, 7), (5,), (5, 6), (0,), (0, 4, 9), (2, 7, 8), (5, 7), (0,), (0, 2, 7))
_BLUES_CHANGES = (0, 4, 6, 8, 10)
_OUT_OF_FORM = -30.0
_BLUE_SEVENTH = 6.0


def is_blues(genre: str, measures: int) -> bool:
    return genre == "blues" and measures % len(_BLUES_ROOTS) == 0


def changes_chord(bar: int, blues: bool) -> bool:
    return bar % len(_BLUES_ROOTS) in _BLUES_CHANGES if blues else bar % PHRASE_BARS == 0


@cache
def blues_biases(minor: bool) -> Floats:
    """[12 bars, ideas] biases for a chord that opens the bar."""
    biases = np.array([np.where(np.isin(ROOTS, roots), 0, _OUT_OF_FORM) for roots in _BLUES_ROOTS], np.float32)
    if not minor:
        biases += _BLUE_SEVENTH * (np.isin(ROOTS, (0, 5, 7)) & (FAMILY_NAMES == "7"))
    return biases
