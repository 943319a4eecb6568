"""The model's step beside a plain GPT's, on one thread; its loading, memory, batches and training."""

import argparse
import json
import subprocess
import sys
import time
from itertools import islice
from typing import Any

import numpy as np
import torch

from benchmarks.plain_gpt import PlainGPT
from benchmarks.timing import median_ms
from generation.corpus import Tune
from generation.ml.encoding import Conditioning, encode
from generation.ml.listening import Listener
from generation.ml.sampling import sample_progressions
from generation.ml.suggesting import suggest
from generation.ml.training.trainer import Schedule, Trainer
from generation.ml.transformer import ChordTransformer, KVCache
from generation.ml.weights import base_model
from generation.music.chords import Chord
from generation.music.progression import Progression

_TOP = 8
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


def step_ms(model: ChordTransformer, pieces: list[list[Chord]], context: int) -> float:
    """Hear the last of `context` chords and rank the next, over different pieces."""
    waiting = iter([(Listener(model, chords[: context - 1]), chords[context - 1]) for chords in pieces])

    def step() -> None:
        listener, chord = next(waiting)
        listener.hear(chord)
        listener.ideas(_TOP)

    return median_ms(step, len(pieces))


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


def run(args: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(1)
    model, baseline = base_model(), PlainGPT()
    pieces = [chords for chords in sample_progressions(model, 40, 300, seed=0) if len(chords) >= 256]
    steps = {}
    for context in (8, 32, 256):
        ours, theirs = step_ms(model, pieces, context), median_ms(baseline.sample, 3 if context > 32 else 11, context)
        steps[f"{context} chords"] = {"step_ms": ours, "plain_gpt_ms": theirs, "speedup": theirs / ours}
    fresh = subprocess.run([sys.executable, "-c", _FRESH_PROCESS], capture_output=True, check=True)
    return {
        "step_speedup": steps["32 chords"]["speedup"],
        "steps": steps,
        "uncached_32_chords_ms": median_ms(lambda: suggest(model, pieces[0][:32], _TOP), 21),
        "chords_a_second": {f"batch of {size}": batch_rate(model, pieces, size) for size in (1, 8, 32)},
        "training_chords_a_second": training_rate(model, pieces),
        **json.loads(fresh.stdout),
    }
