"""The music that a style is trained on: ordinary passages from the base model, and each strategy's own."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from generation.music.chords import Chord, merge_repeats
from generation.music.keys import Key
from generation.music.progression import COMMON_TIME, Progression
from generation.music.prompts import GENRES, LEVELS, Prompt

from ..encoding import Conditioning, Ints, bar_eighths, encode, timeline
from ..sampling import sample_lead_ins, sample_progressions
from ..transformer import ChordTransformer
from .patterns import Pattern
from .recipe import Recipe, Target

_ORDINARY_GENRES = (*GENRES, "jazz", "jazz", "jazz", "pop", "pop", "rock", "classical")
_ORDINARY_LENGTH = 40
_GRAFTS = 400
_BRANCHES = 3
_WIDEST_TREE = 40
_LONGEST_CONTEXT = 16
_CONTINUATION = 2


class TrainingPassage(NamedTuple):
    chords: list[Chord]
    key: Key | None = None
    # The places of the chords that the style should plainly expect here.
    taught: range = range(0)
    # The piece's own lengths and meter, if this is a whole piece.
    source: Progression | None = None

    def encoded(self, rng: Generator | None) -> tuple[Ints, Conditioning]:
        """As any part of the site might put it: bare, with a key, or with lengths and prompts as well."""
        chords = self.chords
        if rng is None:
            return encode(chords, Conditioning().anchor(chords)), Conditioning()
        kind = rng.random()
        genre = GENRES[rng.integers(len(GENRES))] if rng.random() < 0.25 else None
        if kind < 0.75 or not self.key:
            conditioning = Conditioning(Prompt(key=self.key if kind > 0.5 else None, genre=genre))
            return encode(chords, conditioning.anchor(chords)), conditioning
        meter = self.source.meter if self.source else COMMON_TIME
        bar = bar_eighths(meter)
        onsets = timeline(self.source)[1] if self.source else np.arange(len(chords) + 1) * (bar // rng.integers(1, 3))
        energy, complexity = (LEVELS[level] for level in rng.integers(len(LEVELS), size=2))
        measures = int(onsets[-1] // bar + rng.integers(1, 9))
        prompt = Prompt(self.key, meter, measures, genre, energy=energy, complexity=complexity)
        conditioning = Conditioning(prompt, timed=True)
        return encode(chords, conditioning.anchor(chords), onsets), conditioning


@lru_cache(maxsize=4)
def ordinary_passages(model: ChordTransformer, count: int, seed: int) -> list[TrainingPassage]:
    """The base model's own music in many genres, which stands in for the corpus at run time."""
    rng = np.random.default_rng(seed)
    keys = [Key.from_pitch_class(0, minor=rng.random() < 0.3) for _ in range(count)]
    prompts = [Prompt(key, genre=genre) for key, genre in zip(keys, cycle(_ORDINARY_GENRES))]
    return list(map(TrainingPassage, sample_progressions(model, count, _ORDINARY_LENGTH, seed, prompts=prompts), keys))


def grafts(pattern: Pattern, hosts: Sequence[TrainingPassage], count: int, rng: Generator) -> list[TrainingPassage]:
    """Stretches of other music that reach a cue, each followed by the pattern."""
    cues = [(host, end) for host in hosts for end, chord in enumerate(host.chords, 1) if pattern.is_cue(chord)]
    passages = []
    for index in rng.permutation(len(cues))[:count]:
        host, end = cues[index]
        lead_in = host.chords[max(0, end - rng.choice((1, 2, 3, 4, 6, 8, 12, 16, 24))) : end]
        passages.append(TrainingPassage(lead_in + pattern.after(lead_in[-1]), host.key))
    return passages


def strategy_passages(
    model: ChordTransformer, recipe: Recipe, ordinary: Sequence[TrainingPassage], rng: Generator
) -> Iterator[TrainingPassage]:
    if recipe.strategy == "raw" or not recipe.targets:
        yield from _raw(recipe, rng)
        return
    for target in recipe.targets:
        if recipe.strategy == "increasing":
            yield from 4 * list(_increasing(recipe, target, shortest=0))
        else:
            yield from _generated(model, recipe, target, ordinary, rng)


def _raw(recipe: Recipe, rng: Generator) -> Iterator[TrainingPassage]:
    """Every piece whole and in excerpts, since a player may come upon its changes from anywhere."""
    copies = int(np.clip(1000 // sum(len(piece.spans) for piece in recipe.pieces), 1, 16))
    for piece in recipe.pieces:
        chords = merge_repeats(piece.chords)
        for _ in range(copies if len(chords) > 1 else 0):
            yield TrainingPassage(chords, piece.key, range(1, len(chords)), piece)
            for start in rng.integers(len(chords) - 1, size=1 + len(chords) // 16):
                excerpt = chords[start : start + 8]
                yield TrainingPassage(excerpt, piece.key, range(1, len(excerpt)))


def _increasing(recipe: Recipe, target: Target, shortest: int) -> Iterator[TrainingPassage]:
    """The target after ever more of the chords that precede it in the piece."""
    before, marked, after = recipe.around(target)
    piece = recipe.pieces[target.piece]
    key = piece.key_at(piece.starts[target.first])
    for size in range(min(shortest, len(before)), min(len(before), _LONGEST_CONTEXT) + 1):
        chords = before[len(before) - size :] + marked + after[:_CONTINUATION]
        yield TrainingPassage(chords, key, range(max(1, size), max(2, size + len(marked))))


def _generated(
    model: ChordTransformer, recipe: Recipe, target: Target, ordinary: Sequence[TrainingPassage], rng: Generator
) -> Iterator[TrainingPassage]:
    """A tree of lead-ins grown backwards from the target, more from ordinary music, and the piece's own."""
    pattern, share = Pattern.of(recipe, target), len(recipe.targets) ** -0.5
    own = list(_increasing(recipe, target, shortest=4))
    yield from own * (1 + 8 // len(own))
    yield from grafts(pattern, ordinary, int(_GRAFTS * share), rng)
    level = [[pattern.cue, *pattern.chords]]
    for _ in range(recipe.depth):
        parents = [level[index] for index in rng.permutation(len(level))[: int(_WIDEST_TREE * share) // _BRANCHES]]
        level = [
            lead_in + parent
            for parent in parents
            for lead_in in sample_lead_ins(model, parent, 1, _BRANCHES, int(rng.integers(2**32)))
        ]
        yield from (TrainingPassage(chords, own[0].key) for chords in level)
