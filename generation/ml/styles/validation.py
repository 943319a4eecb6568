"""Holding pieces back: a manner counts only as far as it helps on pieces that it was not learned from."""

from collections.abc import Callable, Sequence

import numpy as np

from generation.music.chords import merge_repeats
from generation.music.progression import Progression
from generation.music.taught import gram_of

from ..adapters import manner_change, with_manner
from ..encoding import Ints
from ..operations import Floats, pick
from ..transformer import ChordTransformer
from .manner import STEPS, Choices, learn_classes

_RUN = 5
_FOLDS, _TRIAL_STEPS, _TRIAL_POSITIONS = 4, 12, 1500
_WEIGHTS = np.array([0.25, 0.5, 0.75, 1.0, 1.25], np.float32)


def tunes_of(pieces: Sequence[Progression]) -> Ints:
    """A number for each piece, from 0, shared by versions of one tune: those with half their runs of chords alike."""
    runs = []
    for chords in (merge_repeats(piece.chords) for piece in pieces):
        runs.append({gram_of(chords[start : start + _RUN]) for start in range(max(1, len(chords) - _RUN + 1))})
    tunes: list[int] = []
    for place, own in enumerate(runs):
        alike = (tunes[other] for other in range(place) if 4 * len(own & runs[other]) >= len(own) + len(runs[other]))
        tunes.append(next(alike, max(tunes, default=-1) + 1))
    return np.array(tunes)


def learn_validated(
    model: ChordTransformer, choices: Choices, tunes: Ints, watch: Callable[[float], None] = lambda loss: None
) -> dict[str, Floats]:
    """The tensors that choose a chord's root and family, weighted by how well they carry over to other tunes."""
    weight = _earned_weight(model, choices, tunes)
    return {name: weight * tensor for name, tensor in learn_classes(model, choices, STEPS, watch).items()}


def _earned_weight(model: ChordTransformer, choices: Choices, tunes: Ints) -> float:
    """The mean of the weights on trial, each counted by how likely it makes the held-back chords."""
    bare = np.flatnonzero(~choices.timed)
    trial = choices.select(bare[:: 1 + len(bare) // _TRIAL_POSITIONS])
    trial = trial._replace(weights=2 * trial.weights)
    folds, scores = np.unique(tunes[trial.pieces], return_inverse=True)[1] % _FOLDS, np.zeros(len(_WEIGHTS))
    for fold in set(folds) if folds.any() else ():
        held, learned = trial.select(folds == fold), learn_classes(model, trial.select(folds != fold), _TRIAL_STEPS)
        change = manner_change(learned, held.inputs, held.frames, held.evidence)
        for place, weight in enumerate(_WEIGHTS):
            chances = pick(with_manner(held.base, weight * change), held.chords[:, :1])[:, 0]
            scores[place] += np.log(chances) @ held.weights
    return float(np.average(_WEIGHTS, weights=np.exp(scores - scores.max())))
