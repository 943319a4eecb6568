"""The model's step, alone and shared, on one thread; its loading, batches and training; and what sections tell it."""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
import torch

from benchmarks.timing import median_ms
from generation.corpus import Tune, load_corpus
from generation.ml.config import WINDOW
from generation.ml.encoding import CHORD_CLASS, END, Conditioning, encode
from generation.ml.listening import Listener, hear_all, ideas_for_all
from generation.ml.sampling import sample_progressions
from generation.ml.suggesting import suggest
from generation.ml.training.examples import TrainingTune
from generation.ml.training.trainer import Schedule, Trainer
from generation.ml.transformer import ChordTransformer, KVCache
from generation.ml.weights import base_model
from generation.music.chords import Chord
from generation.music.harte import to_harte
from generation.music.progression import Progression
from generation.music.prompts import Prompt

_TOP = 6
_REPORTED_ROLES = ("intro", "verse", "pre-chorus", "chorus", "bridge")
_LONE_STEPS = """
import json, statistics, sys, time
from generation.ml.{module} import Listener
from generation.ml.weights import base_model
from generation.music.harte import parse_harte
times = []
for labels in json.loads(sys.argv[1]):
    listener = Listener(base_model())
    for chord in map(parse_harte, labels):
        started = time.process_time()
        listener.hear(chord)
        listener.ideas({top})
        times.append(time.process_time() - started)
print(1000 * statistics.median(times))
"""
_FRESH_PROCESS = """
import json, time, psutil
started = time.perf_counter()
from generation.ml.listening import Listener
from generation.ml.weights import base_model
imported = time.perf_counter()
Listener(base_model()).ideas(8)
loaded, megabytes = time.perf_counter(), psutil.Process().memory_info().rss / 1e6
print(json.dumps({"import_s": imported - started, "load_s": loaded - imported, "process_mb": megabytes}))
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--against", type=Path, help="a checkout of 0.1.0, whose step is timed in turn with this one's")


def lone_steps_ms(pieces: list[list[Chord]], against: Path | None) -> dict[str, float]:
    """CPU time to hear a chord and rank the ideas. Each release runs in turn, in fresh processes, on the same music."""
    releases = {"step_ms": (Path(__file__).parents[1], "listening")}
    if against:
        releases["step_of_0.1.0_ms"] = (against, "suggesting")
    labels = json.dumps([[to_harte(chord) for chord in chords[:128]] for chords in pieces[:6]])
    rounds: dict[str, list[float]] = {name: [] for name in releases}
    for name, (folder, module) in list(releases.items()) * 5:
        command = [sys.executable, "-B", "-c", _LONE_STEPS.format(module=module, top=_TOP), labels]
        rounds[name].append(float(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout))
    return {name: median(times) for name, times in rounds.items()}


def shared_step_ms(model: ChordTransformer, pieces: list[list[Chord]], players: int) -> float:
    """CPU time for each player, when this many, each at another place in another piece, step together."""
    parts = [chords[place:] for place, chords in zip(range(players), cycle(pieces))]
    listeners = [Listener(model, chords[:16]) for chords in parts]
    started = time.process_time()
    for place in range(16, 128):
        hear_all([(listener, chords[place]) for listener, chords in zip(listeners, parts, strict=True)])
        ideas_for_all([(listener, None) for listener in listeners], _TOP)
    return 1000 * (time.process_time() - started) / (112 * players)


def batch_rate(model: ChordTransformer, pieces: list[list[Chord]], size: int) -> float:
    rows = np.stack([encode(chords[:64], 0) for chords in pieces[:size]])
    kv_cache = KVCache.empty([Conditioning()] * size)
    return 1000 * 64 * size / median_ms(lambda: model.readout(model.read(rows, kv_cache)[0]), 5)


def training_rate(model: ChordTransformer, pieces: list[list[Chord]]) -> float:
    schedule = Schedule(steps=20, positions=2048, learning_rate=1e-3, weight_decay=0.1, seed=0)
    steps = Trainer(model, schedule).run([Tune(Progression.of_chords(chords)) for chords in pieces])
    next(steps)
    started = time.perf_counter()
    return len(list(islice(steps, 12))) * schedule.positions / (time.perf_counter() - started)


def section_losses(model: ChordTransformer, tunes: list[Tune]) -> dict[str, dict[str, float]]:
    """Nats a chord in each song's first section of a role, told the true roles, none, or the roles in another order."""
    losses: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    rng = random.Random(0)
    for source in map(TrainingTune, tunes):
        roles = [section.role for section in source.sections]
        if "chorus" not in roles:
            continue
        rows, plan = source.planned(0, WINDOW)
        starts, classes = rows[:-1, END], rows[1:, CHORD_CLASS]
        tellings = {"true": roles, "shuffled": rng.sample(roles, len(roles))}
        tellings["none"] = [None] * len(roles)
        for name, told in tellings.items():
            plain = Prompt(plan[0].prompt.key, plan[0].prompt.meter, genre=source.tune.genre)
            parts = tuple(
                part._replace(prompt=replace(plain, section=role)) for part, role in zip(plan, told, strict=False)
            )
            states = model.read(rows[None, :-1], KVCache.empty([Conditioning(plain, timed=True, plan=parts)]))[0]
            scores = model.readout(states).going_on()[np.arange(len(classes)), classes]
            for place, (start, end, _) in enumerate(plan):
                if roles[place] in _REPORTED_ROLES and roles[place] not in roles[:place]:
                    for line in ("all", str(roles[place])):
                        losses[line][name] += (-scores[(starts >= start) & (starts < end)]).tolist()
    return {
        line: {"chords": len(told["true"]), **{name: mean(values) for name, values in told.items()}}
        for line, told in losses.items()
    }


def run(args: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(1)
    model = base_model()
    pieces = [chords for chords in sample_progressions(model, 40, 300, seed=0) if len(chords) >= 256]
    fresh = subprocess.run([sys.executable, "-c", _FRESH_PROCESS], capture_output=True, check=True)
    figures = {
        **lone_steps_ms(pieces, args.against),
        "shared_step_ms": {f"{players} players": shared_step_ms(model, pieces, players) for players in (4, 8, 32)},
        "uncached_32_chords_ms": median_ms(lambda: suggest(model, pieces[0][:32], _TOP), 21),
        "chords_a_second": {f"batch of {size}": batch_rate(model, pieces, size) for size in (1, 8, 32)},
        "training_chords_a_second": training_rate(model, pieces),
        **json.loads(fresh.stdout),
    }
    if args.data:
        held_out = {
            tune.group: tune for tune in load_corpus(args.data) if tune.split == "test" and tune.progression.sections
        }
        figures["section_losses"] = section_losses(model, list(held_out.values()))
    return figures
