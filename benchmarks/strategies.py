"""The three teaching strategies on the reference case: how often each yields the target, and how well it predicts."""

import argparse
from pathlib import Path
from typing import Any

from generation.ml.styles.patterns import Pattern, patterns_of

from benchmarks.style_cases import held_out_tunes, recipe_for
from generation.corpus import Tune
from generation.ml.adapters import Adapter
from generation.ml.sampling import sample_progressions
from generation.ml.styles.recipe import STRATEGIES, gram_of
from generation.ml.styles.training import train_style
from generation.ml.training.scoring import predict, scored_pieces, summarise
from generation.ml.transformer import ChordTransformer
from generation.ml.weights import BASE_WEIGHTS, load_model

_SAMPLES, _CHORDS = 100, 20
# At a threshold of 0 the style chooses every chord.
_THRESHOLDS = {"from scratch": 0, "KL 1": 1, "KL 3": 3, "KL 5": 5}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--weights", type=Path, default=BASE_WEIGHTS, help="for accuracy, ones from `train` without --all"
    )


def targets_generated(model: ChordTransformer, adapter: Adapter | None, threshold: float, pattern: Pattern) -> int:
    """In any key, after any chord."""
    size, wanted = len(pattern.chords), gram_of(pattern.chords)
    samples = sample_progressions(model, _SAMPLES, _CHORDS, 0, adapter, threshold)
    return sum(gram_of(chords[start : start + size]) == wanted for chords in samples for start in range(len(chords)))


def run(args: argparse.Namespace) -> dict[str, Any]:
    model, recipe = load_model(args.weights), recipe_for("reference")
    (pattern,) = patterns_of(recipe)
    data = {"own piece": scored_pieces([Tune(recipe.pieces[0])])}
    if args.data:
        data["corpus"] = scored_pieces(held_out_tunes(args.data))
    adapters = {strategy: train_style(model, recipe_for("reference", strategy)).adapter() for strategy in STRATEGIES}
    figures: dict[str, Any] = {"trained_on": model.trained_on}
    for name, adapter in {"base": None, **adapters}.items():
        counts = {way: targets_generated(model, adapter, limit, pattern) for way, limit in _THRESHOLDS.items()}
        figures[name] = {"targets": counts} | {
            on: summarise(predict(model, each, adapter)) for on, each in data.items()
        }
    return figures
