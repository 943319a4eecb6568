"""Training a style's adapter. The transformer reads each passage once; every step after that runs the readout alone."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..adapters import Adapter
from ..encoding import BOUNDARY, FIELD_SIZES, Ints
from ..readout import HiddenStates, Readout
from ..training import torch_operations
from ..transformer import ChordTransformer
from .files import TrainedStyle, adapter_shapes
from .lessons import EXPECT, GO_ON, KEEP, OFFER, CachedStates, Lesson, plan_lesson, read_passages
from .passages import TrainingPassage, ordinary_passages, strategy_passages
from .patterns import patterns_of
from .recipe import Recipe

# Called with the share done and what is under way. It may raise to cancel.
Progress = Callable[[float, str], None]

_ORDINARY_PIECES = 128
_STEPS = 120
_MOST_STEPS = 1200
_LEARNING_RATE = 0.012
# For each purpose: positions in a batch, and their weight in the loss.
_BATCH = {KEEP: (128, 3.0), OFFER: (40, 1.2), EXPECT: (56, 1.2), GO_ON: (16, 0.2)}
_OFFER_WEIGHT, _ENDING_WEIGHT = 0.1, 0.1
# Fields are judged at every so many positions of a batch.
_FIELD_STRIDE = 3


@lru_cache(maxsize=1)
def ordinary_music(model: ChordTransformer) -> tuple[list[TrainingPassage], CachedStates]:
    """The same for every style, so a worker prepares it once."""
    passages = ordinary_passages(model, _ORDINARY_PIECES, seed=0)
    return passages, read_passages(model, passages, np.random.default_rng(0))


def train_style(
    model: ChordTransformer, recipe: Recipe, progress: Progress = lambda share, stage: None
) -> TrainedStyle:
    rng = np.random.default_rng(recipe.seed)
    progress(0.0, "Gathering lead-ins")
    lesson = _lesson(model, recipe, rng)
    positions = {purpose: np.flatnonzero(lesson.purposes == purpose) for purpose in _BATCH}
    drawn = {purpose: size for purpose, (size, _) in _BATCH.items() if len(positions[purpose])}
    weights = torch.tensor([_BATCH[p][1] / size for p, size in drawn.items() for _ in range(size)])
    steps = int(np.clip(len(positions[EXPECT]) // 8, _STEPS, _MOST_STEPS))

    torch.set_num_threads(1)
    readout = Readout({name: torch.from_numpy(weight) for name, weight in model.weights.items()}, torch_operations)
    tensors = {
        name: torch.tensor(rng.normal(0, shape[0] ** -0.5 * name.endswith(".a"), shape), dtype=torch.float32)
        for name, shape in adapter_shapes(model.config).items()
    }
    optimizer = torch.optim.Adam(
        [tensor.requires_grad_() for tensor in tensors.values()], betas=(0.9, 0.97), fused=True
    )
    losses = []
    for step in range(steps):
        progress(0.2 + 0.8 * step / steps, "Learning")
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / 10, 1, 1.5 * (1 - step / steps))
        batch = np.concatenate([rng.choice(positions[purpose], size) for purpose, size in drawn.items()])
        loss = _loss(readout, Adapter(tensors), lesson, batch, weights)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    # Rounded as in the file, so that a style sounds the same before and after it is saved.
    trained = {name: tensor.detach().half().float().numpy() for name, tensor in tensors.items()}
    return TrainedStyle(trained, model.digest, recipe, losses)


def _lesson(model: ChordTransformer, recipe: Recipe, rng: np.random.Generator) -> Lesson:
    ordinary, background = ordinary_music(model)
    own = read_passages(model, list(strategy_passages(model, recipe, ordinary, rng)), rng)
    reading = CachedStates(
        HiddenStates.join([background.states, own.states]),
        np.concatenate([background.following, own.following]),
        background.places + own.places,
    )
    lesson = plan_lesson(model, reading, patterns_of(recipe))
    if recipe.strategy != "generated":
        # These strategies teach from the piece alone, so ordinary music says nothing for or against the target.
        purposes = lesson.purposes[: len(background.places)]
        purposes[purposes != KEEP] = -1
        lesson.offers[:] = 0
    return lesson


def _divergence(wanted: np.ndarray, scores: Tensor) -> Tensor:
    """[N] KL(wanted ‖ ours)."""
    return torch.from_numpy(np.vecdot(wanted, np.log(wanted + 1e-9))) - (torch.from_numpy(wanted) * scores).sum(-1)


def _loss(readout: Readout, adapter: Adapter, lesson: Lesson, batch: Ints, weights: Tensor) -> Tensor:
    parts = lesson.states.select(batch)
    states = HiddenStates._make([*map(torch.from_numpy, parts[:4]), *parts[4:]])
    prediction = readout.before_offers(states, adapter)
    offers, wanted_offers = readout.offers(states, adapter), torch.from_numpy(lesson.offers[batch])
    misplaced = functional.binary_cross_entropy_with_logits(offers, wanted_offers, reduction="none").sum(1)
    loss = (_divergence(lesson.classes[batch], prediction.classes) + _OFFER_WEIGHT * misplaced) @ weights
    # An ending is so unlikely that the divergence hardly feels it, so its log probability is held down directly.
    wanted_endings = torch.from_numpy(np.log(lesson.classes[batch, BOUNDARY] + 1e-9))
    loss = loss + _ENDING_WEIGHT * (prediction.classes[:, BOUNDARY] - wanted_endings).relu() @ weights
    some = slice(None, None, _FIELD_STRIDE)
    prediction, batch = prediction.select(some), batch[some]
    for field, wanted in zip(FIELD_SIZES, lesson.fields, strict=True):
        scores = readout.next_field(prediction, lesson.chords[batch, None, :field])[:, 0]
        loss = loss + _divergence(wanted[batch], scores) @ weights[some]
    return loss


def warm_up(model: ChordTransformer) -> None:
    """Do ahead of time the work that the first style in a process would otherwise wait for."""
    ordinary_music(model)
    # The first optimizer imports much of torch.
    torch.optim.Adam([torch.zeros(1)])
