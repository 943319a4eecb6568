"""Teaching the top line: from piano arrangements whose tune is known, and real tunes over rendered accompaniments."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from generation.corpus import Tune
from generation.ml.recognition.curriculum import songs_in
from generation.ml.recognition.examples import random_arrangement
from generation.ml.recognition.features import Floats
from generation.ml.recognition.labelled import LabelledSong, sung_notes
from generation.ml.recognition.rendering import render_under_melody
from generation.ml.recognition.top_line import note_features, tune_odds
from generation.music.arrangement import arrange, default_band
from generation.music.grooves import GROOVES
from generation.music.midi.performance import NOTE, Notes, read_midi
from generation.music.progression import Progression

_WIDTH, _BATCH, _RATE = 64, 512, 0.004
_TUNE = 1  # the track that marks the tune's notes in an example; the network never sees tracks


def arranged(songs: Sequence[LabelledSong], tunes: Sequence[Tune], rng: Random) -> Iterator[Notes]:
    """Half are evened out, as notation programs write them, or the network would go by the player's touch alone."""
    melodies = {tune.name: tune.progression.melody for tune in tunes if tune.source == "pop909-structure"}
    for song in songs:
        performance = read_midi(song.midi)
        sung = sung_notes(performance, melodies.get(song.name, ()))
        if not sung.any():
            continue
        notes = performance.notes.copy()
        notes["track"] = sung * _TUNE
        if rng.random() < 0.5:
            notes["velocity"] = 80
            starts = notes["start"][sung]
            steps = np.diff(starts, append=starts[-1] + 1)
            notes["end"][sung] = np.where(steps < 1.5, starts + 0.97 * steps, notes["end"][sung])
        notes["pitch"] += rng.choice((-2, 0, 0, 3))
        yield notes


def rendered(progressions: Sequence[Progression], count: int, rng: Random) -> Iterator[Notes]:
    for _ in range(count):
        whole = rng.choice(progressions)
        lines = whole.bar_lines
        first = rng.randrange(max(len(lines) - 8, 1))
        passage = whole.between(lines[first], lines[min(first + rng.choice((4, 8, 16)), len(lines) - 1)])
        if passage.chords:
            by_the_band = rng.random() < 0.3
            if rng.random() < (0.6 if by_the_band else 0.3):
                passage = passage.without_melody()
            notes = _by_the_band(passage, rng) if by_the_band else render_under_melody(passage, rng)
            beat = rng.uniform(0.35, 0.9)
            for column in ("start", "end", "ring"):
                notes[column] *= beat
            if len(notes):
                yield notes


def _by_the_band(passage: Progression, rng: Random) -> Notes:
    """The site's own accompaniments, whose top voices move like tunes and are none."""
    band = default_band(groove=rng.choice(list(GROOVES))) if rng.random() < 0.4 else random_arrangement(rng)
    rows = [
        (start, start + beats, start + beats, pitch, velocity, part == "melody")
        for start, beats, pitch, velocity, part in arrange(passage, band)
        if part != "drums"
    ]
    return np.sort(np.array(rows, NOTE), order="start")


def top_line_examples(folder: Path, tunes: Sequence[Tune], passages: int, seed: int) -> list[Notes]:
    """None if the collections have no melodies."""
    rng = Random(seed)
    sung = [tune.progression for tune in tunes if tune.split == "train" and tune.progression.melody]
    return [*arranged(songs_in(folder, tunes, "train"), tunes, rng), *rendered(sung, passages, rng)] if sung else []


def train_top_line(examples: Iterable[Notes], steps: int, seed: int = 0) -> dict[str, Floats]:
    rows: list[tuple[NDArray[np.float16], NDArray[np.bool_]]] = []
    for notes in examples:
        candidates, features = note_features(notes)
        rows.append((features.astype(np.float16), candidates["track"] == _TUNE))
    inputs, answers = (torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*rows, strict=True))
    torch.manual_seed(seed)
    weights = {}
    for name, shape in {"first": (inputs.shape[1], _WIDTH), "second": (_WIDTH, _WIDTH), "last": (_WIDTH, 1)}.items():
        weights[name] = (torch.randn(shape) / shape[0] ** 0.5).requires_grad_()
        weights[f"{name}_bias"] = torch.zeros(shape[1], requires_grad=True)
    optimiser = torch.optim.AdamW(weights.values(), _RATE)
    for step in range(steps):
        batch = torch.randint(len(answers), (_BATCH,))
        odds = tune_odds(torch, weights, inputs[batch].float())
        functional.binary_cross_entropy_with_logits(odds, answers[batch].float()).backward()
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / steps)
        optimiser.step()
        optimiser.zero_grad()
    return {name: weight.detach().numpy() for name, weight in weights.items()}
