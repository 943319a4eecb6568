"""Tunes with their own chords, as windows to train on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from generation.corpus.tune import Tune
from generation.music.errors import MusicError
from generation.music.progression import MelodyNote, Progression, Span

from ..encoding import FAMILY_COUNT, Ints, encode_chord
from ..operations import Floats
from .features import BAR_FEATURES, PITCHED, MelodyFeatures
from .grid import OFF_THE_BEAT, PLACES, BeatGrid
from .network import WINDOW
from .splicing import Splicer

CLASS, KEY, PLACE, CHANGE, SUNG = range(5)
UNKNOWN = -1
_FEWEST_NOTES = 24
_WRONG_SCALE = 0.12
_NO_BARS = 0.15
_NO_PHRASES = 0.3
_MUFFLED = 0.1
_BLUR = 0.12
# Beside each real tune's share of 1. Folk tunes are quickly learnt.
_RENOTATED, _MISPLACED, _SPLICED, _FOLK = 0.12, 0.05, 0.17, 0.5


class MelodyExample(NamedTuple):
    features: MelodyFeatures
    answers: Ints  # [T, 5] roots and tonics count from C

    @classmethod
    def of(cls, progression: Progression) -> "MelodyExample":
        grid = BeatGrid.of(progression)
        classes = np.array([encode_chord(chord, 0)[0] if chord else UNKNOWN for chord, _ in progression.spans])
        # A chord that is pushed by an eighth note belongs to the beat that it anticipates.
        moments = grid.middles - 0.01
        spans = np.searchsorted(progression.starts[1:-1], moments)
        keys = [progression.key, *(key for _, key in progression.key_changes)]
        codes = np.array([2 * key.tonic.pitch_class + key.minor if key else UNKNOWN for key in keys])
        heard = classes[spans]
        columns = [
            heard,
            codes[np.searchsorted([beat for beat, _ in progression.key_changes], moments)],
            grid.places,
            np.where(heard == UNKNOWN, UNKNOWN, np.diff(heard, prepend=UNKNOWN) != 0),
            np.bincount(grid.bars, grid.sung)[grid.bars] > 0,
        ]
        return cls(MelodyFeatures.of(grid), np.stack(columns, 1))


def _renotated(progression: Progression) -> Progression:
    """In notes twice as long if its chords are quick, and half as long if not: tunes are written down both ways."""
    scale = 2 if progression.beats / len(progression.spans) < 3.6 else 0.5
    first = progression.bar_lines[1] % progression.meter.quarters * scale % progression.meter.quarters
    return replace(
        progression,
        spans=tuple(Span(chord, beats * scale) for chord, beats in progression.spans),
        melody=tuple(MelodyNote(start * scale, beats * scale, pitch) for start, beats, pitch in progression.melody),
        key_changes=tuple((beat * scale, key) for beat, key in progression.key_changes),
        bar_lengths=(first,) if first else (),
    )


def _misplaced(progression: Progression, delay: float) -> MelodyExample:
    """Late by part of a beat, as a file is that starts on its pickup."""
    late = tuple(note._replace(start=note.start + delay) for note in progression.melody)
    example = MelodyExample.of(replace(progression, melody=late))
    example.answers[:, :SUNG] = UNKNOWN
    example.answers[:, PLACE] = OFF_THE_BEAT
    return example


def _spliced(tunes: Sequence[Tune]) -> list[MelodyExample]:
    """The jazz charts that have no melody, each under a made-up one."""
    jazz = [tune.progression for tune in tunes if tune.genre == "jazz" and tune.timed and tune.progression.key]
    splicer, rng = Splicer([music for music in jazz if music.melody]), np.random.default_rng(0)
    made_up = (splicer.with_melody(music, rng) for music in jazz if not music.melody and music.meter.pulse != 1.5)
    return [MelodyExample.of(music) for music in made_up if len(music.melody) >= _FEWEST_NOTES]


class MelodyWindows:
    """Draws batches. A collection's share grows with the square root of its beats, so that none drowns another."""

    def __init__(self, tunes: Sequence[Tune]) -> None:
        usable = [tune for tune in tunes if len(tune.progression.melody) >= _FEWEST_NOTES and tune.progression.chords]
        if not usable:
            raise MusicError("None of these collections has melodies to learn from.")
        self.examples = [MelodyExample.of(tune.progression) for tune in usable]
        sources = np.unique([tune.source for tune in usable], return_inverse=True)[1]
        sizes = np.array([max(WINDOW, example.answers[:, SUNG].sum()) for example in self.examples]) ** 0.5
        genres = np.array([_FOLK if tune.genre == "folk" else 1 for tune in usable])
        shares = list(genres * sizes / np.bincount(sources, sizes)[sources] ** 0.5)
        for tune, share, delay in zip(usable, list(shares), cycle((0.5, 0.25, 0.5, 0.75))):
            music = tune.progression
            self.examples.append(_misplaced(music, delay))
            shares.append(share * _MISPLACED)
            if music.meter.quarters == 4 and set(np.diff(music.bar_lines[1:])) == {4}:
                self.examples.append(MelodyExample.of(_renotated(music)))
                shares.append(share * _RENOTATED)
        spliced = _spliced(tunes)
        self.examples += spliced
        shares += [_SPLICED * sum(shares) / max(1, len(spliced))] * len(spliced)
        self.shares = np.array(shares) / sum(shares)

    def batch(self, size: int, rng: Generator) -> tuple[Floats, Ints]:
        """[size, WINDOW, FEATURES] and [size, WINDOW, 5], with roots and tonics counted as the features are."""
        windows = [_window(self.examples[at], rng) for at in rng.choice(len(self.examples), size, p=self.shares)]
        features, answers = (np.stack(part) for part in zip(*windows, strict=True))
        features[..., : 12 * (PITCHED - 3)] *= rng.random((size, WINDOW, 1), np.float32) > _MUFFLED
        # A whole tune's shares of each note would give away which tune it is.
        overall = features[..., 12 * (PITCHED - 3) : 12 * PITCHED]
        overall += _BLUR * rng.standard_normal((size, 1, 36), np.float32)
        return features, answers


def _window(example: MelodyExample, rng: Generator) -> tuple[Floats, Ints]:
    total = len(example.answers)
    start = int(np.clip(rng.choice(np.flatnonzero(example.answers[:, SUNG])) - WINDOW // 2, 0, max(0, total - WINDOW)))
    # Now and then a few bars alone, as a hook is.
    beats = slice(start, start + (WINDOW if rng.random() > 0.04 else 8 * int(rng.integers(2, 6))))
    shift = int(rng.choice((5, 7))) if rng.random() < _WRONG_SCALE else 0
    barred = rng.random() > _NO_BARS and example.answers[0, PLACE] != OFF_THE_BEAT
    features = example.features.shown(beats, shift, barred)
    if rng.random() < _NO_PHRASES:
        features[:, PLACES - BAR_FEATURES :] = 0
    answers, tonics = example.answers[beats].copy(), example.features.scales[beats] + shift
    for column, step in ((CLASS, FAMILY_COUNT), (KEY, 2)):
        known = answers[:, column] != UNKNOWN
        answers[known, column] = (answers[known, column] - step * tonics[known]) % (12 * step)
    if barred:
        answers[:, PLACE] = UNKNOWN
    missing = ((0, WINDOW - len(answers)), (0, 0))
    return np.pad(features, missing), np.pad(answers, missing, constant_values=UNKNOWN)
