"""Learning where taught passages fit: at each position, the chance of each of their chords, or of none."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from ..adapters import style_inputs
from ..operations import Floats
from ..transformer import ChordTransformer
from .contexts import ANYWHERE, Context, ordinary_music, strategy_contexts
from .cues import Cues
from .fitting import cross_entropy, fit
from .reading import Guesses, read_guesses
from .recipe import Recipe

STEPS = 40
_ORDINARY_PIECES = 64
_ONCE_STARTED = 0.96
# Before it has learned anything, a style gives each of its passages' chords these log odds.
_UNTRAINED = -8.0
_SPREAD, _CONSTANT_SPREAD = 0.35, 1.0


@lru_cache(maxsize=1)
def background(model: ChordTransformer) -> tuple[list[Context], list[Guesses]]:
    """Ordinary music, where a passage should mostly keep quiet. It is the same for every style, and so is read once."""
    contexts, rng = ordinary_music(model, _ORDINARY_PIECES, seed=0), np.random.default_rng(0)
    return contexts, list(read_guesses(model, [context.encoded(rng) for context in contexts]))


def learn_passages(model: ChordTransformer, recipe: Recipe, rng: Generator, watch: Callable[[float], None]) -> Floats:
    """[2D + 1, S] weights for the log odds of each of the passages' chords."""
    cues, (ordinary, heard) = Cues(recipe.passages), background(model)
    contexts = list(strategy_contexts(model, recipe, ordinary, rng))
    # Raw and increasing context teach from the piece alone, so other cues say nothing for or against the passage.
    elsewhere = ANYWHERE if recipe.strategy == "generated" else np.nan
    own = read_guesses(model, [context.encoded(rng) for context in contexts])
    parts = [
        *(_labelled(guesses, ordinary, cues, elsewhere) for guesses in heard),
        *(_labelled(guesses, contexts, cues, elsewhere) for guesses in own),
    ]
    inputs, wanted = map(np.concatenate, zip(*parts, strict=True))
    centre = np.append(inputs[:, :-1].mean(0), np.float32(0))
    inputs -= centre
    weights = np.ones(len(inputs), np.float32)

    def objective(parameters: Floats) -> tuple[float, Floats]:
        loss, pull = cross_entropy(np.pad(inputs @ parameters + _UNTRAINED, ((0, 0), (0, 1))), wanted, weights)
        return loss, inputs.T @ pull[:, :-1]

    spreads = np.full((inputs.shape[1], len(cues.steps)), _SPREAD, np.float32)
    spreads[-1] = _CONSTANT_SPREAD
    learned = fit(objective, spreads, STEPS, lambda loss: watch(loss / len(inputs)))
    learned[-1] += _UNTRAINED - centre @ learned
    return learned


def _labelled(guesses: Guesses, contexts: Sequence[Context], cues: Cues, elsewhere: float) -> tuple[Floats, Floats]:
    """The inputs, and [N, S + 1] chances to aim for, the last being none of the passages' chords."""
    states = guesses.prediction.states
    wanted = np.zeros((len(guesses.heard), len(cues.steps) + 1), np.float32)
    for position, step, played, (chord_class, *_) in cues.at(states):
        context = contexts[guesses.pieces[position]]
        shown = context.start == guesses.heard[position] and guesses.following[position, 0] == chord_class
        wanted[position, step] = _ONCE_STARTED if played else context.chance if shown else elsewhere
    wanted *= _ONCE_STARTED / np.maximum(wanted.sum(1, keepdims=True), _ONCE_STARTED)
    wanted[:, -1] = 1 - wanted.sum(1)
    known = ~np.isnan(wanted[:, -1])
    return style_inputs(states, guesses.prediction.features)[known], wanted[known]
