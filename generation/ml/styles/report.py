"""What a style learned, measured only on music that it did not train on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from generation.music.chords import merge_repeats
from generation.music.habits import Habits
from generation.music.progression import Progression
from generation.music.taught import TaughtPassage

from ..adapters import Adapter
from ..transformer import ChordTransformer
from . import manner
from .contexts import Context, grafts, ordinary_music
from .measures import Marks, PassageFigures, mark_guesses, try_passage
from .validation import learn_validated, tunes_of

FEWEST_PIECES, FEWEST_GUESSES = 4, 60
_FOLDS = 5
_GUESSES_A_PIECE = 64


class Guessing(NamedTuple):
    """Hits are in percent, and the loss in nats a chord."""

    first: float
    top_three: float
    loss: float


class HeldOut(NamedTuple):
    """Each piece was guessed by a style that was trained without it."""

    pieces: int
    guesses: int
    before: Guessing
    after: Guessing
    pieces_helped: int
    error: float  # the standard error of the fall in loss, over the pieces


class PassageTrial(NamedTuple):
    before: PassageFigures
    after: PassageFigures
    weights_alone: PassageFigures


def try_held_out(
    model: ChordTransformer,
    pieces: Sequence[Progression],
    habits: Habits,
    progress: Callable[[float], None] = lambda share: None,
) -> HeldOut | None:
    """By cross-validation. None if there is too little music to tell."""
    chords = [merge_repeats(piece.chords)[:_GUESSES_A_PIECE] for piece in pieces]
    tunes = tunes_of(pieces)
    if len(set(tunes)) < FEWEST_PIECES or sum(len(each) - 1 for each in chords) < FEWEST_GUESSES:
        return None
    choices, folds = manner.read_choices(model, pieces, habits), tunes % _FOLDS
    parts = []
    for fold in sorted(set(folds)):
        progress(fold / _FOLDS)
        others = choices.select(folds[choices.pieces] != fold)
        held = np.flatnonzero(folds == fold)
        adapter = Adapter(learn_validated(model, others, tunes))
        marked = mark_guesses(model, [chords[place] for place in held], [None, adapter])
        parts.append([marks._replace(pieces=tunes[held[marks.pieces]]) for marks in marked])
    before, after = (Marks._make(map(np.concatenate, zip(*side, strict=True))) for side in zip(*parts, strict=True))
    falls, sizes = np.bincount(before.pieces, before.losses - after.losses), np.bincount(before.pieces)
    spread = np.square(falls - sizes * falls.sum() / sizes.sum()).sum() * len(sizes) / (len(sizes) - 1)
    helped, error = int((falls > 0).sum()), float(np.sqrt(spread) / sizes.sum())
    return HeldOut(len(sizes), int(sizes.sum()), _guessing(before), _guessing(after), helped, error)


def _guessing(marks: Marks) -> Guessing:
    first, top_three = (100 * float((marks.ranks < top).mean()) for top in (1, 3))
    return Guessing(first, top_three, float(marks.losses.mean()))


def try_elsewhere(model: ChordTransformer, adapter: Adapter, passage: TaughtPassage) -> PassageTrial | None:
    """After other music in other keys. None if its kind of cue never turned up."""
    contexts = grafts(passage, _fresh_music(model), 100, np.random.default_rng(0))
    adapters = [None, adapter, adapter._replace(by_rule=False)]
    return (
        PassageTrial(*try_passage(model, passage, [each.chords for each in contexts], adapters)) if contexts else None
    )


def share_unchanged(model: ChordTransformer, adapter: Adapter) -> float:
    """In percent, how often the first suggestion in ordinary music is still the base's."""
    before, after = mark_guesses(model, [each.chords for each in _fresh_music(model)], [None, adapter])
    return 100 * float((before.first_choices == after.first_choices).mean())


def _fresh_music(model: ChordTransformer) -> list[Context]:
    # Training uses another seed.
    return ordinary_music(model, 48, seed=1)
