"""What the network is shown of each beat. T is the number of beats.

Pitches count from the major scale that the tune keeps to there, so a tune is the same in every key, and after a
change of key. The scale need not be right: the network is also trained on scales that are a fifth out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..encoding import Ints
from ..operations import Floats
from .grid import PLACES, REST, SLOTS, BeatGrid
from .paths import best_path

# How much of a tune lies on each note above the tonic of its major scale, whether it is major or minor.
_SCALE = np.log([17, 0.5, 16, 1.2, 19, 7, 0.8, 16, 1, 14, 0.9, 6.5])
_ABOVE = (np.arange(12)[:, None] + np.arange(12)) % 12  # [tonic, interval]
_NEW_SCALE = 22.0  # the cost of leaving a scale, in nats
_PHRASE_BARS = 8
_EDGE_BEATS = np.array([4, 8, 16, 32])

PITCHED = 2 * SLOTS + 4
BAR_FEATURES = PLACES + _PHRASE_BARS
FEATURES = 12 * PITCHED + 3 * SLOTS + 2 * len(_EDGE_BEATS) + 1 + BAR_FEATURES


class MelodyFeatures(NamedTuple):
    scales: Ints  # [T] the tonic of the major scale
    pitched: NDArray[np.float16]  # [T, PITCHED, 12] counted from that tonic: first the whole beat, then each slot
    plain: Floats  # [T, *]
    barred: Floats  # [T, BAR_FEATURES]

    @classmethod
    def of(cls, grid: BeatGrid) -> "MelodyFeatures":
        """The grid must hold a note."""
        sounding = grid.pitches != REST
        scales = _scales(((grid.pitches[..., None] % 12 == np.arange(12)) & sounding[..., None]).mean(1))
        held = ((grid.pitches - scales[:, None])[..., None] % 12 == np.arange(12)) & sounding[..., None]
        sung = np.flatnonzero(sounding.any(1))
        first, last = sung[0], sung[-1]
        # Notes before a rest, or held through two beats, are where phrases come to rest.
        still = ~np.append(grid.struck[1:].any(1), False) & ~grid.struck[:, 1:].any(1)
        overall = [held.sum((0, 1)), held[still].sum((0, 1)), held[last, sounding[last]][-1]]
        shares = np.sqrt([each / max(1, each.sum()) for each in overall])
        pitched = np.concatenate(
            [held.mean(1, keepdims=True), held, held & grid.struck[..., None], shares[None].repeat(len(held), 0)], 1
        )

        beats = np.arange(len(held))[:, None]
        height = sounding * (grid.pitches - np.median(grid.pitches[sounding])) / 8
        turned = np.diff(scales, prepend=scales[0])[:, None] != 0
        plain = [sounding, grid.struck, height.clip(-2, 2), beats - first < _EDGE_BEATS, last - beats < _EDGE_BEATS]
        # A tune that sets out late in a bar is leading in to the next.
        opening = grid.bars[min(first + 1, last)] + (not grid.downbeats[first : first + 2].any())
        barred = [np.eye(PLACES)[grid.places], np.eye(_PHRASE_BARS)[(grid.bars - opening) % _PHRASE_BARS]]
        return cls(
            scales,
            pitched.astype(np.float16),
            np.concatenate([*plain, turned], 1, dtype=np.float32),
            np.concatenate(barred, 1, dtype=np.float32),
        )

    def shown(self, beats: slice = slice(None), shift: int = 0, bars: bool = True) -> Floats:
        """[beats, FEATURES], counted from a tonic `shift` semitones higher, with or without the bar lines."""
        pitched = self.pitched[beats][..., _ABOVE[shift % 12]]
        return np.concatenate([pitched.reshape(len(pitched), -1), self.plain[beats], self.barred[beats] * bars], 1)


def _scales(shares: Floats) -> Ints:
    """For [T, 12] shares of each beat. Ties go by the first note, so that transposing a tune changes nothing."""
    origin = shares[shares.any(1)][0].argmax()
    fits = shares[:, _ABOVE[origin]][:, _ABOVE] @ _SCALE
    return (best_path(fits, np.full(len(fits), _NEW_SCALE)) + origin) % 12
