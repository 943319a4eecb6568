"""Trying a style on music that it was not trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord
from generation.music.taught import TaughtPassage

from ..adapters import Adapter
from ..encoding import CHORD_CLASS, Ints
from ..operations import Floats, pick
from ..ranking import rank_of
from ..transformer import ChordTransformer
from .reading import Encoded, read_guesses


class Marks(NamedTuple):
    """For each chord that was guessed from the symbols before it, in order. A hit needs the root and the family."""

    ranks: Ints  # from 0
    losses: Floats
    first_choices: Ints
    pieces: Ints


class PassageFigures(NamedTuple):
    """In percent, after a passage's kind of cue."""

    entry: float  # its first chord is in the top three
    overuse: float  # that chord is first
    completion: float | None  # each later chord is first


def mark_guesses(
    model: ChordTransformer, pieces: Sequence[Sequence[Chord]], adapters: Sequence[Adapter | None]
) -> list[Marks]:
    """For each adapter, where None is the base model. A piece must have at least two chords."""
    parts: list[list[Marks]] = [[] for _ in adapters]
    for base, following, read, _ in read_guesses(model, list(map(Encoded.of, pieces))):
        for part, adapter in zip(parts, adapters, strict=True):
            scores = model.readout.styled(base, adapter).going_on()
            losses = -pick(scores, following[:, :1])[:, 0]
            part.append(Marks(rank_of(scores, following[:, CHORD_CLASS]), losses, scores.argmax(1), read))
    joined = [Marks._make(map(np.concatenate, zip(*part, strict=True))) for part in parts]
    order = joined[0].pieces.argsort(kind="stable")
    return [Marks._make(column[order] for column in marks) for marks in joined]


def try_passage(
    model: ChordTransformer,
    passage: TaughtPassage,
    contexts: Sequence[Sequence[Chord]],
    adapters: Sequence[Adapter | None],
) -> list[PassageFigures]:
    """For each adapter, in contexts that each end with the passage."""
    size = len(passage.chords)
    last = np.cumsum([len(chords) - 1 for chords in contexts])[:, None] + np.arange(-size, 0)
    return [
        PassageFigures(
            entry=100 * float((ranks[:, 0] < 3).mean()),
            overuse=100 * float((ranks[:, 0] == 0).mean()),
            completion=100 * float((ranks[:, 1:] == 0).all(1).mean()) if size > 1 else None,
        )
        for ranks in (marks.ranks[last] for marks in mark_guesses(model, contexts, adapters))
    ]
