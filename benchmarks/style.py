"""Styles: how well they learn a target, what they cost the rest, and their training time beside a plain GPT's."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from generation.ml.styles.patterns import patterns_of

from benchmarks.plain_gpt import TOKENS_A_CHORD, VOCABULARY, PlainGPT
from benchmarks.style_cases import CASES, held_out_tunes, passages_into, recipe_for
from benchmarks.timing import median_ms
from generation.corpus import Tune
from generation.ml.sampling import sample_progressions
from generation.ml.styles.files import STRENGTHS, TrainedStyle
from generation.ml.styles.full import train_fully
from generation.ml.styles.measures import try_pattern
from generation.ml.styles.recipe import Recipe
from generation.ml.styles.training import train_style, warm_up
from generation.ml.training.scoring import predict, scored_pieces, summarise
from generation.ml.transformer import ChordTransformer
from generation.ml.weights import BASE_WEIGHTS, load_model
from generation.music.progression import Progression

_EPOCHS, _KEYS = 50, 18


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--weights", type=Path, default=BASE_WEIGHTS, help="for accuracy, ones from `train` without --all"
    )


def timed_style(model: ChordTransformer, recipe: Recipe) -> tuple[TrainedStyle, dict[str, float]]:
    started = time.perf_counter()
    style = train_style(model, recipe)
    return style, {"seconds": time.perf_counter() - started, "file_kb": len(style.to_bytes()) / 1000}


def plain_gpt_seconds(chords: int) -> float:
    """An epoch is one batch of the piece in every key. Five are timed, and stand for fifty."""
    gpt, tokens = PlainGPT(), torch.randint(VOCABULARY, (_KEYS, TOKENS_A_CHORD * chords + 1))
    optimizer = torch.optim.AdamW(gpt.parameters(), fused=True)

    def epoch() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(gpt(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten()).backward()
        optimizer.step()

    return _EPOCHS * median_ms(epoch, 5) / 1000


def accuracy(model: ChordTransformer, styles: dict[str, TrainedStyle], tunes: Sequence[Tune]) -> dict[str, Any]:
    pieces = scored_pieces(tunes)
    base = summarise(predict(model, pieces))["hits@1"]
    figures = {}
    for case, style in styles.items():
        strengths = {"normal": 1.0} | (STRENGTHS if case == "reference" else {})
        learners = {name: (model, style.adapter(strength)) for name, strength in strengths.items()}
        rows = {}
        for name, (learner, adapter) in {
            "untaught": (model, None),
            **learners,
            **({"every weight": (train_fully(model, recipe_for(case)), None)} if case == "reference" else {}),
        }.items():
            lost = 0.0 if name == "untaught" else base - summarise(predict(learner, pieces, adapter))["hits@1"]
            for number, pattern in enumerate(patterns_of(recipe_for(case))):
                (trial,) = try_pattern(learner, pattern, passages_into(pattern, tunes), [adapter])
                rows[name + ", second target" * number] = trial.figures() | {"top1_lost": lost}
        figures[case] = rows
    return figures


def run(args: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(1)
    model = load_model(args.weights)
    warm_up(model)
    styles, training = {}, {}
    for case in CASES:
        styles[case], training[case] = timed_style(model, recipe_for(case))
    songs = tuple(map(Progression.of_chords, sample_progressions(model, 50, 120, seed=2)))
    training["50 songs"] = timed_style(model, Recipe(songs))[1]
    baseline = plain_gpt_seconds(len(recipe_for("reference").pieces[0].spans))
    figures = {
        "training": training,
        "plain_gpt_seconds": baseline,
        "speedup": baseline / training["reference"]["seconds"],
    }
    if args.data:
        figures |= {"trained_on": model.trained_on, "accuracy": accuracy(model, styles, held_out_tunes(args.data))}
    return figures
