"""From the network's view of each frame to runs of one chord."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.ml.recognition.features import SOUNDING, Floats
from generation.ml.recognition.grid import Grid
from generation.ml.recognition.naming import Namer
from generation.ml.recognition.network import Logits
from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.qualities import FAMILIES

_FAMILY_NAMES = tuple(FAMILIES)
NO_CHORD = 12 * len(FAMILIES)

# Costs in log-odds, chosen on the validation songs.
_CHANGE_COST = 1.0
_CHANGE_WEIGHT = 0.6
_OFF_DOWNBEAT_COST, _OFF_BEAT_COST = 0.5, 1.0
_BASS_CHANGE_COST = 1.5
# A band's parts add colours that its chart does not write, so a plain chord gains and an unusual one loses.
_PLAINNESS = {"maj": 1, "min": 1, "7": 0, "maj7": 0, "min7": 0}
_IN_A_BAND = np.array([*[_PLAINNESS.get(family, -1) for family in FAMILIES] * 12, 0], np.float32)
# A chart also names a chord from its bass where it can: C6 rather than Am7/C.
_INVERSION_COST = np.array([3 if family == "min7" else 1 for family in FAMILIES], np.float32)


class ChordRun(NamedTuple):
    """Frames from `start` up to `end`."""

    start: int
    end: int
    chord: Chord | None
    confidence: float


def chord_class(chord: Chord | None) -> int:
    return chord.root.pitch_class * len(FAMILIES) + _FAMILY_NAMES.index(chord.family) if chord else NO_CHORD


def key_class(key: Key) -> int:
    return 2 * key.tonic.pitch_class + key.minor


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def best_path(scores: Floats, change_cost: NDArray[np.floating]) -> NDArray[np.int64]:
    """Viterbi's path when every change at one step costs the same, so that only the best state need be remembered."""
    total = np.zeros(scores.shape[1], np.float64)
    since = np.zeros(scores.shape[1], np.int64)
    best: list[tuple[int, int]] = []
    state = 0
    for step, (row, cost) in enumerate(zip(scores, change_cost.tolist(), strict=True)):
        by_changing = total[state] - cost
        since[total < by_changing] = step
        np.maximum(total, by_changing, out=total)
        total += row
        state = int(total.argmax())
        best.append((state, since[state]))
    path = np.empty(len(scores), np.int64)
    end = len(scores)
    while end:
        state, start = best[end - 1]
        path[start:end] = state
        end = start
    return path


def _starts(*paths: NDArray[np.int64]) -> list[int]:
    return np.flatnonzero(np.any(np.diff(paths, prepend=-1), axis=0)).tolist()


def _as_charted(logits: Logits) -> Floats:
    inverted = 1 - np.exp(log_softmax(logits.bass)[:, :, :1])
    scores: Floats = logits.chord + _IN_A_BAND
    scores[:, :NO_CHORD] -= (inverted * _INVERSION_COST).reshape(len(scores), -1)
    return scores


def decode_chords(
    logits: Logits, features: Floats, grid: Grid, *, rests: bool = True, band: bool = False
) -> list[ChordRun]:
    """With `rests` off, a chord is named wherever there are notes."""
    odds = log_softmax(_as_charted(logits) if band else logits.chord)
    if not rests:
        odds[features[:, :, SOUNDING].any(axis=1), NO_CHORD] = -100
    place = grid.beats_into_bar()
    cost = _CHANGE_COST - _CHANGE_WEIGHT * logits.change
    cost = np.maximum(cost + _OFF_DOWNBEAT_COST * (place > 0) + _OFF_BEAT_COST * (place % grid.meter.pulse > 0), 0)
    frames = np.arange(grid.frames)
    classes = best_path(odds, cost)
    bass_cost = np.where(np.diff(classes, prepend=-1), 0, cost + _BASS_CHANGE_COST)
    basses = best_path(log_softmax(logits.bass[frames, classes // len(FAMILIES) % 12]), bass_cost)

    starts = _starts(classes, np.where(classes == NO_CHORD, 0, basses))
    confidence = np.add.reduceat(np.exp(odds[frames, classes]), starts) / np.diff(starts, append=grid.frames)
    namer = Namer(features)
    runs: list[ChordRun] = []
    for start, end, sure in zip(starts, [*starts[1:], grid.frames], confidence.tolist(), strict=True):
        root, family = divmod(int(classes[start]), len(FAMILIES))
        if classes[start] == NO_CHORD:
            runs.append(ChordRun(start, end, None, sure))
        else:
            parts = namer.name(start, end, root, _FAMILY_NAMES[family], int(basses[start]))
            runs += [ChordRun(*part, sure) for part in parts]
    return runs
