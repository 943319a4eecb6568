"""What a whole piece tells of the chords that it wants: its melody's likely chords, and its repeats."""

from functools import cache
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.prompts import is_tonic
from generation.music.qualities import FAMILIES

from ..encoding import BOUNDARY, Ints, encode_chord
from ..operations import Floats
from .echoes import bar_likeness, echoed_beats, pooled, tune_contents
from .grid import REST, BeatGrid
from .hearing import Hearing, hear

MAX_BARS = 512
MAX_BEATS = 2400
_TONIC, _IN_KEY = 2.0, 1.2  # nats


class HeardPiece(NamedTuple):
    """T is the number of beats. Roots count from C."""

    piece: Progression
    grid: BeatGrid
    classes: Floats  # [T, BOUNDARY] probabilities: all alike, if there is no melody
    change: Floats  # [T] log odds of a new chord
    echoes: Ints  # [T] the first beat that each repeats


def too_long(piece: Progression) -> bool:
    return len(piece.bar_lines) - 1 > MAX_BARS or piece.beats > MAX_BEATS


def check_length(piece: Progression) -> None:
    if too_long(piece):
        bars = len(piece.bar_lines) - 1
        raise MusicError(
            f"This is {bars:,} bars long. New chords can be written for up to {MAX_BARS} bars"
            f" ({MAX_BEATS:,} quarter notes): cut it into parts."
        )


def check_melody(tune: Progression) -> None:
    check_length(tune)
    if not BeatGrid.of(tune).sung.any():
        raise MusicError("There is no melody to harmonise. Add notes to it, or choose another track.")


def scale_of(key: Key) -> int:
    """The tonic of the major scale with this key's signature."""
    return 7 * key.sharps % 12


def listen(piece: Progression, *, with_chords: bool = False) -> HeardPiece:
    """The piece has a key. With `with_chords` it needs no melody, and a bar repeats another only if its chords do."""
    (check_length if with_chords else check_melody)(piece)
    grid = BeatGrid.of(piece)
    classes: Floats = np.full((len(grid.bars), BOUNDARY), 1 / BOUNDARY, np.float32)
    change: Floats = np.zeros(len(grid.bars), np.float32)
    likeness = np.ones((1, 1), np.float32)
    if grid.sung.any():
        hearing = hear(grid)
        likeness = bar_likeness(grid, tune_contents(grid, hearing.scales))
        classes, change = _in_its_keys(piece, grid, hearing), pooled(grid, likeness, hearing.change)
    if with_chords:
        likeness = np.minimum(bar_likeness(grid, _chord_contents(piece, grid)), likeness + 0.3)
    return HeardPiece(piece, grid, classes, change, echoed_beats(grid, likeness))


def _in_its_keys(piece: Progression, grid: BeatGrid, hearing: Hearing) -> Floats:
    """The network is told no key. So far as it hears another than the piece's, the piece's own chords are urged."""
    keys = [key for key in (piece.key, *(key for _, key in piece.key_changes)) if key]
    runs = np.searchsorted([beat for beat, _ in piece.key_changes], grid.middles)
    urged = np.array([_urged(key) for key in keys])[runs]
    codes = np.array([2 * key.tonic.pitch_class + key.minor for key in keys])[runs]
    doubt = (1 - 1.5 * np.exp(hearing.keys[np.arange(len(runs)), codes])).clip(min=0)
    chances = hearing.classes * np.exp(doubt[:, None] * urged)
    return np.asarray(chances / chances.sum(1, keepdims=True), np.float32)


@cache
def _urged(key: Key) -> Floats:
    chords = [Chord.plain(root, family) for root in range(12) for family in FAMILIES]
    return np.array([_TONIC * is_tonic(chord, key) + _IN_KEY * key.contains(chord) for chord in chords], np.float32)


def _chord_contents(piece: Progression, grid: BeatGrid) -> Ints:
    keys = map(piece.key_at, piece.starts)
    classes = [
        encode_chord(chord, key.tonic.pitch_class if key else 0)[0] if chord else REST
        for (chord, _), key in zip(piece.spans, keys, strict=False)
    ]
    return np.array(classes)[np.searchsorted(piece.starts[1:-1], grid.middles), None]
