"""The few array operations that the model is written in, on NumPy.

The model is written once. It trains on `training.torch_operations`, which has the same functions with gradients,
and serves on these: a step is hundreds of tiny operations, each about five times cheaper in NumPy, and a process
that only serves never imports torch. Indices are NumPy integers in both.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .encoding import Ints

Floats = NDArray[np.float32]
# Floats, or a torch.Tensor in training.
Array = Any

# A Python number has to be converted at each call.
_ZERO, _EPSILON = np.array(0, np.float32), np.array(1e-6, np.float32)
# Scores reach about 45 in an endless loop. This is well above that, and a row of its exponentials does not overflow.
_HIGHEST_SCORE = np.array(80, np.float32)
# From this many tallies over the same indices, one product is quicker than counting.
_SHARED_TALLIES = 8

exp = np.exp
log1p = np.log1p
concatenate = np.concatenate


def array(values: Floats) -> Floats:
    return values


def relu(x: Floats) -> Floats:
    return np.maximum(x, _ZERO)


def clip(x: Floats, limit: float) -> Floats:
    return np.minimum(np.maximum(x, -limit), limit)


def normalise(x: Floats) -> Floats:
    """To a root mean square of one."""
    return x / np.sqrt(np.vecdot(x, x)[..., None] * _reciprocal(x.shape[-1]) + _EPSILON)


@cache
def _reciprocal(count: int) -> Floats:
    return np.array(1 / count, np.float32)


def log_softmax(x: Floats) -> Floats:
    x = x - np.maximum.reduce(x, -1, keepdims=True)
    return x - np.log(np.add.reduce(np.exp(x), -1, keepdims=True))


def bounded_exp(x: Floats) -> Floats:
    """In place. For a softmax over short rows, bounding the scores costs far less than finding each row's highest."""
    return np.exp(np.minimum(x, _HIGHEST_SCORE, out=x), x)


def row_sums(x: Floats) -> Floats:
    """[N, 1] of [N, values], as a product, which for short rows is the quicker."""
    return x.dot(_ones(x.shape[1]))


@cache
def _ones(count: int) -> Floats:
    return np.ones((count, 1), np.float32)


def attend(query: Floats, keys: Floats, values: Floats, bias: Floats) -> Floats:
    """Each is [B, heads, positions, width]. The scores are not scaled."""
    scores = query @ keys.swapaxes(-1, -2) + bias
    weights = np.exp(scores - np.maximum.reduce(scores, -1, keepdims=True))
    return weights @ values / np.add.reduce(weights, -1, keepdims=True)


def sum_rows(table: Floats, indices: Ints, dropout: float = 0.0) -> Floats:
    """[N, width] sums of the table's rows at [N, count] indices. Training drops a share of them."""
    return np.add.reduce(table.take(indices, 0), 1)


def rows(table: Floats, indices: Ints) -> Floats:
    """[*indices.shape, width]"""
    return table.take(indices, 0)


def columns(table: Floats, indices: Ints) -> Floats:
    """[rows, *indices.shape]"""
    return table.take(indices, 1)


def pick(x: Floats, indices: Ints) -> Floats:
    """From each row of [N, values], the values at its [N, count] indices."""
    return x.take(indices + row_starts(*x.shape))


@lru_cache(maxsize=1024)
def row_starts(rows: int, width: int) -> Ints:
    return np.arange(rows)[:, None] * width


def tally(weights: Floats, indices: Ints, size: int) -> Floats:
    """[N * K, size] sums of [N, K, T] weights, by their [N, K or 1, T] indices."""
    if weights.shape[1] >= _SHARED_TALLIES * indices.shape[1]:
        return (weights @ _one_hot(size).take(indices[:, 0], 0)).reshape(-1, size)
    starts = row_starts(len(weights) * weights.shape[1], size)
    places = indices + starts.reshape(*weights.shape[:2], 1)
    return np.bincount(places.ravel(), weights.ravel(), len(starts) * size).astype(np.float32).reshape(-1, size)


@cache
def _one_hot(size: int) -> Floats:
    return np.eye(size, dtype=np.float32)


def dropout(x: Floats, pieces: int, rate: float) -> Floats:
    return x
