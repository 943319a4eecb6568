"""How well a style knows a target, tried after passages that it was not trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..adapters import Adapter
from ..encoding import BOUNDARY, CHORD_CLASS, Ints
from ..operations import Floats
from ..ranking import rank_of
from ..transformer import ChordTransformer
from .lessons import read_passages
from .passages import TrainingPassage
from .patterns import Pattern


class Trial(NamedTuple):
    """For P passages that end with a pattern of C chords."""

    ranks: Ints  # [P, C] of each chord's class, from 0
    probabilities: Floats  # [P, C]
    endings: Floats  # [P] the probability that the piece ends after the pattern

    def figures(self) -> dict[str, float | None]:
        """In percent. Entry has the first chord in the top three, overuse has it first, completion the rest first."""
        return {
            "entry": 100 * float((self.ranks[:, 0] < 3).mean()),
            "completion": 100 * float((self.ranks[:, 1:] == 0).all(1).mean()) if self.ranks.shape[1] > 1 else None,
            "overuse": 100 * float((self.ranks[:, 0] == 0).mean()),
            "ending": 100 * float(self.endings.mean()),
        }


def try_pattern(
    model: ChordTransformer, pattern: Pattern, passages: Sequence[TrainingPassage], adapters: Sequence[Adapter | None]
) -> list[Trial]:
    """A trial for each adapter, from the symbols alone."""
    reading, size = read_passages(model, passages), len(pattern.chords)
    last = np.flatnonzero([len(passage.chords) - heard <= size for passage, heard, _ in reading.places])
    states, truth = reading.states.select(last), reading.following[last, CHORD_CLASS]
    trials = []
    for adapter in adapters:
        prediction = model.readout(states, adapter)
        scores = prediction.going_on()
        ranks, chances = rank_of(scores, truth), np.exp(scores[np.arange(len(truth)), truth])
        endings = np.exp(prediction.classes[size :: size + 1, BOUNDARY])
        trials.append(Trial(ranks.reshape(-1, size + 1)[:, :-1], chances.reshape(-1, size + 1)[:, :-1], endings))
    return trials
