"""What a style learned and forgot, as plain JSON. It is tried on fresh music from the base model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from generation.music.chords import Chord, merge_repeats
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.music.symbols import to_symbol

from ..adapters import Adapter
from ..encoding import CHORD_CLASS
from ..sampling import sample_progressions
from ..transformer import ChordTransformer
from .files import TrainedStyle
from .lessons import read_passages
from .measures import try_pattern
from .passages import TrainingPassage, grafts, ordinary_passages
from .patterns import Pattern
from .recipe import Gram, Recipe, Target, gram_of

FORMAT_VERSION = 1
_SAMPLES, _SAMPLE_CHORDS = 100, 20
_EXAMPLES, _EXAMPLE_CHORDS = 3, 8
_LISTED = 8
_CURVE_POINTS = 40


def make_report(model: ChordTransformer, style: TrainedStyle, recipe: Recipe) -> dict[str, Any]:
    """Shares are in percent and ranks count from 1. Chord lists are symbols, moved so that the first root is C.

    targets: each has cue, chords [{symbol, before, after: {rank, probability}}] in the piece itself, and
        elsewhere {before, after: {entry, completion, overuse, ending}}, or None if no cue turned up.
    pieces: {before, after}, how often the pieces' next chord is the first suggestion.
    kept: how often the first suggestion in ordinary music is still the base model's.
    forgotten: [{chords, before, after}], the ordinary changes that lost most probability.
    losses: the training loss from start to end.
    grams: {"2", "4": [{chords, base, style}]}, the share of all such runs in generated music, most gained first.
    examples: progressions, as `Progression.to_dict` gives them.
    """
    adapter = style.adapter()
    # Another seed than training's, so that none of this was trained on.
    ordinary = ordinary_passages(model, 64, seed=1)
    generated = [sample_progressions(model, _SAMPLES, _SAMPLE_CHORDS, recipe.seed, each) for each in (None, adapter)]
    parts = np.array_split(style.losses, min(_CURVE_POINTS, len(style.losses))) if style.losses else []
    return {
        "version": FORMAT_VERSION,
        "targets": [_target(model, adapter, recipe, target, ordinary) for target in recipe.targets],
        "pieces": _pieces(model, adapter, recipe),
        **_forgetting(model, adapter, ordinary),
        "losses": [float(part.mean()) for part in parts],
        "grams": {str(size): _gained(*(_gram_shares(music, size) for music in generated)) for size in (2, 4)},
        "examples": [example.to_dict() for example in _examples(recipe, generated[1])],
    }


def _target(
    model: ChordTransformer, adapter: Adapter, recipe: Recipe, target: Target, ordinary: Sequence[TrainingPassage]
) -> dict[str, Any]:
    pattern = Pattern.of(recipe, target)
    own = TrainingPassage([*recipe.around(target)[0][:-1], pattern.cue, *pattern.chords])
    at_home = dict(zip(("before", "after"), try_pattern(model, pattern, [own], [None, adapter]), strict=True))
    chords = [
        {"symbol": to_symbol(chord)}
        | {
            when: {"rank": int(trial.ranks[0, place]) + 1, "probability": 100 * float(trial.probabilities[0, place])}
            for when, trial in at_home.items()
        }
        for place, chord in enumerate(pattern.chords)
    ]
    elsewhere = None
    if passages := grafts(pattern, ordinary, 100, np.random.default_rng(0)):
        before, after = try_pattern(model, pattern, passages, [None, adapter])
        elsewhere = {"before": before.figures(), "after": after.figures()}
    return {"cue": to_symbol(pattern.cue), "chords": chords, "elsewhere": elsewhere}


def _pieces(model: ChordTransformer, adapter: Adapter, recipe: Recipe) -> dict[str, float]:
    reading = read_passages(
        model, [TrainingPassage(merge_repeats(piece.chords)) for piece in recipe.pieces if piece.chords]
    )
    reading = reading.inner()
    return {
        when: 100
        * float((model.readout(reading.states, each).going_on().argmax(1) == reading.following[:, CHORD_CLASS]).mean())
        for when, each in (("before", None), ("after", adapter))
    }


def _forgetting(model: ChordTransformer, adapter: Adapter, ordinary: Sequence[TrainingPassage]) -> dict[str, Any]:
    reading = read_passages(model, ordinary).inner()
    before, after = (np.exp(model.readout(reading.states, each).going_on()) for each in (None, adapter))
    chances = defaultdict(list)
    for (passage, heard, _), chord_class, was, now in zip(
        reading.places, reading.following[:, CHORD_CLASS], before, after, strict=True
    ):
        chances[gram_of(passage.chords[heard - 1 : heard + 1])].append((was[chord_class], now[chord_class]))
    # A change seen only a few times, or down by a point or two, is noise.
    means = {gram: (100 * np.mean(pairs, 0)).tolist() for gram, pairs in chances.items() if len(pairs) >= 10}
    lost = sorted((now - was, gram, was, now) for gram, (was, now) in means.items() if was - now > 2)
    return {
        "kept": 100 * float((before.argmax(1) == after.argmax(1)).mean()),
        "forgotten": [{"chords": _symbols(gram), "before": was, "after": now} for _, gram, was, now in lost[:5]],
    }


def _symbols(gram: Gram) -> list[str]:
    return [to_symbol(Chord.plain(root, family)) for root, family in gram]


def _gram_shares(music: Sequence[Sequence[Chord]], size: int) -> dict[Gram, float]:
    counts = Counter(
        gram_of(chords[start : start + size]) for chords in music for start in range(len(chords) - size + 1)
    )
    total = counts.total()
    return {gram: 100 * count / total for gram, count in counts.items()}


def _gained(base: dict[Gram, float], style: dict[Gram, float]) -> list[dict[str, Any]]:
    grams = sorted(style, key=lambda gram: base.get(gram, 0) - style[gram])[:_LISTED]
    return [{"chords": _symbols(gram), "base": base.get(gram, 0.0), "style": style[gram]} for gram in grams]


def _examples(recipe: Recipe, generated: Sequence[Sequence[Chord]]) -> list[Progression]:
    """Openings of the generated music, those that reach a target and repeat themselves least first."""
    patterns = [Pattern.of(recipe, target) for target in recipe.targets]

    def interest(chords: Sequence[Chord]) -> tuple[bool, int]:
        reached = any(pattern.just_ended(chords, count) for pattern in patterns for count in range(len(chords)))
        return reached, min(len(set(chords)), 6)

    openings = sorted((chords[:_EXAMPLE_CHORDS] for chords in generated), key=interest, reverse=True)[:_EXAMPLES]
    return [Progression.of_chords(chords, find_key(chords)).spelled() for chords in openings]
