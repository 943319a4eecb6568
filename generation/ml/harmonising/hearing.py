"""What the melody networks make of a whole tune. T is the number of beats."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save
from threadpoolctl import threadpool_limits

from ..encoding import BOUNDARY, FAMILY_COUNT, Ints
from ..operations import Floats, log_softmax, pick
from ..weights import read_tensors, write_file
from .features import MelodyFeatures
from .grid import BeatGrid
from .network import KEYS, WINDOW, MelodyLogits, forward

SHIPPED_WEIGHTS = Path(__file__).parents[2] / "weights" / "harmoniser.safetensors"
_FORMAT = "chordsite-harmoniser/1"
_HOP = 2 * WINDOW // 3
_WINDOWS_AT_ONCE = 8

Networks = Sequence[Mapping[str, Floats]]


def save_networks(networks: Networks, path: Path, trained_on: str) -> None:
    stacked = {name: np.stack([each[name] for each in networks]).astype(np.float16) for name in networks[0]}
    write_file(path, save(stacked, {"format": _FORMAT, "trained_on": trained_on}))


@cache
def load_networks(path: Path = SHIPPED_WEIGHTS) -> Networks:
    """Several, trained apart, whose answers are averaged."""
    threadpool_limits(1, "blas")  # More threads only spin on matrices this small.
    stacked = {name: tensor.astype(np.float32) for name, tensor in read_tensors(path, _FORMAT)[0].items()}
    return [dict(zip(stacked, each, strict=True)) for each in zip(*stacked.values(), strict=True)]


class Hearing(NamedTuple):
    """Roots and tonics count from C."""

    classes: Floats  # [T, BOUNDARY] probabilities
    keys: Floats  # [T, KEYS] log probabilities
    places: Floats  # [T, PLACES] log probabilities, which mean something only if the bar lines were hidden
    change: Floats  # [T] log odds
    scales: Ints  # [T] the tonic of the major scale that the notes keep to


def hear(grid: BeatGrid, networks: Networks | None = None, bars: bool = True) -> Hearing:
    features = MelodyFeatures.of(grid)
    logits = _over_windows(networks or load_networks(), features.shown(bars=bars))
    tonics = features.scales[:, None]
    return Hearing(
        np.exp(log_softmax(pick(logits.classes, (np.arange(BOUNDARY) - FAMILY_COUNT * tonics) % BOUNDARY))),
        log_softmax(pick(logits.keys, (np.arange(KEYS) - 2 * tonics) % KEYS)),
        log_softmax(logits.places),
        logits.change,
        features.scales,
    )


def _over_windows(networks: Networks, shown: Floats) -> MelodyLogits:
    """The mean over networks and overlapping windows, in which a window's middle counts most."""
    padded = np.pad(shown, ((0, max(0, WINDOW - len(shown))), (0, 0)))
    starts = np.linspace(0, len(padded) - WINDOW, 1 + -(-(len(padded) - WINDOW) // _HOP)).astype(np.int64)
    beats = starts[:, None] + np.arange(WINDOW)
    taper = np.minimum(np.arange(1, WINDOW + 1), np.arange(WINDOW, 0, -1)).astype(np.float32)
    shares = taper / np.bincount(beats.ravel(), np.tile(taper, len(beats))).astype(np.float32)[beats] / len(networks)
    totals: list[Floats] = []
    for first in range(0, len(beats), _WINDOWS_AT_ONCE):
        some = slice(first, first + _WINDOWS_AT_ONCE)
        for weights in networks:
            logits = forward(weights, padded[beats[some]])
            totals = totals or [np.zeros((len(padded), *part.shape[2:]), np.float32) for part in logits]
            for total, part in zip(totals, logits, strict=True):
                for start, share, window in zip(starts[some], shares[some], part, strict=True):
                    total[start : start + WINDOW] += (share * window.T).T
    return MelodyLogits._make(total[: len(shown)] for total in totals)
