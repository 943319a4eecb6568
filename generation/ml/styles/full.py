"""Fine-tuning every weight with the plain loss, as the published method does. It is here to compare styles with."""

import numpy as np
import torch

from generation.music.chords import merge_repeats

from ..config import WINDOW
from ..training import torch_operations
from ..training.examples import Example
from ..training.loss import batch_loss
from ..transformer import ChordTransformer
from .contexts import Context, strategy_contexts
from .passages import background
from .recipe import Recipe

_STEPS = 40
_PASSAGES_A_STEP = 12
_LEARNING_RATE = 3e-4


def train_fully(
    model: ChordTransformer, recipe: Recipe, steps: int = _STEPS, rate: float = _LEARNING_RATE
) -> ChordTransformer:
    rng = np.random.default_rng(recipe.seed)
    torch.manual_seed(recipe.seed)
    passages = [Context(merge_repeats(piece.chords)[:WINDOW], piece.key) for piece in recipe.manner_pieces]
    if recipe.taught:
        passages += strategy_contexts(model, recipe, background(model)[0], rng)
    weights = {name: torch.tensor(weight, requires_grad=True) for name, weight in model.weights.items()}
    learner = ChordTransformer(model.config, weights, torch_operations)
    optimizer = torch.optim.Adam(weights.values(), rate)
    for _ in range(steps):
        chosen = rng.integers(len(passages), size=_PASSAGES_A_STEP)
        optimizer.zero_grad()
        encoded = (passages[index].encoded(rng) for index in chosen)
        batch_loss(
            learner, [Example(rows, conditioning, False, conditioning.timed) for rows, conditioning in encoded]
        ).backward()
        optimizer.step()
    return ChordTransformer(model.config, {name: weight.detach().numpy() for name, weight in weights.items()})
