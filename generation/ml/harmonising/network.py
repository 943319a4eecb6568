"""A small two-way network over a melody's beats: dilated convolutions, with attention across the window.

The one `forward` serves torch, to train, and NumPy, to harmonise. Shapes: B windows of T beats.
"""

from collections.abc import Callable, Mapping
from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from .. import operations
from ..encoding import BOUNDARY, FAMILY_COUNT
from ..operations import Array, Floats
from .features import FEATURES
from .grid import PLACES
from .kinds import CLASS_TONES, INTO_KINDS

WIDTH = 128
WINDOW = 96
_HEADS = 4
# A number is a convolution that looks so many beats each way, and None is attention.
_BLOCKS = (1, 2, 1, 4, None, 2, 8, None, 1)
_EARS, _NEAR = 2, 3  # so many blends of the notes within so many beats
_NEAREST = (0.5 ** abs(np.arange(-_NEAR, _NEAR + 1))).repeat(2)[:, None].astype(np.float32)
_ABOVE_ROOT = (np.arange(12)[:, None] - np.arange(12)) % 12  # [pitch class, root]
KEYS = 24  # each tonic's major key, then its minor

# A class's logit is the sum of its own, its kind's, its root's, its family's and its tones', so rare chords learn
# from common ones.
_PARTS = np.concatenate(
    [
        np.eye(BOUNDARY),
        INTO_KINDS,
        np.eye(12).repeat(FAMILY_COUNT, 0),
        np.tile(np.eye(FAMILY_COUNT), (12, 1)),
        CLASS_TONES / 2,
    ],
    1,
).T.astype(np.float32)


class MelodyLogits(NamedTuple):
    """Roots and tonics count as the features do."""

    classes: Array  # [B, T, BOUNDARY]
    keys: Array  # [B, T, KEYS]
    places: Array  # [B, T, PLACES] where in its bar the beat seems to be
    change: Array  # [B, T] a new chord starts here


def weight_shapes() -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"input": (FEATURES, WIDTH)}
    for n, reach in enumerate(_BLOCKS):
        shapes |= {f"{n}.in": (3 * WIDTH, WIDTH) if reach else (WIDTH, 3 * WIDTH), f"{n}.out": (WIDTH, WIDTH)}
    shapes |= {"gates": (WIDTH, _EARS * 2 * (2 * _NEAR + 1)), "fits": (_EARS * 12, FAMILY_COUNT)}
    others = KEYS + PLACES + 1
    return shapes | {"classes": (WIDTH, len(_PARTS)), "others": (WIDTH, others), "bias": (BOUNDARY + others,)}


@cache
def _nearness(beats: int) -> Floats:
    """[1, heads, T, T]: each head fades with distance at its own rate."""
    apart = abs(np.arange(beats)[:, None] - np.arange(beats))
    return (-np.geomspace(0.15, 0.005, _HEADS)[:, None, None] * apart)[None].astype(np.float32)


def forward(
    weights: Mapping[str, Array],
    features: Array,
    ops: ModuleType = operations,
    dropout: Callable[[Array], Array] = lambda values: values,
) -> MelodyLogits:
    """`features` is [B, T, FEATURES], with T above the longest reach."""
    windows, beats, _ = features.shape
    x = dropout(features @ weights["input"])
    for n, reach in enumerate(_BLOCKS):
        normal = ops.normalise(x)
        if reach:
            margin = 0 * normal[:, :reach]
            wide = ops.concatenate([margin, normal, margin], 1)
            inner = ops.relu(ops.concatenate([wide[:, :beats], normal, wide[:, -beats:]], 2) @ weights[f"{n}.in"])
        else:
            split = (normal @ weights[f"{n}.in"]).reshape(windows, beats, 3 * _HEADS, -1).swapaxes(1, 2)
            query, keys, values = (split[:, part * _HEADS : (part + 1) * _HEADS] for part in range(3))
            mixed = ops.attend(query * (WIDTH / _HEADS) ** -0.5, keys, values, ops.array(_nearness(beats)))
            inner = mixed.swapaxes(1, 2).reshape(windows, beats, WIDTH)
        x = x + dropout(inner) @ weights[f"{n}.out"]
    head = ops.concatenate([weights["classes"] @ ops.array(_PARTS), weights["others"]], 1)
    normal = ops.normalise(x)
    out, keys_end = normal @ head + weights["bias"], BOUNDARY + KEYS
    classes = out[..., :BOUNDARY] + _fit_to_notes(weights, features, normal, ops)
    return MelodyLogits(classes, out[..., BOUNDARY:keys_end], out[..., keys_end:-1], out[..., -1])


def _fit_to_notes(weights: Mapping[str, Array], features: Array, state: Array, ops: ModuleType) -> Array:
    """[B, T, BOUNDARY]. The state says which nearby notes count, and one table says how each suits a chord.

    The table is the same on every root, so a chord far from the key gains from all that was learnt near it.
    """
    windows, beats, _ = features.shape
    notes = features[..., :24]
    wide = ops.concatenate([0 * notes[:, :_NEAR], notes, 0 * notes[:, :_NEAR]], 1)
    near = ops.concatenate([wide[:, at : at + beats] for at in range(2 * _NEAR + 1)], 2).reshape(
        windows, beats, 1, -1, 12
    )
    gates = (state @ weights["gates"]).reshape(windows, beats, _EARS, -1, 1) + ops.array(_NEAREST)
    table = weights["fits"].reshape(_EARS, 12, FAMILY_COUNT)[:, _ABOVE_ROOT].reshape(_EARS * 12, BOUNDARY)
    return (gates * near).sum(3).reshape(windows, beats, -1) @ table
