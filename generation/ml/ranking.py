"""The likeliest whole chords, found field by field."""

from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord

from .encoding import Ints
from .operations import Floats, pick
from .readout import CHORD_FIELDS, Prediction, Readout

_SPARE_WIDTH = 8


class Suggestion(NamedTuple):
    chord: Chord
    probability: float


def divergence(one: Prediction, other: Prediction) -> Floats:
    """[N] KL(one ‖ other) in nats, over the next chord's class."""
    ours, theirs = one.going_on(), other.going_on()
    return np.maximum(np.vecdot(np.exp(ours), ours - theirs), 0)


def best(scores: Floats, count: int) -> tuple[Floats, Ints]:
    """The highest of each row of [N, values], in order, and where they stand."""
    places = (-scores).argpartition(min(count, scores.shape[1]) - 1)[:, :count]
    places = np.take_along_axis(places, (-pick(scores, places)).argsort(), 1)
    return pick(scores, places), places


def rank_of(scores: Floats, truth: Ints) -> Ints:
    """[N] places, from 0, of the right answers among [N, values] scores. Ties go to the lower index, as in a list."""
    right = scores[np.arange(len(truth)), truth][:, None]
    return ((scores > right) | (scores == right) & (np.arange(scores.shape[1]) < truth[:, None])).sum(1)


def likeliest(readout: Readout, prediction: Prediction, top: int) -> tuple[Ints, Floats]:
    """The [N, top, fields] likeliest chords and their [N, top] log probabilities, given that the piece goes on.

    The ranking is exact: a chord is never likelier than its first fields, so the beam is widened until nothing
    that it dropped could have made the list.
    """
    first, width = prediction.going_on(), top + _SPARE_WIDTH
    pieces = np.arange(len(first))[:, None]
    while True:
        scores, places = best(first, width + 1)
        known, dropped = places[..., None], [scores[:, width:]]
        for _ in CHORD_FIELDS:
            extended = scores[:, :width, None] + readout.next_field(prediction, known[:, :width])
            scores, places = best(extended.reshape(len(first), -1), width + 1)
            parents, values = np.divmod(places, extended.shape[-1])
            known = np.concatenate([known[pieces, parents], values[..., None]], -1)
            dropped.append(scores[:, width:])
        if not (np.concatenate(dropped, 1) > scores[:, top - 1, None]).any():
            return known[:, :top], scores[:, :top]
        width *= 3
