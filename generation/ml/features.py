"""What the transformer is shown at each position, worked out from the rows so far.

The same code serves a whole batch in training and one new chord in practice. Shapes: B pieces, Q new positions,
and T positions in reach (the new ones and up to WINDOW - 1 before them).
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .encoding import (
    BASS,
    BOUNDARY,
    CHORD_CLASS,
    CLASS_COUNT,
    END,
    FAMILY_COUNT,
    FIELD_SIZES,
    FRAME,
    LENGTH,
    MAX_LENGTH,
    PROMPT_SIZES,
    SEEN_FROM,
    TENSIONS,
    TONES,
    Conditioning,
    Ints,
)
from .operations import pick

WINDOW = 96
_LONGEST_RUN = 16
# Rows kept between steps: the window, and the context that its oldest chord is matched by.
HISTORY = WINDOW + _LONGEST_RUN + 1

# A pattern has one bit for each of the last 16 chords: did it match the chord as far before an earlier position?
_PATTERNS = np.arange(2**_LONGEST_RUN)
_RUN = np.log2(~_PATTERNS & (_PATTERNS + 1)).astype(np.int64)
# The last six bits tell a varied repeat from a chance match; past six, only the length of the run counts.
_PATTERN_CLASS = np.where(_RUN < 6, _PATTERNS & 63, 57 + _RUN)
_PATTERN_CLASSES = 58 + _LONGEST_RUN
_RUN_CLASS = np.digitize(_RUN, (1, 2, 4, 8))
_FARTHEST_BARS = 33
PAIR_SIZES = (_PATTERN_CLASSES * 5, _PATTERN_CLASSES * 5, WINDOW * (_FARTHEST_BARS + 1))

_TOKEN_SIZES = (
    *(CLASS_COUNT, 3 * CLASS_COUNT, CLASS_COUNT, CLASS_COUNT, CLASS_COUNT, CLASS_COUNT),
    *(FIELD_SIZES[TENSIONS], FIELD_SIZES[FRAME], 12, 12),
    *(MAX_LENGTH + 1, 17, 9, 18, 65),
    *(_LONGEST_RUN + 1, CLASS_COUNT, _LONGEST_RUN + 1, CLASS_COUNT),
    *PROMPT_SIZES,
)
_TOKEN_OFFSETS = np.cumsum((0, *_TOKEN_SIZES[:-1]))
TOKEN_COUNT = sum(_TOKEN_SIZES)

_DECAYS = (0.6, 0.88, 0.98)
PROFILE_SIZE = 24 * len(_DECAYS)
_PITCHES = np.arange(12)
_ROLLED = (_PITCHES[:, None] + _PITCHES) % 12
_PROFILE_FROM = np.concatenate([_ROLLED + 12 * part for part in range(2 * len(_DECAYS))], axis=1)
# How well tones, then roots, suit the major scale on each tonic. Whole numbers keep ties exact.
_SCALE_FIT = np.concatenate(
    [
        np.array(fit)[(_PITCHES[:, None] - _PITCHES) % 12]
        for fit in ((4, 0, 4, 0, 4, 4, 0, 4, 1, 4, 0, 4), (3, 0, 1, 0, 0, 1, 0, 1, 0, 2, 0, 0))
    ]
).astype(np.float64)


class ConditioningBatch(NamedTuple):
    """A batch's conditioning, as arrays."""

    bar: Ints  # [B, 1] eighths in a bar; 0 without lengths
    stretches: Ints  # [B, stretches, 2 + prompt tokens] start, measures and tokens

    @classmethod
    def of(cls, conditionings: Sequence[Conditioning]) -> "ConditioningBatch":
        plans = [[(start, measures, *tokens) for start, measures, tokens in each.stretches()] for each in conditionings]
        longest = max(map(len, plans))
        stretches = np.array([plan + plan[-1:] * (longest - len(plan)) for plan in plans], np.int64)
        return cls(np.array([[each.bar] for each in conditionings]), stretches)

    def at(self, times: Ints) -> Ints:
        """[B, Q or 1, 2 + prompt tokens] the stretch in force at each of [B, Q] times."""
        if self.stretches.shape[1] == 1:
            return self.stretches
        places = (times[..., None] >= self.stretches[:, None, 1:, 0]).sum(-1)
        return self.stretches[np.arange(len(times))[:, None], places]


class Features(NamedTuple):
    tokens: Ints  # [B * Q, tokens]
    profile: NDArray[np.float32]  # [B * Q, PROFILE_SIZE] recent tones and roots, seen from the current root
    frames: Ints  # [B * Q, 3] the current root, the likeliest scale and the mode, which predictions are made against
    pairs: tuple[Ints, ...]  # each [B, Q, T]: how the present resembles the moment before each earlier chord
    earlier: Ints  # [B, T, COLUMNS]
    moves: Ints  # [B, T] each class seen from the root before it


@lru_cache(maxsize=2 * WINDOW)
def distances(new: int, reach: int) -> Ints:
    """[Q, T] positions back from each new position, or -1 where that is ahead or out of the window."""
    back = np.arange(reach - new, reach)[:, None] - np.arange(reach)
    return np.where((back >= 0) & (back < WINDOW), back, -1)


def features(rows: Ints, new: int, total: int, conditioned: ConditioningBatch) -> Features:
    """For the last `new` of `rows`, which end with the piece's row number `total`."""
    batch, known, _ = rows.shape
    reach = min(known, WINDOW - 1 + new)
    back = distances(new, reach)
    timed = conditioned.bar > 0

    margin = np.zeros((batch, _LONGEST_RUN + 1, rows.shape[2]), np.int64)
    margin[..., CHORD_CLASS] = BOUNDARY
    rows = np.concatenate([margin, rows], axis=1)[:, -(reach + _LONGEST_RUN + 1) :]
    roots = rows[..., CHORD_CLASS] // FAMILY_COUNT % 12
    moves = SEEN_FROM[roots[:, :-1], rows[:, 1:, CHORD_CLASS]]
    now, root = rows[:, -new:], roots[:, -new:]
    earlier, earlier_moves = rows[:, -reach:], moves[:, -reach:]

    same, moved, exact = _match_patterns(rows[:, 1:], moves, timed, new)
    recallable = (back >= 0) & (earlier[:, None, :, CHORD_CLASS] != BOUNDARY)
    same_run, same_next = _longest_match(same, recallable, earlier[..., CHORD_CLASS])
    moved_run, moved_next = _longest_match(moved, recallable, earlier_moves)

    bar = np.maximum(conditioned.bar, 1)
    stretch = conditioned.at(now[..., END])
    measures, told = stretch[..., 1], stretch[..., 2:]
    bars_done, place = np.divmod(now[..., END] - stretch[..., 0], bar)
    bars_back, off_beat = np.divmod(now[..., END, None] - rows[:, None, -reach - 1 : -1, END], bar[..., None])
    bars_back = bars_back.clip(0, _FARTHEST_BARS) * ((off_beat == 0) & timed[..., None])
    pairs = (
        _PATTERN_CLASS[same] * 5 + _RUN_CLASS[exact],
        _PATTERN_CLASS[moved] * 5 + _RUN_CLASS[same],
        back.clip(0) * (_FARTHEST_BARS + 1) + bars_back,
    )

    profile, scale = _profile(earlier, roots[:, -reach:], root, new)
    basses = roots[:, -new - 1 :] + rows[:, -new - 1 :, BASS]
    columns = (
        moves[:, -new:],
        told[..., 0] * CLASS_COUNT + now[..., CHORD_CLASS],
        SEEN_FROM[scale, now[..., CHORD_CLASS]],
        *(SEEN_FROM[root, rows[:, -new - lag : -lag, CHORD_CLASS]] for lag in (1, 2, 3)),
        *(now[..., TENSIONS], now[..., FRAME], now[..., BASS], (basses[:, 1:] - basses[:, :-1]) % 12),
        timed * (now[..., LENGTH] + 1),
        timed * (np.minimum(place, 15) + 1),
        timed * (bars_done % 8 + 1),
        timed * (measures > 0) * (np.minimum(np.maximum(measures - bars_done, 0), 16) + 1),
        np.minimum(np.arange(total - new, total), 64),
        *(same_run, SEEN_FROM[root, same_next], moved_run, moved_next),
    )
    tokens = np.empty((batch, new, len(_TOKEN_SIZES)), np.int64)
    for index, column in enumerate(columns):
        tokens[..., index] = column
    tokens[..., len(columns) :] = told
    frames = np.empty((batch, new, 3), np.int64)
    frames[..., 0], frames[..., 1], frames[..., 2] = root, scale, told[..., 0]
    tokens = (tokens + _TOKEN_OFFSETS).reshape(batch * new, -1)
    return Features(tokens, profile, frames.reshape(-1, 3), pairs, earlier, earlier_moves)


def _match_patterns(rows: Ints, moves: Ints, timed: NDArray[np.bool_], new: int) -> NDArray[np.uint16]:
    """[3, B, Q, T] patterns for the same classes, the same moves in any key, and the very same chords and lengths."""
    whole = rows[..., :LENGTH] @ (1, 1 << 8, 1 << 15, 1 << 20) + (timed * rows[..., LENGTH] << 24)
    codes = np.stack([rows[..., CHORD_CLASS], moves, whole])
    present = codes[:, :, -(new + _LONGEST_RUN - 1) :, None]
    bits = ((present == codes[:, :, None, :-1]) & (present != BOUNDARY)).astype(np.uint16)
    for shift in (1, 2, 4, 8):
        bits = bits[..., shift:, shift:] | bits[..., :-shift, :-shift] << shift
    return bits


def _longest_match(patterns: NDArray[np.uint16], recallable: NDArray[np.bool_], values: Ints) -> tuple[Ints, Ints]:
    """The longest run that occurred before, and what followed it the last time."""
    runs = (_RUN[patterns] * recallable)[..., ::-1]
    longest = runs.max(-1)
    followed = values[np.arange(len(values))[:, None], -1 - runs.argmax(-1)]
    return longest, np.where(longest > 0, followed, BOUNDARY)


@lru_cache(maxsize=2 * WINDOW)
def _decay_weights(new: int, reach: int) -> NDArray[np.float64]:
    back = distances(new, reach)
    weights = [np.round(1000 * decay**back) * (back >= 0) for decay in _DECAYS]
    return np.stack(weights, 1, dtype=np.float64).reshape(-1, reach)


def _profile(earlier: Ints, roots: Ints, root: Ints, new: int) -> tuple[NDArray[np.float32], Ints]:
    batch, reach = roots.shape
    tones = TONES[earlier[..., CHORD_CLASS] % FAMILY_COUNT, earlier[..., TENSIONS], earlier[..., FRAME]]
    above_root = (_PITCHES - roots[..., None]) % 12
    sounding = np.concatenate([tones[..., None] >> above_root & 1, above_root == 0], -1)
    sounding *= earlier[..., CHORD_CLASS, None] != BOUNDARY
    sums = (_decay_weights(new, reach) @ sounding.astype(np.float64)).reshape(batch, new, len(_DECAYS), 24)
    scale = (sums[:, :, 1] @ _SCALE_FIT).argmax(-1)
    shares = (sums / (sums[..., 12:].sum(-1, keepdims=True) + 1)).reshape(-1, PROFILE_SIZE)
    return pick(shares.astype(np.float32), _PROFILE_FROM[root.ravel()]), scale
