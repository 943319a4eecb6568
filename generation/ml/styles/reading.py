"""The base model's reading of the music that a style learns from or is tried on, a little at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord

from ..encoding import END, Conditioning, Ints, encode, padded
from ..readout import Prediction
from ..transformer import ChordTransformer, KVCache

# This bounds the memory of training, however much music there is.
_POSITIONS_AT_ONCE = 1024
BARE = Conditioning()


class Encoded(NamedTuple):
    rows: Ints
    conditioning: Conditioning

    @classmethod
    def of(cls, chords: Sequence[Chord], conditioning: Conditioning = BARE) -> "Encoded":
        return cls(encode(chords, conditioning.anchor(chords)), conditioning)


class Guesses(NamedTuple):
    """The base's prediction after each chord of some pieces but their last."""

    prediction: Prediction
    following: Ints  # [N, fields] the chord that comes next
    pieces: Ints  # [N] which piece
    heard: Ints  # [N] how many of its chords have been heard


def read_guesses(model: ChordTransformer, pieces: Sequence[Encoded]) -> Iterator[Guesses]:
    for batch in _batches(pieces):
        rows, real = padded([pieces[index].rows for index in batch])
        states, _ = model.read(rows[:, :-1], KVCache.empty([pieces[index].conditioning for index in batch]))
        real[:, 1] = False
        asked = real[:, 1:]
        owners, heard = np.nonzero(asked)
        prediction = model.readout(states.select(np.flatnonzero(asked)))
        yield Guesses(prediction, rows[:, 1:, :END][asked], np.array(batch)[owners], heard)


def _batches(pieces: Sequence[Encoded]) -> Iterator[list[int]]:
    """Of like length, so that little is padding. A piece of one chord asks for no guess."""
    batch: list[int] = []
    for size, index in sorted((len(piece.rows), index) for index, piece in enumerate(pieces) if len(piece.rows) > 2):
        if batch and (size * len(batch) >= _POSITIONS_AT_ONCE or size > 4 + 1.3 * len(pieces[batch[0]].rows)):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
