"""The decoder-only transformer behind suggestion, generation and styles.

`read` takes rows in and gives an `Outlook` on what follows each; `readout` turns an outlook into probabilities.
Shapes: B pieces, Q new positions, T positions in reach, N = B * Q, D width.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from . import operations
from .encoding import BOUNDARY, COLUMNS, END, IDEA, IDEAS, SEEN_FROM, Conditioning, Ints
from .features import HISTORY, PAIR_SIZES, PROFILE_SIZE, TOKEN_COUNT, WINDOW, Features, Setting, distances, features
from .operations import Array, Floats
from .readout import DETAIL_RECALLS, IDEA_RECALLS, Outlook, Readout, readout_shapes

_RECALLS = IDEA_RECALLS + DETAIL_RECALLS
_RECALL_WIDTH = 16


@dataclass(frozen=True)
class ModelConfig:
    layers: int = 4
    width: int = 128
    heads: int = 4
    dropout: float = 0.15

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of every weight. Matrices are [inputs, outputs]."""
        width = self.width
        shapes: dict[str, tuple[int, ...]] = {"tokens": (TOKEN_COUNT, width), "profile": (PROFILE_SIZE, width)}
        for layer in range(self.layers):
            shapes |= {f"{layer}.attend": (width, 3 * width), f"{layer}.mix": (width, width)}
        # The last layer's feed-forward is in the readout, where styles adapt it.
        for layer in range(self.layers - 1):
            shapes |= {f"{layer}.up": (width, 3 * width), f"{layer}.down": (3 * width, width)}
        shapes["recall"] = (width, 2 * _RECALLS * _RECALL_WIDTH)
        shapes |= {f"{index}.likeness": (_RECALLS, size) for index, size in enumerate(PAIR_SIZES)}
        return shapes | readout_shapes(width)


class Memory(NamedTuple):
    """What has been read of B pieces. It belongs to the caller and is never changed, so it can be branched."""

    setting: Setting
    rows: Ints  # [B, at most HISTORY, COLUMNS]
    total: int = 0
    # For each layer its keys and values, and last the recall keys: each [B, less than WINDOW, *].
    caches: tuple[Array, ...] = ()

    @classmethod
    def empty(cls, conditionings: Sequence[Conditioning]) -> "Memory":
        return cls(Setting.of(conditionings), np.zeros((len(conditionings), 0, COLUMNS), np.int64))

    def select(self, pieces: Ints) -> "Memory":
        """These pieces, in this order, repeats allowed."""
        setting = Setting(*(part[pieces] for part in self.setting))
        return Memory(setting, self.rows[pieces], self.total, tuple(cache[pieces] for cache in self.caches))


@lru_cache(maxsize=2 * WINDOW)
def _attention_bias(new: int, reach: int, heads: int) -> Floats:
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

    def read(self, rows: Ints, memory: Memory) -> tuple[Outlook, Memory]:
        """Read [B, Q, COLUMNS] more rows. The outlook has B * Q positions, piece by piece."""
        if rows.shape[1] <= WINDOW:
            return self._read_window(rows, memory)
        outlooks = []
        for start in range(0, rows.shape[1], WINDOW):
            outlook, memory = self._read_window(rows[:, start : start + WINDOW], memory)
            outlooks.append(outlook)
        owners = np.concatenate([np.arange(len(rows)).repeat(len(part.hidden) // len(rows)) for part in outlooks])
        return Outlook.join(outlooks, self.ops).select(owners.argsort(kind="stable")), memory

    def _read_window(self, rows: Ints, memory: Memory) -> tuple[Outlook, Memory]:
        ops, weights, (batch, new, _) = self.ops, self.weights, rows.shape
        history, total = np.concatenate([memory.rows, rows], 1), memory.total + new
        seen = features(history, new, total, memory.setting)
        bias = ops.array(_attention_bias(new, seen.earlier.shape[1], self.config.heads))
        old = memory.caches or [None] * (self.config.layers + 1)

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
        # The last idea head recalls moves, and so finds repeats in another key.
        ideas = earlier[:, None, :, IDEA].repeat(IDEA_RECALLS, 1)
        ideas[:, -1] = SEEN_FROM[-seen.frames[:, :1] % 12, seen.moves.repeat(new, 0)]
        reach = earlier.shape[1]
        counts = ops.tally(recall_weights[:, :IDEA_RECALLS].reshape(-1, reach), ideas.reshape(-1, reach), IDEAS)
        recalled = ops.log1p(counts).reshape(-1, IDEA_RECALLS, IDEAS)
        outlook = Outlook(x, embedded, recalled, recall_weights[:, IDEA_RECALLS:], seen.frames, earlier)
        kept = tuple(cache[:, 1 - WINDOW :] for cache in (*caches, keys))
        return outlook, Memory(memory.setting, history[:, -HISTORY:], total, kept)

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
        projected = (x @ self.weights["recall"]).reshape(batch, new, 2 * _RECALLS, _RECALL_WIDTH)
        query, keys = projected[:, :, :_RECALLS] / _RECALL_WIDTH**0.5, projected[:, :, _RECALLS:]
        if cache is not None:
            keys = ops.concatenate([cache, keys], 1)
        scores = query.swapaxes(1, 2) @ keys.swapaxes(1, 2).swapaxes(2, 3)  # [B, heads, Q, T]
        for index, pair in enumerate(seen.pairs):
            scores = scores + ops.columns(self.weights[f"{index}.likeness"], pair).swapaxes(0, 1)
        recallable = (distances(new, reach) >= 0) & (seen.earlier[:, None, None, :, IDEA] != BOUNDARY)
        weights = ops.exp(ops.clip(scores, 20)) * ops.array(recallable.astype(np.float32))
        return weights.swapaxes(1, 2).reshape(-1, _RECALLS, reach), keys
