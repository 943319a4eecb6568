"""A piece's keys: the network and the notes place each change, and then all the evidence names each key."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from generation.ml.recognition.decoding import best_path, key_class, log_softmax
from generation.ml.recognition.features import SOUNDING, Floats
from generation.ml.recognition.grid import Grid
from generation.ml.recognition.network import Logits
from generation.music.keyfinding import KeyScores, blues_key, find_key, key_scores
from generation.music.keys import KEYS, Key
from generation.music.progression import Progression

_FEW_CHORDS = 16  # a loop: too short for the notes to say more about its key than the chords do
_OUT_OF_KEY = np.array([[pitch not in key.pitch_classes for key in KEYS] for pitch in range(12)], np.float32)
_NETWORK_ORDER = [key_class(key) for key in KEYS]
_TONICS, _MINOR = np.array([(key.tonic.pitch_class, key.minor) for key in KEYS]).T

# In log-odds. The network leans to major, so each frame has a bonus for minor.
_KEY_CHANGE_COST, _FOREIGN_NOTE_COST, _MINOR_KEY_BONUS = 90.0, 1.5, 0.3
# What each kind of evidence counts for in naming a key. `train_recogniser --tables` fits it.
_EVIDENCE = np.array([1.15, 0.3, 0.2, 0.7, 0.5])


def with_keys(progression: Progression, logits: Logits, features: Floats, grid: Grid, first: int) -> Progression:
    """`first` is the frame on which the progression starts."""
    if key := blues_key(progression.chords, _lengths(progression)):
        return replace(progression, key=key)
    if len(progression.chords) <= _FEW_CHORDS:
        return replace(progression, key=find_key(progression.chords, _lengths(progression)))
    heard = np.add.reduceat(heard_keys(logits), grid.bars)
    foreign = np.add.reduceat(features[:, :, SOUNDING] @ _OUT_OF_KEY, grid.bars)
    lines = grid.edges[[*grid.bars, grid.frames]] - grid.edges[first]
    frames = np.diff(grid.bars, append=grid.frames)
    # The network's view is wide, so foreign notes place a change exactly.
    by_bar = heard - _FOREIGN_NOTE_COST * foreign + _MINOR_KEY_BONUS * frames[:, None] * _MINOR
    path = best_path(by_bar, np.full(len(by_bar), _KEY_CHANGE_COST))

    keys: list[tuple[float, Key]] = []
    for start, end in pairwise([*np.flatnonzero(np.diff(path, prepend=-1)), len(path)]):
        passage = progression.between(max(lines[start], 0), lines[end])
        # A song that moves up for its last chorus ends on the same degree as it would have at home.
        shift = 7 * (KEYS[path[-1]].sharps - KEYS[path[start]].sharps)
        mean = heard[start:end].sum(axis=0) / frames[start:end].sum()
        scores = key_evidence(mean, passage, progression, shift) @ _EVIDENCE
        key = blues_key(passage.chords, _lengths(passage)) or KEYS[scores.argmax()]
        if not keys or keys[-1][1] != key:
            keys.append((float(lines[start]), key))
    return replace(progression, key=keys[0][1], key_changes=tuple(keys[1:]))


def heard_keys(logits: Logits) -> Floats:
    """Each frame's log probability of each of KEYS."""
    return log_softmax(logits.key)[:, _NETWORK_ORDER]


def key_evidence(heard: Floats, passage: Progression, piece: Progression, shift: int) -> KeyScores:
    """For each of KEYS: the network, the chords, the last bass note, the tune's last note, and whether it is minor.

    The piece ends `shift` semitones above the passage.
    """
    nothing = np.zeros(len(KEYS))
    chords = key_scores(passage.chords, _lengths(passage)) if passage.chords else nothing
    last_note = _on(piece.melody[-1].pitch - shift) if piece.melody else nothing
    return np.column_stack([heard, chords, _on(piece.chords[-1].bass_pitch_class - shift), last_note, _MINOR])


def _on(pitch: int) -> KeyScores:
    return np.asarray(pitch % 12 == _TONICS, float)


def _lengths(progression: Progression) -> list[float]:
    return [span.beats for span in progression.spans if span.chord]
