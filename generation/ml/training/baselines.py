"""Two counting baselines: a back-off 4-gram on relative roots, and the same plus repeats within the piece."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from generation.corpus.tune import Tune

from ..encoding import BOUNDARY, CHORD_CLASS, FAMILY_COUNT, SEEN_FROM, encode, timeline
from ..ranking import rank_of
from .scoring import Floats, Predictions, ScoredPiece

_CONTEXT = 3
_REPEAT_CONTEXTS = (0, 1, 2, 3, 5, 8)
# How many counts of the shorter context's opinion stand against a repeat's; chosen on the validation split.
_REPEAT_PRIORS = (60.0, 3.0, 1.5, 1.0, 1.0, 1.0)
Counts = defaultdict[tuple[int, ...], Counter[int]]


def _relative(classes: Sequence[int], root: int) -> tuple[int, ...]:
    return tuple((chord_class - root * FAMILY_COUNT) % BOUNDARY for chord_class in classes)


def _blend(counts: Counter[int], shorter: Floats, prior: float) -> Floats:
    blended = shorter * prior
    blended[list(counts)] += list(counts.values())
    return blended / (counts.total() + prior)


class CountingBaseline:
    def __init__(self, tunes: Sequence[Tune]) -> None:
        self.counts: Counts = defaultdict(Counter)
        for tune in tunes:
            classes = encode(timeline(tune.progression)[0], 0)[1:, CHORD_CLASS].tolist()
            for place in range(1, len(classes)):
                *context, following = _relative(
                    classes[max(0, place - _CONTEXT) : place + 1], classes[place - 1] // FAMILY_COUNT
                )
                for start in range(len(context) + 1):
                    self.counts[tuple(context[start:])][following] += 1

    def predict(self, pieces: Sequence[ScoredPiece], *, repeats: bool) -> Predictions:
        rows, truth = [], []
        for piece in pieces:
            classes = piece.rows[1:, CHORD_CLASS].tolist()
            within: Counts = defaultdict(Counter)
            within[()][classes[0]] += 1
            for place in range(1, len(classes)):
                probabilities = self._four_gram(classes[max(0, place - _CONTEXT) : place])
                for size, prior in zip(_REPEAT_CONTEXTS, _REPEAT_PRIORS, strict=True):
                    if repeats and size <= place:
                        counts = within[tuple(classes[place - size : place])]
                        probabilities = _blend(counts, probabilities, prior)
                        counts[classes[place]] += 1
                rows.append(probabilities)
                truth.append(classes[place])
        table, right = np.array(rows), np.array(truth)
        return Predictions(rank_of(table, right), -np.log(table[np.arange(len(right)), right]), table.max(1))

    def _four_gram(self, classes: Sequence[int]) -> Floats:
        """Witten-Bell interpolation from the shortest context to the longest."""
        root = classes[-1] // FAMILY_COUNT
        context = _relative(classes, root)
        probabilities: Floats = np.full(BOUNDARY, 1 / BOUNDARY)
        for start in range(len(context), -1, -1):
            if counts := self.counts.get(context[start:]):
                probabilities = _blend(counts, probabilities, 3 * len(counts))
        return probabilities[SEEN_FROM[root, :BOUNDARY]]
