"""Rehearsing: a style writes takes, and learns which changes it plays more or less than its musician does.

Guessing well is not enough to write well. Each chord that is drawn becomes the context of the next, so a take drifts
back towards the base model's own music.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import merge_repeats
from generation.music.progression import Progression

from ..adapters import Adapter
from ..composing.takes import write_takes
from ..encoding import BOUNDARY, CHORD_CLASS, FAMILY_COUNT, encode_chord
from ..operations import Floats
from ..transformer import ChordTransformer

_TAKES, _BARS = 32, 16
# A share of changes below this may be chance.
_NOISE = 0.003
# Only part of the way, since changes that lead to one another are each corrected.
_STEP = 0.7
_NEVER_MADE = -0.7


def rehearse(model: ChordTransformer, adapter: Adapter, pieces: Sequence[Progression], seed: int) -> Floats:
    """[FAMILY_COUNT, BOUNDARY] what to add, in takes, to the log probability of each change from each family."""
    brief = Brief.filled(None, adapter.habits, measures=_BARS, takes=_TAKES, seed=seed % 2**32)
    own, written = _shares(pieces), _shares(take.progression for take in write_takes(brief, None, adapter, model))
    return (_STEP * np.log((own + _NOISE) / (written + _NOISE)) + _NEVER_MADE * (own == 0)).astype(np.float32)


def _shares(music: Iterable[Progression]) -> np.ndarray:
    """Each piece counts alike, however long it is."""
    shares = np.zeros((FAMILY_COUNT, BOUNDARY))
    for chords in (merge_repeats(piece.chords) for piece in music):
        for before, chord in pairwise(chords):
            family, move = (encode_chord(each, before.root.pitch_class)[CHORD_CLASS] for each in (before, chord))
            shares[family, move] += 1 / (len(chords) - 1)
    return shares / max(shares.sum(), 1)
