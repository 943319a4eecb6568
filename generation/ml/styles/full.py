"""Fine-tuning every weight with the plain loss, as the published method does. It is here to compare adapters with."""

import numpy as np
import torch

from ..training import torch_operations
from ..training.examples import Example
from ..training.loss import batch_loss
from ..transformer import ChordTransformer
from .passages import strategy_passages
from .recipe import Recipe
from .training import ordinary_music

_STEPS = 40
_PASSAGES_A_STEP = 12
_LEARNING_RATE = 3e-4


def train_fully(model: ChordTransformer, recipe: Recipe) -> ChordTransformer:
    rng = np.random.default_rng(recipe.seed)
    torch.manual_seed(recipe.seed)
    passages = list(strategy_passages(model, recipe, ordinary_music(model)[0], rng))
    weights = {name: torch.tensor(weight, requires_grad=True) for name, weight in model.weights.items()}
    learner = ChordTransformer(model.config, weights, torch_operations)
    optimizer = torch.optim.Adam(weights.values(), _LEARNING_RATE)
    for _ in range(_STEPS):
        chosen = rng.integers(len(passages), size=_PASSAGES_A_STEP)
        optimizer.zero_grad()
        encoded = (passages[index].encoded(rng) for index in chosen)
        batch_loss(
            learner, [Example(rows, conditioning, False, conditioning.timed) for rows, conditioning in encoded]
        ).backward()
        optimizer.step()
    return ChordTransformer(model.config, {name: weight.detach().numpy() for name, weight in weights.items()})
