"""How well a style learns a musician whom the base never saw: guessing their other pieces, and writing like them."""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from generation.corpus import Tune, load_corpus
from generation.corpus.bodies import REPORTED_ARTISTS, TUNING_ARTISTS
from generation.ml.adapters import Adapter
from generation.ml.composing.takes import write_takes
from generation.ml.operations import Floats
from generation.ml.ranking import rank_of
from generation.ml.styles.full import train_fully
from generation.ml.styles.reading import Encoded, read_guesses
from generation.ml.styles.recipe import Recipe
from generation.ml.styles.training import train_style
from generation.ml.training.scoring import SCORED_CHORDS
from generation.ml.transformer import ChordTransformer
from generation.ml.weights import BASE_WEIGHTS, load_model
from generation.music.briefs import Brief
from generation.music.chords import merge_repeats
from generation.music.progression import Progression
from generation.music.taught import Gram, gram_of

_TRAINED, _FEW, _TRIED = 20, 4, 25
_TAKES, _TAKE_BARS = 48, 16
# Ordinary fine-tuning, at the steps and rate that suited it best in trials.
_PLAIN_STEPS, _PLAIN_RATE = {_TRAINED: 10, _FEW: 4}, 6e-4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", type=Path, default=BASE_WEIGHTS)
    parser.add_argument("--tuning", action="store_true", help="use the artists that settings may be chosen on")
    parser.add_argument("--draws", type=int, default=3, help="how many times each artist's pieces are divided")


def body_of(artist: str, tunes: Sequence[Tune]) -> list[Progression]:
    """One version of each tune, all from the collection that has most of them."""
    own = [tune for tune in tunes if tune.artist == artist and len(merge_repeats(tune.progression.chords)) > 8]
    source = Counter(tune.source for tune in own).most_common(1)[0][0]
    return list({tune.group: tune.progression for tune in own if tune.source == source}.values())


def guessed(model: ChordTransformer, pieces: Sequence[Progression], adapter: Adapter | None) -> tuple[Floats, Any]:
    """The probabilities of every class at each scored chord, and the right ones."""
    encoded = [Encoded.of(merge_repeats(piece.chords)[:SCORED_CHORDS]) for piece in pieces]
    parts = [
        (np.exp(model.readout.styled(base, adapter).going_on()), following[:, 0])
        for base, following, *_ in read_guesses(model, encoded)
    ]
    chances, truth = map(np.concatenate, zip(*parts, strict=True))
    return chances, truth


def guessing(model: ChordTransformer, taught: Sequence[Progression], tried: Sequence[Progression]) -> dict[str, float]:
    started, recipe = time.process_time(), Recipe(tuple(taught))
    adapter = train_style(model, recipe).adapter()
    figures = {"cpu_seconds": time.process_time() - started}
    base, truth = guessed(model, tried, None)
    plain = guessed(train_fully(model, recipe, _PLAIN_STEPS[len(taught)], _PLAIN_RATE), tried, None)[0]
    right = np.arange(len(truth)), truth
    figures["base_loss"] = float(-np.log(base[right]).mean())
    for name, chances in {"": guessed(model, tried, adapter)[0], "plain_": (plain + base) / 2}.items():
        figures[f"{name}fall"] = float(np.log(chances[right] / base[right]).mean())
        figures[f"{name}top1"] = 100 * float((rank_of(chances, truth) == 0).mean() - (rank_of(base, truth) == 0).mean())
    return figures


def shares(music: Iterable[Progression], size: int) -> Counter[Gram]:
    """Of runs of so many chords, in any key. Each piece counts alike."""
    found: Counter[Gram] = Counter()
    for chords in (merge_repeats(piece.chords) for piece in music):
        starts = range(len(chords) - size + 1)
        for start in starts:
            found[gram_of(chords[start : start + size])] += 1 / len(starts)  # type: ignore[assignment]
    return found


def distance(one: Counter[Gram], other: Counter[Gram]) -> float:
    """Total variation: the share of runs that would have to be others."""
    ours, theirs = one.total(), other.total()
    return sum(abs(one[gram] / ours - other[gram] / theirs) for gram in one | other) / 2


def writing(model: ChordTransformer, taught: Sequence[Progression], tried: Sequence[Progression]) -> dict[str, float]:
    """In percent of the way from plain takes to the taught pieces, by the distance of each from the other pieces.

    Rehearsal corrects the shares of pairs of chords, so runs of three are given too.
    """
    adapter = train_style(model, Recipe(tuple(taught))).adapter()
    unrehearsed = adapter._replace(
        tensors={name: each for name, each in adapter.tensors.items() if name != "rehearsal"}
    )
    brief = Brief.filled(None, adapter.habits, takes=4, measures=_TAKE_BARS)

    def written(asked: Brief, style: Adapter | None) -> list[Progression]:
        seeds = range(1, 1 + _TAKES // asked.takes)
        return [
            take.progression for seed in seeds for take in write_takes(replace(asked, seed=seed), None, style, model)
        ]

    plain = written(Brief.filled(takes=4, measures=_TAKE_BARS), None)
    ways = {"style": adapter, "unrehearsed": unrehearsed, "settings_alone": None}
    takes, figures = {name: written(brief, style) for name, style in ways.items()}, {}
    for size, suffix in ((2, ""), (3, "_threes")):
        own = shares(tried, size)
        start, end = (distance(shares(music, size), own) for music in (plain, taught))
        for name, music in takes.items():
            figures[name + suffix] = 100 * (start - distance(shares(music, size), own)) / (start - end)
    return figures


def averaged(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: mean(row[name] for row in rows) for name in rows[0]}


def run(args: argparse.Namespace) -> dict[str, Any]:
    if not args.data:
        return {"skipped": "It needs --data."}
    model, tunes = load_model(args.weights), load_corpus(args.data)
    figures: dict[str, dict[str, dict[str, float]]] = {"20 pieces": {}, "4 pieces": {}, "takes": {}}
    for artist in TUNING_ARTISTS if args.tuning else REPORTED_ARTISTS:
        body = body_of(artist, tunes)
        draws = [random.Random(seed).sample(body, len(body)) for seed in range(args.draws)]
        splits = [(pieces[:_TRAINED], pieces[_TRAINED:][:_TRIED]) for pieces in draws]
        figures["20 pieces"][artist] = averaged([guessing(model, taught, tried) for taught, tried in splits])
        figures["4 pieces"][artist] = averaged([guessing(model, taught[:_FEW], tried) for taught, tried in splits])
        figures["takes"][artist] = writing(model, *splits[0]) | {"pieces": len(body)}
    return {name: rows | {"mean": averaged(list(rows.values()))} for name, rows in figures.items()}
