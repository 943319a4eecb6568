"""Fitting the three small tables that are constants in the code: for a passage's key, a tune's key, and sections."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from generation.corpus import Tune
from generation.ml.recognition.features import frame_features
from generation.ml.recognition.grid import opening_grid
from generation.ml.recognition.keys import heard_keys, key_evidence
from generation.ml.recognition.labelled import LabelledSong, melody_delay
from generation.ml.recognition.network import listen, load_weights
from generation.ml.recognition.recogniser import recognise
from generation.ml.recognition.rendering import render_under_melody
from generation.ml.recognition.sections import texture
from generation.music.analysis import Analysis
from generation.music.keyfinding import tune_evidence
from generation.music.keys import Key
from generation.music.midi.clock import Clock
from generation.music.midi.lines import melody_track
from generation.music.midi.performance import Performance, Track, read_midi
from generation.music.progression import MelodyNote, Progression
from generation.music.structure import FEWEST_BARS, LONGEST, Array, bar_likeness, best_edges, section_evidence

_LEAD_SHEETS, _PHRASES = ("openewld", "cocopops"), "pop909-structure"
_TEMPO = 100
_EPOCHS, _UNAVERAGED = 16, 4
# A wrong start gains and a right one loses while fitting, so that the right ones must win by a margin.
_WRONG_START, _RIGHT_START = 0.3, -1.2
_TUNE_PENALTIES = np.tile(np.repeat([0.08, 5, 5], 12), 2)  # one note says less than all of them


class Choice(NamedTuple):
    evidence: Array  # (options, kinds of evidence)
    right: int


class MarkedSong(NamedTuple):
    starts: Array
    within: Array
    edges: list[int]  # the bars on which its phrases start, and its end


def fit_tables(songs: Sequence[LabelledSong], tunes: Sequence[Tune], sheets: int, seed: int) -> dict[str, Array]:
    """By the constants' names. `songs` are POP909-CL's training songs, and `sheets` lead sheets are rendered."""
    rng = Random(seed)
    written = {tune.name: tune.progression for tune in tunes if tune.source == _PHRASES}
    lead_sheets = [
        (sheet, sheet.key)
        for sheet in (tune.progression for tune in tunes if tune.source in _LEAD_SHEETS and tune.split == "train")
        if sheet.key and sheet.melody and sheet.chords and not sheet.key_changes
    ]
    melodies = [(sheet.melody, key) for sheet, key in lead_sheets]
    keys: list[Choice] = []
    marked: list[MarkedSong] = []
    for sheet, home in rng.sample(lead_sheets, min(sheets, len(lead_sheets))):
        performance = _performed(sheet, rng)
        keys += _key_choices(performance, recognise(performance), home)
    for song in songs:
        performance, truth = read_midi(song.midi), written.get(song.name)
        analysis = recognise(performance)
        if truth:
            marked += _marked(performance, analysis, truth)
        if (key := song.main_key) and len({label.text for label in song.keys}) == 1:
            keys += _key_choices(performance, analysis, key)
            if truth and int(song.name) % 3:  # the benchmark scores the other third
                melodies.append((truth.melody, key))
    alone = [_tune_choice(part, key) for tune, key in melodies for part in (tune, tune[-40:], tune[:32])]
    return {
        "keys._EVIDENCE": fit_choices(keys, 0.5).round(2),
        "keyfinding._TUNE_FIT": fit_choices(alone, _TUNE_PENALTIES).reshape(2, 3, 12).round(1),
        **dict(
            zip(
                ("structure._AT_A_START", "structure._WITHIN", "structure._BY_LENGTH"),
                fit_sections(marked, rng),
                strict=True,
            )
        ),
    }


def fit_choices(choices: Sequence[Choice], penalties: Array | float) -> Array:
    """Logistic regression among each choice's options, with a penalty on each weight's square."""
    evidence, right = (torch.tensor(np.array(column)) for column in zip(*choices, strict=True))
    weights = torch.zeros(evidence.shape[2], dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = functional.cross_entropy(evidence @ weights, right, reduction="sum")
        total += (torch.tensor(penalties) * weights**2).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach().numpy()


def fit_sections(songs: Sequence[MarkedSong], rng: Random) -> list[Array]:
    """An averaged structured perceptron, with AdaGrad's steps."""
    cuts = np.cumsum([songs[0].starts.shape[1], songs[0].within.shape[2]])

    def totals(song: MarkedSong, edges: list[int]) -> Array:
        bars, lengths = edges[:-1], np.diff(edges)
        counts = np.bincount(lengths, minlength=LONGEST + 1)
        return np.concatenate([song.starts[bars].sum(axis=0), song.within[bars, lengths].sum(axis=0), counts])

    weights = np.zeros(cuts[-1] + LONGEST + 1)
    squares, history = np.ones_like(weights), []
    for _ in range(_EPOCHS):
        for song in rng.sample(songs, len(songs)):
            at_a_start, within, by_length = np.split(weights, cuts)
            margin = np.where(np.isin(np.arange(len(song.starts)), song.edges), _RIGHT_START, _WRONG_START)
            found = best_edges((song.starts @ at_a_start + margin)[:, None] + song.within @ within + by_length)
            step = totals(song, song.edges) - totals(song, found)
            squares += step**2
            weights = weights + step / np.sqrt(squares)
            history.append(weights)
    return np.split(np.mean(history[_UNAVERAGED * len(songs) :], axis=0).round(1), cuts)


def _performed(sheet: Progression, rng: Random) -> Performance:
    notes = render_under_melody(sheet, rng)
    notes = notes[notes["pitch"] < 128]
    for column in ("start", "end", "ring"):
        notes[column] = np.maximum(notes[column], 0) * 60 / _TEMPO
    return Performance(notes, (Track("", False, 1),) * 2, Clock.steady(_TEMPO), ((0.0, sheet.meter),), (), ())


def _key_choices(performance: Performance, analysis: Analysis, key: Key) -> Iterator[Choice]:
    """The whole piece as one passage, unless it has no chords."""
    if analysis.progression.chords:
        grid, notes = opening_grid(performance), performance.pitched()
        features = frame_features(notes, grid.clock.to_seconds(grid.edges), melody_track(notes, performance.tracks))
        heard = heard_keys(listen(load_weights(), features)).mean(axis=0)
        yield Choice(key_evidence(heard, analysis.progression, analysis.progression, 0), _place(key))


def _tune_choice(melody: Sequence[MelodyNote], key: Key) -> Choice:
    return Choice(np.kron(np.eye(2), tune_evidence(melody).reshape(12, -1)).astype(np.float64), _place(key))


def _place(key: Key) -> int:
    """Among KEYS."""
    return key.tonic.pitch_class + 12 * key.minor


def _marked(performance: Performance, analysis: Analysis, truth: Progression) -> Iterator[MarkedSong]:
    """The song, if its written melody lines up with it and no phrase is too long to be found."""
    delay = melody_delay(performance, truth.melody)
    lines = analysis.clock.to_seconds(analysis.progression.bar_lines)
    if delay is not None and len(lines) > FEWEST_BARS:
        starts = performance.clock.to_seconds([section.start + delay for section in truth.sections[1:]])
        edges = sorted({0, len(lines) - 1, *np.abs(lines - starts[:, None]).argmin(axis=1).tolist()})
        if all(end - start <= LONGEST for start, end in pairwise(edges)):
            yield MarkedSong(*section_evidence(*bar_likeness(analysis.progression), texture(performance, lines)), edges)
