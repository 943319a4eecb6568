"""The three ways of teaching a passage, on the weights alone, beside the cue rule with no training at all."""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.style_cases import CASES, held_out_tunes, passages_into, recipe_for
from generation.ml.adapters import Adapter
from generation.ml.composing.takes import write_takes
from generation.ml.sampling import sample_progressions
from generation.ml.styles.measures import try_passage
from generation.ml.styles.recipe import STRATEGIES
from generation.ml.styles.training import train_style
from generation.ml.transformer import ChordTransformer
from generation.ml.weights import BASE_WEIGHTS, load_model
from generation.music.briefs import Brief
from generation.music.chords import merge_repeats
from generation.music.taught import TaughtPassage

_SAMPLES, _CHORDS = 100, 20
_THRESHOLDS = (None, 1, 3, 5)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", type=Path, default=BASE_WEIGHTS)


def ways_of_teaching(model: ChordTransformer, case: str) -> dict[str, Adapter | None]:
    trained = {strategy: train_style(model, recipe_for(case, strategy)).adapter() for strategy in STRATEGIES}
    return {
        "untaught": None,
        **{f"{strategy}, weights alone": adapter._replace(by_rule=False) for strategy, adapter in trained.items()},
        "the rule, untrained": trained["generated"]._replace(tensors={}),
        "generated, with the rule": trained["generated"],
    }


def reached(model: ChordTransformer, adapter: Adapter, passage: TaughtPassage, threshold: int | None) -> dict[str, int]:
    """How many of 100 samples of 20 chords, and of 100 takes of 8 bars, play the passage."""
    samples = sample_progressions(model, _SAMPLES, _CHORDS, 0, adapter, threshold or 0)
    briefs = (Brief.filled(takes=4, seed=seed, threshold=threshold) for seed in range(_SAMPLES // 4))
    takes = [
        merge_repeats(take.progression.chords) for each in briefs for take in write_takes(each, None, adapter, model)
    ]
    return {
        name: sum(bool(passage.places_in(chords)) for chords in music)
        for name, music in {"samples": samples, "takes": takes}.items()
    }


def run(args: argparse.Namespace) -> dict[str, Any]:
    model = load_model(args.weights)
    style = train_style(model, recipe_for("reference"))
    figures: dict[str, Any] = {
        "thresholds": {str(limit): reached(model, style.adapter(), style.passages[0], limit) for limit in _THRESHOLDS}
    }
    if args.data:
        tunes, trials = held_out_tunes(args.data), []
        for case in CASES:
            ways = ways_of_teaching(model, case)
            for passage in recipe_for(case).passages:
                trials.append(try_passage(model, passage, passages_into(passage, tunes), list(ways.values())))
        figures["mean over the passages"] = {
            name: dict(zip(column[0]._fields, map(mean, zip(*column, strict=True)), strict=True))
            for name, column in zip(ways, zip(*trials, strict=True), strict=True)
        }
    return figures
