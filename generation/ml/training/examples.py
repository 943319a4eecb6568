"""Training examples, drawn afresh for each batch: openings, excerpts, prompted phrases and reversed passages."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from generation.corpus.tune import Tune
from generation.music.chords import Chord
from generation.music.prompts import MOODS, Prompt, label_complexity, label_ending, label_energy, label_groove

from ..encoding import Conditioning, Ints, bar_eighths, encode, timeline
from ..features import WINDOW

_PHRASE_MEASURES = (*[4] * 8, *[8] * 20, *[12] * 4, *[16] * 10, *[32] * 3, *range(1, 17), 20, 24, 48, 64)
_PHRASE_CHORDS = 2 * WINDOW
_BATCHES_SORTED_TOGETHER = 24


class Example(NamedTuple):
    rows: Ints
    conditioning: Conditioning
    ends: bool  # the last chord is the piece's last
    # Lengths are predicted even where the model is not shown them, which teaches it to follow the bars.
    has_lengths: bool


class TrainingTune:
    """A tune, ready to be cut into examples."""

    def __init__(self, tune: Tune) -> None:
        self.tune = tune
        self.chords, self.onsets = timeline(tune.progression)
        self.bar = bar_eighths(tune.progression.meter)

    def example(self, rng: random.Random) -> Example:
        kind, count = rng.random(), len(self.chords)
        if self.tune.moods or (kind < 0.36 and self.tune.timed and self.tune.progression.key):
            return self._phrase(rng)
        if kind < 0.72:
            return self._passage(rng, 0, WINDOW + 16 if rng.random() < 0.1 else 64)
        if kind < 0.88:
            return self._passage(rng, rng.randrange(count), rng.choice((12, 24, 48)))
        stop = rng.randint(1, count)
        start = max(0, stop - rng.choice((8, 16, 32)))
        chords = self.chords[start:stop][::-1]
        prompt = _thinned(Prompt(key=self._prompt(start).key, genre=self.tune.genre), rng, 0.4)
        conditioning = Conditioning(prompt, backwards=True, excerpt=True)
        return Example(encode(chords, conditioning.anchor(chords)), conditioning, start == 0, False)

    def _prompt(self, start: int) -> Prompt:
        tune, progression = self.tune, self.tune.progression
        moods = [mood for mood in tune.moods if mood in MOODS]
        return Prompt(
            key=progression.key_at(self.onsets[start] / 2 + progression.meter.quarters / 2 * (start > 0)),
            meter=progression.meter if tune.timed or moods else None,
            genre=tune.genre,
            groove=None if moods else label_groove(tune.feel, tune.genre, progression.meter),
        )

    def _passage(self, rng: random.Random, start: int, count: int) -> Example:
        """As suggestion meets a piece: often the symbols alone."""
        chords, full = self.chords[start : start + count], self._prompt(start)
        timed = self.tune.timed and rng.random() < 0.25
        prompt = _thinned(replace(full, groove=None), rng, rng.choice((0, 0.6)))
        conditioning = Conditioning(replace(prompt, meter=full.meter if timed else None), timed, excerpt=start > 0)
        onsets = self.onsets[start : start + count + 1] if self.tune.timed else None
        rows = encode(chords, conditioning.anchor(chords), onsets)
        return Example(rows, conditioning, start + count >= len(self.chords), self.tune.timed)

    def _phrase(self, rng: random.Random) -> Example:
        """As generation meets it: a known number of whole bars, under prompts."""
        bars = max(1, round(self.onsets[-1] / self.bar))
        measures = bars if self.tune.moods else min(rng.choice(_PHRASE_MEASURES), bars)
        first_full = int(self.onsets[0] > 0)
        starts = [*range(first_full, bars - measures + 1, 4), bars - measures]
        begin = rng.choice((starts[0], rng.choice(starts), rng.choice(starts))) * self.bar
        end = begin + measures * self.bar
        start = min(max(0, int(np.searchsorted(self.onsets, begin, "right")) - 1), len(self.chords) - 1)
        stop = max(start + 1, min(int(np.searchsorted(self.onsets, end)), len(self.chords)))
        chords = self.chords[start:stop]
        onsets = np.array([begin, *self.onsets[start + 1 : stop], end]) - begin
        following: Chord | None = self.chords[stop] if stop < len(self.chords) else self.chords[0]

        known = self._prompt(start)
        moods = [mood for mood in self.tune.moods if mood in MOODS]
        labelled = replace(
            known,
            energy=label_energy(len(chords), measures),
            complexity=label_complexity(chords, known.key),
            ending=label_ending(chords, following, known.key) if known.key else None,
        )
        prompt = replace(
            _thinned(labelled, rng, 0.7),
            key=known.key,
            meter=known.meter,
            measures=measures,
            mood=rng.choice(moods) if moods else None,
        )
        conditioning = Conditioning(prompt, timed=True, excerpt=start > 0 and begin > first_full * self.bar)
        return Example(encode(chords, conditioning.anchor(chords), onsets)[:_PHRASE_CHORDS], conditioning, False, True)


def _thinned(prompt: Prompt, rng: random.Random, kept: float) -> Prompt:
    """Parts are dropped at random so that each is optional."""
    return replace(prompt, **{field.name: None for field in fields(prompt) if rng.random() >= kept})


def batches(tunes: Sequence[Tune], positions: int, rng: random.Random) -> Iterator[list[Example]]:
    """Endless batches of about this many positions, each of examples of like length."""
    sources = [source for source in map(TrainingTune, tunes) if source.chords]
    versions = Counter(source.tune.group for source in sources)
    # A standard that is in the corpus ten times should not be learned ten times as well.
    weights = list(accumulate(2 if s.tune.moods else versions[s.tune.group] ** -0.5 for s in sources))
    while True:
        pool: list[Example] = []
        drawn = 0
        while drawn < positions * _BATCHES_SORTED_TOGETHER:
            pool.append(rng.choices(sources, cum_weights=weights)[0].example(rng))
            drawn += len(pool[-1].rows)
        groups: list[list[Example]] = [[]]
        for example in sorted(pool, key=lambda example: len(example.rows)):
            if groups[-1] and (len(groups[-1]) + 1) * len(example.rows) > positions:
                groups.append([])
            groups[-1].append(example)
        rng.shuffle(groups)
        yield from groups
