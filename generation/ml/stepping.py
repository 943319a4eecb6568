"""One more chord for each of many live pieces, without lengths: `ChordTransformer.read`, cut down for practice.

A step is bound by the number of array operations, not by their size. So the features are carried on from the step
before, keys and values are written in place, and all but the attention itself is shared by the batch. The tests hold
it to the same hidden states as `read`. Shapes: B pieces, T = WINDOW, D width.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import features
from .config import CLASS_RECALLS, FARTHEST_BARS, LATEST_POSITION, RECALL_WIDTH, RECALLS, SCORE_LIMIT, WINDOW
from .encoding import (
    BOUNDARY,
    CHORD_CLASS,
    CLASS_COUNT,
    END,
    FAMILY_COUNT,
    SEEN_FROM,
    Conditioning,
    Ints,
    encode,
    whole_codes,
)
from .operations import Floats, bounded_exp, relu, row_sums, tally
from .readout import HiddenStates
from .transformer import ChordTransformer, KVCache, attention_bias

Fields = tuple[int, int, int, int]  # a chord, as `encode_chord` gives it

# How many steps a cache can be taken back.
REWINDABLE = 4
START: Fields = (BOUNDARY, 0, 0, 0)
# A cache slides back to its start whenever it has filled its spare slots.
_KEPT = WINDOW - 1 + REWINDABLE
_SLOTS = _KEPT + 12
# After the fields, a trail's row holds the codes that chords are matched by, and the chord's tones and root.
_WHOLE, _CLASS, _MOVE, _SOUNDING = range(END, END + 4)
_RECALLED_COLUMNS = np.array([_CLASS] * (CLASS_RECALLS - 1) + [_MOVE])
_SEEN_FROM = SEEN_FROM.tolist()
_CHANGING_TOKENS = [*features.CHORD_OFFSETS.tolist(), *features.HISTORY_OFFSETS.tolist()]
_DECAY_WEIGHTS = features.decay_weights(1, WINDOW).astype(np.float32)
_SCALE_FIT = features.SCALE_FIT.astype(np.float32)
_PAIR_CLASSES = features.PATTERN_CLASS * features.RUN_CLASSES


class Trail(NamedTuple):
    """The chords in reach, newest last, after as many start rows as fill the window."""

    rows: NDArray[np.int32]  # [1 + T, columns]
    patterns: NDArray[np.uint16]  # [T, 3] as in `features`, for the codes in the order of their columns
    latest: tuple[Fields, ...]  # the last four, newest first
    total: int

    @classmethod
    def empty(cls) -> "Trail":
        return cls(_row(START, 0).repeat(1 + WINDOW, 0), np.zeros((WINDOW, 3), np.uint16), (START,) * 4, 0)

    @property
    def last_code(self) -> int:
        return self.rows.item(-1, _WHOLE)

    def then(self, chord: Fields) -> "Trail":
        row = _row(chord, _root(self.latest[0]))
        rows, patterns = np.concatenate((self.rows[1:], row)), self.patterns
        if chord != START:
            patterns = patterns + patterns + (rows[:-1, _WHOLE:_SOUNDING] == row[:, _WHOLE:_SOUNDING])
        return Trail(rows, patterns, (chord, *self.latest[:-1]), self.total + 1)


def _root(chord: Fields) -> int:
    return chord[CHORD_CLASS] // FAMILY_COUNT % 12


@lru_cache(maxsize=8192)
def _row(chord: Fields, root_before: int) -> NDArray[np.int32]:
    row = _row_but_for_its_move(chord).copy()
    row[0, _MOVE] = _SEEN_FROM[root_before][chord[CHORD_CLASS]]
    return row


@lru_cache(maxsize=4096)
def _row_but_for_its_move(chord: Fields) -> NDArray[np.int32]:
    fields = np.array([[*chord, 0]])
    codes = [whole_codes(fields)[0], chord[CHORD_CLASS], 0]
    return np.concatenate((fields[0], codes, features.sounding(fields)[0]), dtype=np.int32)[None]


class LivePiece:
    """What a stepper has read of one piece. A step changes it in place."""

    def __init__(self, model: ChordTransformer, conditioning: Conditioning, read: Sequence[Fields] = ()) -> None:
        """`read` is taken in at once, which is quicker than in steps. It begins with `START`."""
        config, told = model.config, conditioning.stretches()[0].tokens
        self.mode = told[0]
        self.told = model.weights["tokens"][[*features.TIME_OFFSETS, *(features.PROMPT_OFFSETS + told)]].sum(0)
        self.trail = Trail.empty()
        self.end = _KEPT
        self.pairs = np.zeros((config.layers, 2 * config.heads, _SLOTS, config.width // config.heads), np.float32)
        self.recall_keys = np.zeros((RECALLS, _SLOTS, RECALL_WIDTH), np.float32)
        if read:
            rows = encode([], 0).repeat(len(read), 0)
            rows[:, : len(START)] = read
            *layers, keys = model.read(rows[None], KVCache.empty([conditioning]))[1].caches
            filled = slice(self.end - keys.shape[1], self.end)
            self.pairs[:, :, filled] = np.reshape(
                layers, (config.layers, keys.shape[1], 2 * config.heads, -1)
            ).swapaxes(1, 2)
            self.recall_keys[:, filled] = keys[0].swapaxes(0, 1)
            for chord in read:
                self.trail = self.trail.then(chord)

    def advance(self, chord: Fields) -> tuple[Floats, Floats]:
        """The caches in reach once this chord is added, whose last slots the step has to fill."""
        self.trail = self.trail.then(chord)
        if self.end == _SLOTS:
            self.pairs[:, :, :_KEPT] = self.pairs[:, :, -_KEPT:]
            self.recall_keys[:, :_KEPT] = self.recall_keys[:, -_KEPT:]
            self.end = _KEPT
        self.end += 1
        reach = slice(self.end - WINDOW, self.end)
        return self.pairs[:, :, reach], self.recall_keys[:, reach]

    def go_back_to(self, trail: Trail) -> None:
        """At most `REWINDABLE` steps behind the furthest that it has been."""
        self.end -= self.trail.total - trail.total
        self.trail = trail


class Stepper:
    """A model's weights, with the constant factors of its norms and attention multiplied in."""

    def __init__(self, model: ChordTransformer) -> None:
        weights, width, heads = model.weights, model.config.width, model.config.heads
        self.heads, self.tokens, self.profile = heads, weights["tokens"], weights["profile"]

        def scaled(name: str, queries: int = 0, query_width: float = 1) -> Floats:
            matrix = weights[name] * width**0.5
            matrix[:, :queries] /= query_width**0.5
            return matrix

        layers = range(model.config.layers)
        self.attention = [(scaled(f"{n}.attend", width, width / heads), weights[f"{n}.mix"]) for n in layers]
        self.feed_forward = [(scaled(f"{n}.up"), weights[f"{n}.down"]) for n in layers[:-1]]
        self.recall = scaled("recall", RECALLS * RECALL_WIDTH, RECALL_WIDTH)
        self.likeness = [np.ascontiguousarray(weights[f"{index}.likeness"].T) for index in range(2)]
        self.nearness = weights["2.likeness"][:, np.arange(WINDOW)[::-1] * (FARTHEST_BARS + 1)].copy()
        # By how many rows there are.
        filled = np.arange(WINDOW)[::-1] < np.arange(WINDOW + 1)[:, None, None, None]
        self.bias = np.where(filled, attention_bias(1, WINDOW, heads), np.float32(-1e4))

    def __call__(self, pieces: Sequence[LivePiece], chords: Sequence[Fields]) -> HiddenStates:
        """Read one chord for each piece. No piece may be given twice."""
        pairs, recall_keys = zip(*map(LivePiece.advance, pieces, chords), strict=True)
        rows = np.array([piece.trail.rows for piece in pieces])[:, 1:]
        patterns = np.array([piece.trail.patterns for piece in pieces], np.intp)
        embedded, frames = self._embed(pieces, rows, patterns)
        bias = self.bias.take([min(piece.trail.total, WINDOW) for piece in pieces], 0)
        x = embedded
        for layer, (attend, mix) in enumerate(self.attention):
            x = x + self._attend(_unit(x).dot(attend), [each[layer] for each in pairs], bias).dot(mix)
            if layer < len(self.feed_forward):
                up, down = self.feed_forward[layer]
                x += relu(_unit(x).dot(up)).dot(down)

        weights = self._recall(_unit(x), recall_keys, patterns)
        weights *= rows[:, None, :, _CLASS] != BOUNDARY
        classes = rows.swapaxes(1, 2).take(_RECALLED_COLUMNS, 1)
        classes[:, -1] += frames[:, :1] * FAMILY_COUNT
        counts = tally(weights[:, :CLASS_RECALLS], classes % BOUNDARY, CLASS_COUNT)
        recalled = np.log1p(counts).reshape(-1, CLASS_RECALLS, CLASS_COUNT)
        earlier, ahead = rows[..., :END].astype(np.uint8), np.zeros(len(pieces), np.int64)
        return HiddenStates(x, embedded, recalled, weights[:, CLASS_RECALLS:], frames, earlier, ahead)

    def _embed(self, pieces: Sequence[LivePiece], rows: NDArray[np.int32], patterns: Ints) -> tuple[Floats, Ints]:
        sums = _DECAY_WEIGHTS @ rows[..., _SOUNDING:].astype(np.float32)  # [B, decays, 24]
        scales = sums[:, 1].dot(_SCALE_FIT).argmax(1).tolist()
        shares = (sums / (sums[..., 12:].sum(2, keepdims=True) + 1)).reshape(len(pieces), -1)
        runs = features.RUN.take(patterns[:, ::-1, 1:])
        tokens, frames, profiles = [], [], []
        for place, (piece, scale, (same, moved)) in enumerate(
            zip(pieces, scales, runs.argmax(1).tolist(), strict=True)
        ):
            chord, *before = piece.trail.latest
            (chord_class, *details), root, root_before = chord, _root(chord), _root(before[0])
            same_run, moved_run, seen = runs.item(place, same, 0), runs.item(place, moved, 1), _SEEN_FROM[root]
            values = (
                _SEEN_FROM[root_before][chord_class],
                piece.mode * CLASS_COUNT + chord_class,
                _SEEN_FROM[scale][chord_class],
                *(seen[earlier[CHORD_CLASS]] for earlier in before),
                *details,
                (root + chord[-1] - root_before - before[0][-1]) % 12,
                min(piece.trail.total - 1, LATEST_POSITION),
                *(same_run, seen[rows.item(place, -1 - same, _CLASS)] if same_run else BOUNDARY),
                *(moved_run, rows.item(place, -1 - moved, _MOVE) if moved_run else BOUNDARY),
            )
            tokens.append(list(map(int.__add__, _CHANGING_TOKENS, values)))
            frames.append((root, scale, piece.mode))
            profiles.append(shares[place].take(features.PROFILE_FROM[root]))
        embedded = np.add.reduce(self.tokens.take(tokens, 0), 1)
        embedded += np.dot(profiles, self.profile)
        embedded += [piece.told for piece in pieces]
        return embedded, np.array(frames)

    def _attend(self, projected: Floats, caches: Sequence[Floats], bias: Floats) -> Floats:
        heads = self.heads
        projected = projected.reshape(len(caches), 3 * heads, -1)
        scores, mixed = np.empty_like(bias), np.empty((len(caches), heads, 1, projected.shape[2]), np.float32)
        for place, pairs in enumerate(caches):
            pairs[:, -1] = projected[place, heads:]
            np.matmul(projected[place, :heads, None], pairs[:heads].mT, scores[place])
        scores += bias
        bounded_exp(scores)
        for place, pairs in enumerate(caches):
            np.matmul(scores[place], pairs[heads:], mixed[place])
        return (mixed.reshape(-1, mixed.shape[3]) / row_sums(scores.reshape(-1, WINDOW))).reshape(len(caches), -1)

    def _recall(self, x: Floats, caches: Sequence[Floats], patterns: Ints) -> Floats:
        projected = x.dot(self.recall).reshape(len(x), 2, RECALLS, RECALL_WIDTH)
        scores = np.empty((len(x), RECALLS, WINDOW), np.float32)
        for place, keys in enumerate(caches):
            keys[:, -1] = projected[place, 1]
            np.matmul(keys, projected[place, 0, :, :, None], scores[place, :, :, None])
        kinds = _PAIR_CLASSES.take(patterns[..., 1:]) + features.RUN_CLASS.take(patterns[..., :2])
        scores += (self.likeness[0].take(kinds[..., 0], 0) + self.likeness[1].take(kinds[..., 1], 0)).swapaxes(1, 2)
        scores += self.nearness
        return np.exp(np.minimum(np.maximum(scores, -SCORE_LIMIT), SCORE_LIMIT))


def _unit(x: Floats) -> Floats:
    if len(x) == 1:
        return x * float(np.vdot(x, x)) ** -0.5
    return x / np.sqrt(np.vecdot(x, x))[:, None]


@lru_cache(maxsize=2)
def stepper_for(model: ChordTransformer) -> Stepper:
    return Stepper(model)
