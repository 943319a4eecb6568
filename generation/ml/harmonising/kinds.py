"""Kinds of chord. A kind is a root and a triad, so C, C6, C7 and Cmaj7 are four classes of one kind."""

import numpy as np

from generation.music.qualities import FAMILIES

from ..encoding import BOUNDARY, FAMILY_COUNT
from ..operations import Floats

_FAMILY_TRIADS = [frozenset(tone for tone in tones if tone < 9) for tones in FAMILIES.values()]
_TRIADS = list(dict.fromkeys(_FAMILY_TRIADS))
KIND_COUNT = 12 * len(_TRIADS)
KIND_OF_CLASS = np.array([root * len(_TRIADS) + _TRIADS.index(each) for root in range(12) for each in _FAMILY_TRIADS])
# [BOUNDARY, KIND_COUNT]: probabilities of classes, times this, are those of kinds.
INTO_KINDS = np.eye(KIND_COUNT, dtype=np.float32)[KIND_OF_CLASS]
# [KIND_COUNT, 4] the classes of each kind, with repeats where it has fewer.
MEMBERS = np.array([np.resize(np.flatnonzero(column), 4) for column in INTO_KINDS.T])
# [BOUNDARY, 12] whether a class has a pitch class.
CLASS_TONES = np.array(
    [[(tone - root) % 12 in tones for tone in range(12)] for root in range(12) for tones in FAMILIES.values()]
)
_FLOOR = 1e-6


def split_by_kind(chances: Floats) -> tuple[Floats, Floats]:
    """For [..., BOUNDARY] probabilities, the log probability of each class's kind, and of the class within it."""
    kinds = np.log(chances @ INTO_KINDS + _FLOOR)[..., KIND_OF_CLASS]
    return kinds, np.log(chances + _FLOOR / 4) - kinds


def seen_from(scores: Floats, tonic: int) -> Floats:
    """[BOUNDARY] scores whose roots count from C, with their roots counted from a tonic."""
    return scores[(np.arange(BOUNDARY) + FAMILY_COUNT * tonic) % BOUNDARY]
