"""Next-chord scores on held-out tunes.

Repeats are merged and the first 64 chords kept; each from the second on is predicted from those before it. A hit
needs the root and the family. A change is new if the piece has not yet made it, and chords 2 to 8 are the opening.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.corpus.tune import FOUND_BY_PROGRAM, Tune
from generation.music.prompts import Prompt

from ..adapters import Adapter
from ..encoding import CHORD_CLASS, LENGTH, Conditioning, Ints, encode, padded, timeline
from ..ranking import likeliest, rank_of
from ..transformer import ChordTransformer, KVCache

SCORED_CHORDS = 64
_OPENING_CHORDS = 8
_TOPS = (1, 3, 5)
_BATCH = 32
_CALIBRATION_BINS = 15
Floats = NDArray[np.floating[Any]]


class ScoredPiece(NamedTuple):
    rows: Ints
    conditioning: Conditioning
    genre: str


class Predictions(NamedTuple):
    """One entry for each scored chord."""

    ranks: Ints  # of the right answer, from 0
    losses: Floats
    confidences: Floats  # the probability of the first answer


def scored_pieces(tunes: Sequence[Tune], *, keyed: bool = False, timed: bool = False) -> list[ScoredPiece]:
    """A tune that has no key or no lengths is scored without, so every condition scores the same chords."""
    pieces = []
    for tune in tunes:
        chords, onsets = timeline(tune.progression)
        with_lengths = timed and tune.timed
        prompt = Prompt(
            key=tune.progression.key if keyed else None, meter=tune.progression.meter if with_lengths else None
        )
        conditioning = Conditioning(prompt, with_lengths)
        # The mood progressions are exercises, not tunes.
        if len(chords) > 1 and not tune.moods and tune.source not in FOUND_BY_PROGRAM:
            rows = encode(chords, conditioning.anchor(chords), onsets if with_lengths else None)
            pieces.append(ScoredPiece(rows[: SCORED_CHORDS + 1], conditioning, tune.genre or "unknown"))
    return pieces


def predict(
    model: ChordTransformer, pieces: Sequence[ScoredPiece], adapter: Adapter | None = None, *, exact: bool = False
) -> Predictions:
    """For classes or, if `exact`, for whole chords with their extensions and bass."""
    parts = []
    for start in range(0, len(pieces), _BATCH):
        batch = pieces[start : start + _BATCH]
        rows, real = padded([piece.rows for piece in batch])
        states, _ = model.read(rows[:, :-1], KVCache.empty([piece.conditioning for piece in batch]))
        real[:, 1] = False
        truth = rows[:, 1:, :LENGTH][real[:, 1:]]
        prediction = model.readout(states.select(np.flatnonzero(real[:, 1:])), adapter)
        classes = prediction.going_on()
        losses = -classes[np.arange(len(truth)), truth[:, CHORD_CLASS]]
        if exact:
            right = truth[:, None]
            chords, scores = likeliest(model.readout, prediction, max(_TOPS))
            ranks = ((chords == right).all(-1).cumsum(1) == 0).sum(1)
            losses -= model.readout.field_scores(prediction, right)[:, 0, 1:].sum(1)
            parts.append((ranks, losses, np.exp(scores[:, 0])))
        else:
            parts.append((rank_of(classes, truth[:, CHORD_CLASS]), losses, np.exp(classes.max(1))))
    return Predictions(*map(np.concatenate, zip(*parts, strict=True)))


def subsets(pieces: Sequence[ScoredPiece]) -> dict[str, NDArray[np.bool_]]:
    """Which scored chords belong to each line of the report."""
    new, places, genres = [], [], []
    for piece in pieces:
        classes = piece.rows[1:, CHORD_CLASS].tolist()
        made = set()
        for place, change in enumerate(pairwise(classes), start=2):
            new.append(change not in made)
            made.add(change)
            places.append(place)
            genres.append(piece.genre)
    by_genre = {genre: np.array(genres) == genre for genre in sorted(set(genres))}
    opening = np.array(places) <= _OPENING_CHORDS
    return {"overall": np.ones_like(opening), "new changes": np.array(new), "openings": opening, **by_genre}


def summarise(predictions: Predictions, chosen: NDArray[np.bool_] | slice = slice(None)) -> dict[str, float]:
    """Hits and calibration error in percent; loss in nats."""
    ranks, losses, confidences = (part[chosen] for part in predictions)
    gaps = np.bincount((confidences * _CALIBRATION_BINS).astype(int), confidences - (ranks == 0))
    return {
        "chords": len(ranks),
        "loss": float(losses.mean()),
        "perplexity": float(np.exp(losses.mean())),
        **{f"hits@{top}": 100 * float((ranks < top).mean()) for top in _TOPS},
        "calibration error": 100 * float(np.abs(gaps).sum() / len(ranks)),
    }
