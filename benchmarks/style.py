"""Taught passages: how well they are offered, what they cost the rest, and training time beside a plain GPT's."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.plain_gpt import TOKENS_A_CHORD, VOCABULARY, PlainGPT
from benchmarks.style_cases import CASES, held_out_tunes, passages_into, recipe_for
from benchmarks.timing import median_ms
from generation.corpus import Tune
from generation.ml.adapters import Adapter
from generation.ml.encoding import BASS, FRAME, TENSIONS
from generation.ml.ranking import likeliest
from generation.ml.sampling import sample_progressions
from generation.ml.styles.files import STRENGTHS, TrainedStyle
from generation.ml.styles.full import train_fully
from generation.ml.styles.measures import try_passage
from generation.ml.styles.passages import background
from generation.ml.styles.reading import Encoded, read_guesses
from generation.ml.styles.recipe import MAX_CHORDS, MAX_PIECES, MAX_TARGETS, Recipe, Target
from generation.ml.styles.training import train_style
from generation.ml.training.scoring import predict, scored_pieces, summarise
from generation.ml.transformer import ChordTransformer
from generation.ml.weights import BASE_WEIGHTS, load_model
from generation.music.chords import merge_repeats
from generation.music.progression import Progression
from generation.music.taught import MAX_PASSAGE_CHORDS

_EPOCHS, _KEYS = 50, 18
_SUGGESTED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", type=Path, default=BASE_WEIGHTS)


def timed_style(model: ChordTransformer, recipe: Recipe) -> tuple[TrainedStyle, dict[str, float]]:
    started = time.process_time()
    style = train_style(model, recipe)
    return style, {"cpu_seconds": time.process_time() - started, "file_kb": len(style.to_bytes()) / 1000}


def largest_recipe(model: ChordTransformer) -> Recipe:
    """Of music that repeats little, which is the most work."""
    size = MAX_CHORDS // MAX_PIECES
    phrases = [chord for chords in sample_progressions(model, 20 * MAX_PIECES, 8, seed=2) for chord in chords]
    pieces = tuple(Progression.of_chords(phrases[place * size :][:size]) for place in range(MAX_PIECES))
    return Recipe(
        pieces, tuple(Target(0, first, first + MAX_PASSAGE_CHORDS - 1) for first in range(1, 1 + MAX_TARGETS)), depth=8
    )


def plain_gpt_seconds(chords: int) -> float:
    """An epoch is one batch of the piece in every key. Five are timed, and stand for fifty."""
    gpt, tokens = PlainGPT(), torch.randint(VOCABULARY, (_KEYS, TOKENS_A_CHORD * chords + 1))
    optimizer = torch.optim.AdamW(gpt.parameters(), fused=True)

    def epoch() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(gpt(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten()).backward()
        optimizer.step()

    return _EPOCHS * median_ms(epoch, 5) / 1000


def colouring(model: ChordTransformer, adapter: Adapter | None, tunes: Sequence[Tune]) -> np.ndarray:
    """In percent, the inverted and the coloured among the first suggestions, leaving out the passage's own chords."""
    pieces = [Encoded.of(merge_repeats(tune.progression.chords)[:16]) for tune in tunes[:: 1 + len(tunes) // 100]]
    others = []
    for base, *_ in read_guesses(model, pieces):
        chords, _ = likeliest(model.readout, model.readout.styled(base, adapter), _SUGGESTED)
        own = np.any(adapter.passage_classes(base.states), 0) if adapter else np.zeros_like(base.classes, bool)
        others.append(chords[~np.take_along_axis(own, chords[..., 0], 1)])
    chords = np.concatenate(others)
    return 100 * np.array([(chords[:, BASS] > 0).mean(), chords[:, [TENSIONS, FRAME]].any(1).mean()])


def accuracy(model: ChordTransformer, styles: dict[str, TrainedStyle], tunes: Sequence[Tune]) -> dict[str, Any]:
    pieces, plain = scored_pieces(tunes), colouring(model, None, tunes)
    base = summarise(predict(model, pieces))["hits@1"]
    figures: dict[str, Any] = {}
    for case, style in styles.items():
        adapter = style.adapter()
        ways = {"untaught": None, "weights alone": adapter._replace(by_rule=False), "style": adapter}
        if case == "reference":
            ways |= {name: style.adapter(STRENGTHS[name]) for name in ("hint", "insist")}
        rows: dict[str, Any] = {}
        for number, passage in enumerate(style.passages):
            contexts = passages_into(passage, tunes)
            for name, trial in zip(ways, try_passage(model, passage, contexts, list(ways.values())), strict=True):
                rows[name + ", second passage" * number] = trial._asdict()
            if case == "reference":
                (trial,) = try_passage(train_fully(model, recipe_for(case)), passage, contexts, [None])
                rows["every weight tuned"] = trial._asdict()
        inverted, coloured = (colouring(model, adapter, tunes) - plain).tolist()
        lost = base - summarise(predict(model, pieces, adapter))["hits@1"]
        figures[case] = rows | {
            "other music": {"top1_lost": lost, "more_inverted": inverted, "more_coloured": coloured}
        }
    return figures


def run(args: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(1)
    model = load_model(args.weights)
    background(model)
    styles, training = {}, {}
    for case in CASES:
        styles[case], training[case] = timed_style(model, recipe_for(case))
    largest = largest_recipe(model)
    training["20 pieces of 120 chords"] = timed_style(model, replace(largest, pieces=largest.pieces[:20], targets=()))[
        1
    ]
    training["the largest"] = timed_style(model, largest)[1]
    baseline = plain_gpt_seconds(len(recipe_for("reference").pieces[0].spans))
    figures = {"training": training, "plain_gpt_seconds": baseline}
    if args.data:
        figures |= {"trained_on": model.trained_on, "accuracy": accuracy(model, styles, held_out_tunes(args.data))}
    return figures
