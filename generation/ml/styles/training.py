"""Training a style from its recipe: the manner of its unmarked pieces, and its passages."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from generation.music.habits import Habits

from ..adapters import Adapter
from ..operations import Floats
from ..transformer import ChordTransformer
from . import manner, passages
from .files import TrainedStyle, foundation
from .recipe import Recipe
from .rehearsal import rehearse
from .validation import learn_validated, tunes_of

# Called with the share done and what is under way. It may raise to cancel.
Progress = Callable[[float, str], None]


def habits_of(model: ChordTransformer, recipe: Recipe) -> Habits:
    """A piece that is there only for its passages gives settings, but no ways to open and close."""
    pieces = recipe.manner_pieces or recipe.pieces
    habits = Habits.of(pieces)
    if not recipe.manner_pieces:
        return replace(habits, openings=(), closings=(), chord_count=0)
    return replace(habits, genre=manner.nearest_genre(model, pieces)) if habits.leads else habits


def train_style(
    model: ChordTransformer, recipe: Recipe, progress: Progress = lambda share, stage: None
) -> TrainedStyle:
    tensors: dict[str, Floats] = {}
    losses: list[float] = []
    steps = manner.STEPS * bool(recipe.manner_pieces) + passages.STEPS * bool(recipe.passages)

    def watch(loss: float) -> None:
        losses.append(loss)
        progress(0.3 + 0.7 * len(losses) / steps, "Learning")

    progress(0.0, "Listening")
    habits = habits_of(model, recipe)
    if recipe.manner_pieces:
        choices = manner.read_choices(model, recipe.manner_pieces, habits)
        tensors |= learn_validated(model, choices, tunes_of(recipe.manner_pieces), watch)
        tensors |= manner.learn_fields(choices)
        progress(0.3 + 0.7 * len(losses) / steps, "Rehearsing")
        tensors["rehearsal"] = rehearse(model, Adapter(tensors, habits=habits), recipe.manner_pieces, recipe.seed)
    curve = len(losses)
    if recipe.passages:
        tensors["passages"] = passages.learn_passages(model, recipe, np.random.default_rng(recipe.seed), watch)
    # Rounded as in the file, so that a style sounds the same before and after it is saved.
    rounded = {name: tensor.astype(np.float16).astype(np.float32) for name, tensor in tensors.items()}
    return TrainedStyle(rounded, foundation(model), recipe, habits, recipe.passages, losses[: curve or None])
