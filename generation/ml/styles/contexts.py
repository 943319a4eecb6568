"""The music in which a passage is shown: each strategy's own, and ordinary music from the base model."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from generation.music.chords import Chord, merge_repeats
from generation.music.keys import Key
from generation.music.progression import COMMON_TIME
from generation.music.prompts import GENRES, LEVELS, Prompt
from generation.music.taught import TaughtPassage

from ..encoding import Conditioning, bar_eighths, encode
from ..sampling import sample_lead_ins, sample_progressions
from ..transformer import ChordTransformer
from .reading import Encoded
from .recipe import Recipe, Target

_ORDINARY_GENRES = (*GENRES, "jazz", "jazz", "jazz", "pop", "pop", "rock", "classical")
_ORDINARY_LENGTH = 32
_GRAFTS = 200
_BRANCHES = 3
_WIDEST_TREE = 18
_LONGEST_CONTEXT = 16
_CONTINUATION = 2
_COPIES = 4
# How likely a passage should be to start: in its own piece, after a lead-in made for it, and after any other cue.
_AT_HOME, _WHERE_IT_FITS, ANYWHERE = 0.6, 0.2, 0.11


class Context(NamedTuple):
    chords: list[Chord]
    key: Key | None = None
    # After how many of the chords the passage starts, and how likely that should be.
    start: int = 0
    chance: float = 0.0

    def encoded(self, rng: Generator) -> Encoded:
        """As any part of the site might put it: bare, with a key, or with lengths and prompts as well."""
        kind = rng.random()
        genre = GENRES[rng.integers(len(GENRES))] if rng.random() < 0.25 else None
        if kind < 0.7 or not self.key:
            return Encoded.of(self.chords, Conditioning(Prompt(key=self.key if kind > 0.45 else None, genre=genre)))
        bar = bar_eighths(COMMON_TIME)
        onsets = np.arange(len(self.chords) + 1) * (bar // rng.integers(1, 3))
        energy, complexity = (LEVELS[level] for level in rng.integers(len(LEVELS), size=2))
        measures = int(onsets[-1] // bar + rng.integers(1, 9))
        prompt = Prompt(self.key, COMMON_TIME, measures, genre, energy=energy, complexity=complexity)
        return Encoded(encode(self.chords, self.key.tonic.pitch_class, onsets), Conditioning(prompt, timed=True))


@lru_cache(maxsize=4)
def ordinary_music(model: ChordTransformer, count: int, seed: int) -> list[Context]:
    """The base model's own music in many genres, which stands in for the corpus at run time."""
    rng = np.random.default_rng(seed)
    keys = [Key.from_pitch_class(0, minor=rng.random() < 0.3) for _ in range(count)]
    prompts = [Prompt(key, genre=genre) for key, genre in zip(keys, cycle(_ORDINARY_GENRES))]
    return list(map(Context, sample_progressions(model, count, _ORDINARY_LENGTH, seed, prompts=prompts), keys))


def grafts(passage: TaughtPassage, hosts: Sequence[Context], count: int, rng: Generator) -> list[Context]:
    """Stretches of other music that reach a cue, each followed by the passage."""
    cues = [(host, end) for host in hosts for end, chord in enumerate(host.chords, 1) if passage.is_cue(chord)]
    contexts = []
    for index in rng.permutation(len(cues))[:count]:
        host, end = cues[index]
        lead_in = host.chords[max(0, end - rng.choice((1, 2, 3, 4, 6, 8, 12, 16, 24))) : end]
        contexts.append(Context(lead_in + passage.after(lead_in[-1]), host.key, len(lead_in), ANYWHERE))
    return contexts


def strategy_contexts(
    model: ChordTransformer, recipe: Recipe, ordinary: Sequence[Context], rng: Generator
) -> Iterator[Context]:
    for target in recipe.taught:
        if recipe.strategy == "raw":
            yield from 4 * _COPIES * [_in_its_piece(recipe, target, 4 * _LONGEST_CONTEXT)]
        elif recipe.strategy == "increasing":
            yield from _COPIES * [_in_its_piece(recipe, target, size) for size in range(1, _LONGEST_CONTEXT + 1)]
        else:
            yield from _generated(model, recipe, target, ordinary, rng)


def _in_its_piece(recipe: Recipe, target: Target, size: int) -> Context:
    """The passage after at most so many of the chords that precede it."""
    (before, _, after), passage = recipe.around(target), recipe.passage(target)
    lead_in = before[-size:] or [passage.cue]
    chords = merge_repeats([*lead_in, *passage.chords, *after[:_CONTINUATION]])
    return Context(chords, passage.key, len(lead_in), _AT_HOME)


def _generated(
    model: ChordTransformer, recipe: Recipe, target: Target, ordinary: Sequence[Context], rng: Generator
) -> Iterator[Context]:
    """A tree of lead-ins grown backwards from the passage, more from ordinary music, and the piece's own."""
    passage, share = recipe.passage(target), len(recipe.taught) ** -0.5
    own = [_in_its_piece(recipe, target, size) for size in range(4, _LONGEST_CONTEXT + 1)]
    yield from own
    yield from grafts(passage, ordinary, int(_GRAFTS * share), rng)
    level = [[passage.cue, *passage.chords]]
    for _ in range(recipe.depth):
        parents = [level[index] for index in rng.permutation(len(level))[: int(_WIDEST_TREE * share) // _BRANCHES]]
        level = [
            lead_in + parent
            for parent in parents
            for lead_in in sample_lead_ins(model, parent, 1, _BRANCHES, int(rng.integers(2**32)))
        ]
        yield from (Context(chords, passage.key, len(chords) - len(passage.chords), _WHERE_IT_FITS) for chords in level)
