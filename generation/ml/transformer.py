"""The decoder-only transformer behind suggestion, generation and styles.

`read` takes rows in and gives `HiddenStates` on what follows each; `readout` turns hidden states into probabilities.
Shapes: B pieces, Q new positions, T positions in reach, N = B * Q, D width.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from . import operations
from .config import CLASS_RECALLS, EXPANSION, HISTORY, RECALL_WIDTH, RECALLS, SCORE_LIMIT, WINDOW, ModelConfig
from .encoding import BOUNDARY, CHORD_CLASS, CLASS_COUNT, COLUMNS, END, SEEN_FROM, Conditioning, Ints
from .features import (
    PAIR_SIZES,
    PROFILE_SIZE,
    TOKEN_COUNT,
    ConditioningBatch,
    Features,
    distances,
    features,
)
from .operations import Array, Floats
from .readout import HiddenStates, Readout, readout_shapes


def weight_shapes(config: ModelConfig) -> dict[str, tuple[int, ...]]:
    """Of every weight. Matrices are [inputs, outputs]."""
    width = config.width
    shapes: dict[str, tuple[int, ...]] = {"tokens": (TOKEN_COUNT, width), "profile": (PROFILE_SIZE, width)}
    for layer in range(config.layers):
        shapes |= {f"{layer}.attend": (width, 3 * width), f"{layer}.mix": (width, width)}
    # The last layer's feed-forward is in the readout, where styles adapt it.
    for layer in range(config.layers - 1):
        shapes |= {f"{layer}.up": (width, EXPANSION * width), f"{layer}.down": (EXPANSION * width, width)}
    shapes["recall"] = (width, 2 * RECALLS * RECALL_WIDTH)
    shapes |= {f"{index}.likeness": (RECALLS, size) for index, size in enumerate(PAIR_SIZES)}
    return shapes | readout_shapes(width)


class KVCache(NamedTuple):
    """What has been read of B pieces. It belongs to the caller and is never changed, so it can be branched."""

    conditioned: ConditioningBatch
    rows: Ints  # [B, at most HISTORY, COLUMNS]
    total: int = 0
    # For each layer its keys and values, and last the recall keys: each [B, less than WINDOW, *].
    caches: tuple[Array, ...] = ()

    @classmethod
    def empty(cls, conditionings: Sequence[Conditioning]) -> "KVCache":
        return cls(ConditioningBatch.of(conditionings), np.zeros((len(conditionings), 0, COLUMNS), np.int64))

    def select(self, pieces: Ints) -> "KVCache":
        """These pieces, in this order, repeats allowed."""
        conditioned = ConditioningBatch(*(part[pieces] for part in self.conditioned))
        return KVCache(conditioned, self.rows[pieces], self.total, tuple(cache[pieces] for cache in self.caches))


@lru_cache(maxsize=2 * WINDOW)
def attention_bias(new: int, reach: int, heads: int) -> Floats:
    """[1, heads, Q, T]: causal, windowed, and fading with distance at each head's own rate (ALiBi)."""
    back = distances(new, reach)
    slopes = np.geomspace(0.5, 0.005, heads)[:, None, None]
    return np.where(back >= 0, -slopes * back, -1e4)[None].astype(np.float32)


class ChordTransformer:
    # Set when loaded from a file: the splits that it has seen, and the file's hash.
    trained_on = ""
    digest = ""

    def __init__(self, config: ModelConfig, weights: Mapping[str, Array], ops: ModuleType = operations) -> None:
        self.config = config
        self.weights = weights
        self.ops = ops
        self.readout = Readout(weights, ops)

    def read(self, rows: Ints, kv_cache: KVCache) -> tuple[HiddenStates, KVCache]:
        """Read [B, Q, COLUMNS] more rows. The states have B * Q positions, piece by piece.

        >>> from generation.ml.encoding import encode
        >>> from generation.ml.weights import base_model
        >>> states, kv_cache = base_model().read(encode([], 0)[None], KVCache.empty([Conditioning()]))
        >>> base_model().readout(states).classes.shape, kv_cache.total
        ((1, 193), 1)
        """
        if rows.shape[1] <= WINDOW:
            return self._read_window(rows, kv_cache)
        chunks = []
        for start in range(0, rows.shape[1], WINDOW):
            states, kv_cache = self._read_window(rows[:, start : start + WINDOW], kv_cache)
            chunks.append(states)
        owners = np.concatenate([np.arange(len(rows)).repeat(len(part.hidden) // len(rows)) for part in chunks])
        return HiddenStates.join(chunks, self.ops).select(owners.argsort(kind="stable")), kv_cache

    def _read_window(self, rows: Ints, kv_cache: KVCache) -> tuple[HiddenStates, KVCache]:
        ops, weights, (batch, new, _) = self.ops, self.weights, rows.shape
        history, total = np.concatenate([kv_cache.rows, rows], 1), kv_cache.total + new
        seen = features(history, new, total, kv_cache.conditioned)
        bias = ops.array(attention_bias(new, seen.earlier.shape[1], self.config.heads))
        old = kv_cache.caches or [None] * (self.config.layers + 1)

        embedded = ops.sum_rows(weights["tokens"], seen.tokens, self.config.dropout)
        embedded = embedded + ops.array(seen.profile) @ weights["profile"]
        x = ops.dropout(embedded, batch, self.config.dropout)  # [N, D]
        caches = []
        for layer in range(self.config.layers):
            mixed, cache = self._attend(layer, ops.normalise(x), old[layer], bias)
            caches.append(cache)
            x = x + ops.dropout(mixed, batch, self.config.dropout)
            if layer < self.config.layers - 1:
                inner = ops.relu(ops.normalise(x) @ weights[f"{layer}.up"])
                x = x + ops.dropout(inner @ weights[f"{layer}.down"], batch, self.config.dropout)

        earlier = seen.earlier[..., :END].astype(np.uint8).repeat(new, 0)
        recall_weights, keys = self._recall(ops.normalise(x), old[-1], seen)
        # The last class head recalls moves, and so finds repeats in another key.
        classes = earlier[:, None, :, CHORD_CLASS].repeat(CLASS_RECALLS, 1)
        classes[:, -1] = SEEN_FROM[-seen.frames[:, :1] % 12, seen.moves.repeat(new, 0)]
        counts = ops.tally(recall_weights[:, :CLASS_RECALLS], classes, CLASS_COUNT)
        recalled = ops.log1p(counts).reshape(-1, CLASS_RECALLS, CLASS_COUNT)
        ahead = np.tile(np.arange(new)[::-1], batch)
        states = HiddenStates(x, embedded, recalled, recall_weights[:, CLASS_RECALLS:], seen.frames, earlier, ahead)
        kept = tuple(cache[:, 1 - WINDOW :] for cache in (*caches, keys))
        return states, KVCache(kv_cache.conditioned, history[:, -HISTORY:], total, kept)

    def _attend(self, layer: int, x: Array, cache: Array | None, bias: Array) -> tuple[Array, Array]:
        heads, width, new = self.config.heads, self.config.width, bias.shape[2]
        projected = (x @ self.weights[f"{layer}.attend"]).reshape(-1, new, 3 * width)
        pairs = projected[..., width:]
        if cache is not None:
            pairs = self.ops.concatenate([cache, pairs], 1)  # [B, T, 2D]
        query = (projected[..., :width] * (width / heads) ** -0.5).reshape(len(pairs), new, heads, -1).swapaxes(1, 2)
        split = pairs.reshape(*pairs.shape[:2], 2 * heads, -1).swapaxes(1, 2)
        mixed = self.ops.attend(query, split[:, :heads], split[:, heads:], bias)
        return mixed.swapaxes(1, 2).reshape(-1, width) @ self.weights[f"{layer}.mix"], pairs

    def _recall(self, x: Array, cache: Array | None, seen: Features) -> tuple[Array, Array]:
        """Songs repeat. Each head weighs every earlier chord by how much the moment before it was like the present.

        Returns the [N, heads, T] weights, and the keys to cache.
        """
        ops, (batch, new, reach) = self.ops, seen.pairs[0].shape
        projected = (x @ self.weights["recall"]).reshape(batch, new, 2 * RECALLS, RECALL_WIDTH)
        query, keys = projected[:, :, :RECALLS] / RECALL_WIDTH**0.5, projected[:, :, RECALLS:]
        if cache is not None:
            keys = ops.concatenate([cache, keys], 1)
        scores = query.swapaxes(1, 2) @ keys.swapaxes(1, 2).swapaxes(2, 3)  # [B, heads, Q, T]
        for index, pair in enumerate(seen.pairs):
            scores = scores + ops.columns(self.weights[f"{index}.likeness"], pair).swapaxes(0, 1)
        recallable = (distances(new, reach) >= 0) & (seen.earlier[:, None, None, :, CHORD_CLASS] != BOUNDARY)
        weights = ops.exp(ops.clip(scores, SCORE_LIMIT)) * ops.array(recallable.astype(np.float32))
        return weights.swapaxes(1, 2).reshape(-1, RECALLS, reach), keys
