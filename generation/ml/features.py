"""What the transformer is shown at each position, worked out from the rows so far.

The same code serves a whole batch in training and one new chord in practice. Shapes: B pieces, Q new positions,
and T positions in reach (the new ones and up to WINDOW - 1 before them).
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .config import (
    DECAYS,
    FARTHEST_BARS,
    LATEST_EIGHTH,
    LATEST_POSITION,
    LONGEST_RUN,
    MOST_BARS_LEFT,
    PATTERN_BITS,
    PHRASE_BARS,
    RUN_STEPS,
    WINDOW,
)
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
    PLACE_VALUES,
    PROMPT_SIZES,
    SEEN_FROM,
    TENSIONS,
    TONES,
    Conditioning,
    Ints,
    whole_codes,
)
from .operations import pick

# A pattern has one bit for each of the last 16 chords: did it match the chord as far before an earlier position?
_PATTERNS = np.arange(2**LONGEST_RUN)
RUN = np.log2(~_PATTERNS & (_PATTERNS + 1)).astype(np.int64)
# The last few bits tell a varied repeat from a chance match; past them, only the length of the run counts.
PATTERN_CLASS = np.where(RUN < PATTERN_BITS, _PATTERNS % 2**PATTERN_BITS, 2**PATTERN_BITS - 1 + RUN - PATTERN_BITS)
RUN_CLASS = np.digitize(RUN, RUN_STEPS)
RUN_CLASSES = len(RUN_STEPS) + 1
_MATCH_KINDS = (int(PATTERN_CLASS.max()) + 1) * RUN_CLASSES
PAIR_SIZES = (_MATCH_KINDS, _MATCH_KINDS, WINDOW * (FARTHEST_BARS + 1))

# The tokens of a position, and how many values each has. Those about time are 0 where there are no lengths.
_CHORD_TOKENS = {
    "move": CLASS_COUNT,
    "class by mode": PROMPT_SIZES[0] * CLASS_COUNT,
    "class in scale": CLASS_COUNT,
    **dict.fromkeys(("one back", "two back", "three back"), CLASS_COUNT),
    "tensions": FIELD_SIZES[TENSIONS],
    "frame": FIELD_SIZES[FRAME],
    "bass": FIELD_SIZES[BASS],
    "bass move": FIELD_SIZES[BASS],
}
_TIME_TOKENS = {
    "length": 1 + MAX_LENGTH,
    "eighth": 2 + LATEST_EIGHTH,
    "bar of phrase": 1 + PHRASE_BARS,
    "bars left": 2 + MOST_BARS_LEFT,
}
_HISTORY_TOKENS = {
    "position": LATEST_POSITION + 1,
    "same run": LONGEST_RUN + 1,
    "after same run": CLASS_COUNT,
    "moved run": LONGEST_RUN + 1,
    "after moved run": CLASS_COUNT,
}
_TOKEN_SIZES = (*_CHORD_TOKENS.values(), *_TIME_TOKENS.values(), *_HISTORY_TOKENS.values(), *PROMPT_SIZES)
_TOKEN_OFFSETS = np.cumsum((0, *_TOKEN_SIZES[:-1]))
CHORD_OFFSETS, TIME_OFFSETS, HISTORY_OFFSETS, PROMPT_OFFSETS = np.split(
    _TOKEN_OFFSETS, np.cumsum([len(_CHORD_TOKENS), len(_TIME_TOKENS), len(_HISTORY_TOKENS)])
)
TOKEN_COUNT = sum(_TOKEN_SIZES)

# For each decay, twelve tones and twelve roots.
PROFILE_SIZE = len(DECAYS) * 2 * 12
_PITCHES = np.arange(12)
_ROLLED = (_PITCHES[:, None] + _PITCHES) % 12
PROFILE_FROM = np.concatenate([_ROLLED + 12 * part for part in range(2 * len(DECAYS))], axis=1)
# How well tones, then roots, suit the major scale on each tonic. Whole numbers keep ties exact.
SCALE_FIT = np.concatenate(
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

    margin = np.zeros((batch, LONGEST_RUN + 1, rows.shape[2]), np.int64)
    margin[..., CHORD_CLASS] = BOUNDARY
    rows = np.concatenate([margin, rows], axis=1)[:, -(reach + LONGEST_RUN + 1) :]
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
    bars_back = bars_back.clip(0, FARTHEST_BARS) * ((off_beat == 0) & timed[..., None])
    pairs = (
        PATTERN_CLASS[same] * RUN_CLASSES + RUN_CLASS[exact],
        PATTERN_CLASS[moved] * RUN_CLASSES + RUN_CLASS[same],
        back.clip(0) * (FARTHEST_BARS + 1) + bars_back,
    )

    profile, scale = _profile(earlier, root, new)
    basses = roots[:, -new - 1 :] + rows[:, -new - 1 :, BASS]
    columns = (
        moves[:, -new:],
        told[..., 0] * CLASS_COUNT + now[..., CHORD_CLASS],
        SEEN_FROM[scale, now[..., CHORD_CLASS]],
        *(SEEN_FROM[root, rows[:, -new - lag : -lag, CHORD_CLASS]] for lag in (1, 2, 3)),
        *(now[..., TENSIONS], now[..., FRAME], now[..., BASS], (basses[:, 1:] - basses[:, :-1]) % 12),
        timed * (now[..., LENGTH] + 1),
        timed * (np.minimum(place, LATEST_EIGHTH) + 1),
        timed * (bars_done % PHRASE_BARS + 1),
        timed * (measures > 0) * (np.minimum(np.maximum(measures - bars_done, 0), MOST_BARS_LEFT) + 1),
        np.minimum(np.arange(total - new, total), LATEST_POSITION),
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


def sounding(rows: Ints) -> Ints:
    """[..., 2 * 12] for each row, which tones sound and which is the root, from the anchor."""
    roots, families = np.divmod(rows[..., CHORD_CLASS], FAMILY_COUNT)
    tones = TONES[families, rows[..., TENSIONS], rows[..., FRAME]]
    above_root = (_PITCHES - roots[..., None]) % 12
    marked = np.concatenate([tones[..., None] >> above_root & 1, above_root == 0], -1)
    return marked * (rows[..., CHORD_CLASS, None] != BOUNDARY)


def _match_patterns(rows: Ints, moves: Ints, timed: NDArray[np.bool_], new: int) -> NDArray[np.uint16]:
    """[3, B, Q, T] patterns for the same classes, the same moves in any key, and the very same chords and lengths."""
    whole = whole_codes(rows) + timed * rows[..., LENGTH] * PLACE_VALUES[LENGTH]
    codes = np.stack([rows[..., CHORD_CLASS], moves, whole])
    present = codes[:, :, -(new + LONGEST_RUN - 1) :, None]
    bits = ((present == codes[:, :, None, :-1]) & (present != BOUNDARY)).astype(np.uint16)
    for shift in (1, 2, 4, 8):
        bits = bits[..., shift:, shift:] | bits[..., :-shift, :-shift] << shift
    return bits


def _longest_match(patterns: NDArray[np.uint16], recallable: NDArray[np.bool_], values: Ints) -> tuple[Ints, Ints]:
    """The longest run that occurred before, and what followed it the last time."""
    runs = (RUN[patterns] * recallable)[..., ::-1]
    longest = runs.max(-1)
    followed = values[np.arange(len(values))[:, None], -1 - runs.argmax(-1)]
    return longest, np.where(longest > 0, followed, BOUNDARY)


@lru_cache(maxsize=2 * WINDOW)
def decay_weights(new: int, reach: int) -> NDArray[np.float64]:
    back = distances(new, reach)
    weights = [np.round(1000 * decay**back) * (back >= 0) for decay in DECAYS]
    return np.stack(weights, 1, dtype=np.float64).reshape(-1, reach)


def _profile(earlier: Ints, root: Ints, new: int) -> tuple[NDArray[np.float32], Ints]:
    batch, reach, _ = earlier.shape
    sums = (decay_weights(new, reach) @ sounding(earlier).astype(np.float64)).reshape(batch, new, len(DECAYS), -1)
    scale = (sums[:, :, 1] @ SCALE_FIT).argmax(-1)
    shares = (sums / (sums[..., 12:].sum(-1, keepdims=True) + 1)).reshape(-1, PROFILE_SIZE)
    return pick(shares.astype(np.float32), PROFILE_FROM[root.ravel()]), scale
