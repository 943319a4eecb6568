"""Two counting baselines: a back-off 4-gram on relative roots, and the same plus repeats within the piece."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from generation.corpus.tune import Tune

from ..encoding import BOUNDARY, FAMILY_COUNT, IDEA, SEEN_FROM, encode, timeline
from ..ranking import rank_of
from .scoring import Floats, Piece, Predictions

_CONTEXT = 3
_REPEAT_CONTEXTS = (0, 1, 2, 3, 5, 8)
# How many counts of the shorter context's opinion stand against a repeat's; chosen on the validation split.
_REPEAT_PRIORS = (60.0, 3.0, 1.5, 1.0, 1.0, 1.0)
Counts = defaultdict[tuple[int, ...], Counter[int]]


def _relative(ideas: Sequence[int], root: int) -> tuple[int, ...]:
    return tuple((idea - root * FAMILY_COUNT) % BOUNDARY for idea in ideas)


def _blend(counts: Counter[int], shorter: Floats, prior: float) -> Floats:
    blended = shorter * prior
    blended[list(counts)] += list(counts.values())
    return blended / (counts.total() + prior)


class CountingBaseline:
    def __init__(self, tunes: Sequence[Tune]) -> None:
        self.counts: Counts = defaultdict(Counter)
        for tune in tunes:
            ideas = encode(timeline(tune.progression)[0], 0)[1:, IDEA].tolist()
            for place in range(1, len(ideas)):
                *context, following = _relative(
                    ideas[max(0, place - _CONTEXT) : place + 1], ideas[place - 1] // FAMILY_COUNT
                )
                for start in range(len(context) + 1):
                    self.counts[tuple(context[start:])][following] += 1

    def predict(self, pieces: Sequence[Piece], *, repeats: bool) -> Predictions:
        rows, truth = [], []
        for piece in pieces:
            ideas = piece.rows[1:, IDEA].tolist()
            within: Counts = defaultdict(Counter)
            within[()][ideas[0]] += 1
            for place in range(1, len(ideas)):
                probabilities = self._four_gram(ideas[max(0, place - _CONTEXT) : place])
                for size, prior in zip(_REPEAT_CONTEXTS, _REPEAT_PRIORS, strict=True):
                    if repeats and size <= place:
                        counts = within[tuple(ideas[place - size : place])]
                        probabilities = _blend(counts, probabilities, prior)
                        counts[ideas[place]] += 1
                rows.append(probabilities)
                truth.append(ideas[place])
        table, right = np.array(rows), np.array(truth)
        return Predictions(rank_of(table, right), -np.log(table[np.arange(len(right)), right]), table.max(1))

    def _four_gram(self, ideas: Sequence[int]) -> Floats:
        """Witten-Bell interpolation from the shortest context to the longest."""
        root = ideas[-1] // FAMILY_COUNT
        context = _relative(ideas, root)
        probabilities: Floats = np.full(BOUNDARY, 1 / BOUNDARY)
        for start in range(len(context), -1, -1):
            if counts := self.counts.get(context[start:]):
                probabilities = _blend(counts, probabilities, 3 * len(counts))
        return probabilities[SEEN_FROM[root, :BOUNDARY]]
