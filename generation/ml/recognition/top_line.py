"""Which notes of a part such as a piano's are its tune: a small network looks at each note among its neighbours."""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from generation.ml.recognition.features import Floats
from generation.ml.recognition.network import SHIPPED_WEIGHTS, load_weights
from generation.music.midi.lines import attacks, one_line
from generation.music.midi.performance import Notes

TOP_LINE_WEIGHTS = SHIPPED_WEIGHTS.with_name("recogniser-top-line.safetensors")

_REACH = 6  # attacks on either side
_CANDIDATES = 3  # the highest notes of an attack, of which one may be the tune
_UNDER_ANOTHER = 3  # the feature that is 0 for the highest note of an attack
_LEAST_NOTES, _LEAST_SHARE = 6, 0.12  # of the attacks, for a part to have a tune at all


def note_features(notes: Notes) -> tuple[Notes, Floats]:
    """The notes that might be the tune, and a row for each. No feature depends on the key or on the loudness."""
    attack = attacks(notes)
    order = np.lexsort((-notes["pitch"], attack))
    notes, attack = notes[order], attack[order]
    firsts, sizes = np.flatnonzero(np.diff(attack, prepend=-1)), np.bincount(attack)
    rank = np.arange(len(notes)) - firsts[attack]
    tops, lowest = notes[firsts], notes["pitch"][firsts + sizes - 1]
    below = np.where(rank + 1 < sizes[attack], np.roll(notes["pitch"], -1), 0)
    below_ends = np.roll(notes["end"], -1)

    chosen = rank < _CANDIDATES
    own, at = notes[chosen], attack[chosen]
    near = at[:, None] + np.arange(-_REACH, _REACH + 1)
    there = (near >= 0) & (near < len(tops))
    near = near.clip(0, len(tops) - 1)
    others, length = tops[near], own["end"] - own["start"]
    interval = others["pitch"] - own["pitch"][:, None]
    loudness = max(float(np.median(notes["velocity"])), 1)
    neighbours = [
        np.tanh(interval / 10),
        np.exp(-np.abs(interval) / 2.5),
        np.exp(-np.abs(others["start"] - own["start"][:, None])),
        np.tanh(3 * (others["end"] - own["start"][:, None])),
        np.exp(-2 * np.abs(others["end"] - others["start"] - length[:, None])),
        np.tanh(4 * (others["velocity"] - own["velocity"][:, None]) / loudness),
        np.minimum(sizes[near], 4) / 4,
        np.tanh((own["pitch"][:, None] - lowest[near]) / 18),
    ]
    itself = [
        *((own["pitch"] - height) / 12 for height in (66, *np.percentile(tops["pitch"], (50, 80)))),
        np.minimum(rank[chosen], 1),
        np.log(length.clip(0.05, 4)),
        own["velocity"] / loudness - 1,
        np.tanh((own["pitch"] - below[chosen]) / 10),
        own["pitch"] - below[chosen] == 12,
        (below[chosen] > 0) * np.exp(-10 * np.abs(below_ends[chosen] - own["end"])),
    ]
    return own, np.column_stack([*itself, *(values * there for values in neighbours)]).astype(np.float32)


def tune_odds(xp: ModuleType, weights: Mapping[str, Any], features: Any) -> Any:
    """`xp` is numpy or torch."""
    state = features
    for layer in ("first", "second"):
        state = xp.clip(state @ weights[layer] + weights[f"{layer}_bias"], 0, None)
    return (state @ weights["last"] + weights["last_bias"])[:, 0]


def top_line(notes: Notes, weights: Path = TOP_LINE_WEIGHTS) -> Notes:
    """Empty for a part that only accompanies."""
    candidates, features = note_features(notes)
    odds = tune_odds(np, load_weights(weights), features)
    attack = np.cumsum(features[:, _UNDER_ANOTHER] == 0) - 1
    best = np.maximum.reduceat(odds, np.flatnonzero(np.diff(attack, prepend=-1)))
    line = one_line(np.sort(candidates[(odds > 0) & (odds == best[attack])], order="start"))
    return line if len(line) >= max(_LEAST_NOTES, _LEAST_SHARE * len(best)) else line[:0]
