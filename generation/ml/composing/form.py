"""The shape of a take in bars: phrases, loops, cadences and the twelve-bar blues. Bars count from its start."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from generation.music.draft_bars import Block
from generation.music.qualities import FAMILIES

from ..encoding import BOUNDARY, FAMILY_COUNT, Ints
from ..operations import Floats

PHRASE_BARS = 4
ROOTS = np.arange(BOUNDARY) // FAMILY_COUNT
FAMILY_NAMES = np.array([*FAMILIES] * 12)
# The roots that may open each bar of a blues, in semitones above the tonic, and the bars that must change chord.
_BLUES_ROOTS = ((0,), (0, 5), (0,), (0, 7), (5,), (5, 6), (0,), (0, 4, 9), (2, 7, 8), (5, 7), (0,), (0, 2, 7))
_BLUES_CHANGES = (0, 4, 6, 8, 10)
_OUT_OF_FORM = -30.0
_BLUES_QUALITY = 6.0
# How often a loop of so many bars may go round before something else must happen.
_ROUNDS_OF_A_LOOP = ((1, 3), (2, 3), (4, 3), (8, 2))


def is_blues(genre: str, block: Block) -> bool:
    return "blues" in (genre, block.name.lower()) and len(block.bars) % len(_BLUES_ROOTS) == 0


def changes_chord(bar: int, blues: bool) -> bool:
    return bar % len(_BLUES_ROOTS) in _BLUES_CHANGES if blues else bar % PHRASE_BARS == 0


@cache
def blues_biases(minor: bool) -> Floats:
    """[12 bars, classes] biases for a chord that opens the bar."""
    biases = np.array([np.where(np.isin(ROOTS, roots), 0, _OUT_OF_FORM) for roots in _BLUES_ROOTS], np.float32)
    home = np.isin(ROOTS, (0, 5)) & np.isin(FAMILY_NAMES, ("min", "min7") if minor else ("7",))
    return np.asarray(biases + _BLUES_QUALITY * (home | ((ROOTS == 7) & (FAMILY_NAMES == "7"))), np.float32)


def stale_roots(heard: Ints, bar: int) -> NDArray[np.bool_]:
    """[N, 12] the roots that would start one round too many of a loop, from the [N, eighths] heard up to a bar line."""
    stale = np.zeros((len(heard), 12), bool)
    for bars, rounds in _ROUNDS_OF_A_LOOP:
        recent, period = heard[:, -bars * bar * rounds :], bars * bar
        if recent.shape[1] == period * rounds:
            looping = (recent[:, period:] == recent[:, :-period]).all(1) & (recent[:, 0] >= 0)
            stale[looping, recent[looping, 0]] = True
    return stale


@cache
def cadence_biases(goal: int, last_chord: bool, modal: bool = False) -> Floats:
    """[classes] biases toward a cadence on a root, for the chord that opens the bar before it or for a later one."""
    above = (ROOTS - goal) % 12
    if modal:
        # A mode has no leading tone, and comes home from bVII or IV.
        return np.asarray(1.5 * np.isin(above, (5, 10)), np.float32)
    major = np.isin(FAMILY_NAMES, ("maj", "7", "7sus4"))
    leads = np.where(
        above == 7, 2 + major, 1.5 * np.isin(above, (5, 10)) + 1.5 * ((above == 1) & (FAMILY_NAMES == "7"))
    )
    return np.asarray(leads if last_chord else leads / 2 + (above == 2), np.float32)
