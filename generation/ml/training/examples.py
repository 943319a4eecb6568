"""Training examples, drawn afresh for each batch: openings, excerpts, prompted phrases, songs and reversed passages."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from generation.corpus.tune import FOUND_BY_PROGRAM, Tune
from generation.music.chords import Chord
from generation.music.progression import Progression, Span
from generation.music.prompts import (
    MAX_MEASURES,
    MOODS,
    SONG_END,
    Prompt,
    label_complexity,
    label_ending,
    label_energy,
    label_groove,
    label_mode,
    label_repetition,
    label_shade,
    role_of,
)

from ..config import WINDOW
from ..encoding import Conditioning, Ints, PlannedSection, bar_eighths, encode, in_bars, timeline

_PHRASE_MEASURES = (*[4] * 8, *[8] * 20, *[12] * 4, *[16] * 10, *[32] * 3, *range(1, 17), 20, 24, 48, 64)
_PHRASE_CHORDS = 2 * WINDOW
_SONG_CHORDS = (16, 32, 48, 80)
_BATCHES_SORTED_TOGETHER = 24
_KEPT_IN_A_PHRASE = {
    **dict.fromkeys(("genre", "groove", "energy", "complexity", "ending", "mode"), 0.7),
    **dict.fromkeys(("shade", "repetition"), 0.5),
    **dict.fromkeys(("section", "next_section"), 0.9),
}


class _Section(NamedTuple):
    first: int  # bar
    stop: int
    role: str | None = None
    next_role: str | None = None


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
        self.sections = _sections(tune.progression) if tune.timed and tune.progression.key else []
        # Songs that name their verses and choruses are few, and all that there is to learn those roles from.
        self.song_share = 0.55 if any(section.role == "chorus" for section in self.sections) else 0.15

    def example(self, rng: random.Random) -> Example:
        if self.sections and rng.random() < self.song_share:
            return self._song(rng)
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
        first = rng.choice((starts[0], rng.choice(starts), rng.choice(starts)))
        section = _Section(first, first + measures)
        if self.sections and rng.random() < 0.3:
            section = rng.choice(self.sections)
        moods = [mood for mood in self.tune.moods if mood in MOODS]
        chords, onsets, labelled = self._cut(section)
        prompt = replace(labelled, mood=rng.choice(moods) if moods else None, **_dropped(rng))
        conditioning = Conditioning(prompt, timed=True, excerpt=section.first > first_full)
        rows = encode(chords, conditioning.anchor(chords), onsets - onsets[0])
        return Example(rows[:_PHRASE_CHORDS], conditioning, False, True)

    def _song(self, rng: random.Random) -> Example:
        """As a whole song meets it: sections in a row, each under a prompt of its own."""
        place, dropped = rng.choice((0, rng.randrange(len(self.sections)))), _dropped(rng)
        rows, labelled = self.planned(place, rng.choice(_SONG_CHORDS))
        plan = tuple(section._replace(prompt=replace(section.prompt, **dropped)) for section in labelled)
        conditioning = Conditioning(plan[0].prompt, timed=True, excerpt=place > 0, plan=plan)
        return Example(rows[:_PHRASE_CHORDS], conditioning, False, True)

    def planned(self, place: int, limit: int) -> tuple[Ints, list[PlannedSection]]:
        """The rows and labels of the sections from `place` on, until they have `limit` chords or the key changes."""
        start = self.sections[place].first * self.bar
        chords: list[Chord] = []
        onsets: list[int] = [0]
        plan: list[PlannedSection] = []
        for section in self.sections[place:]:
            its_chords, its_onsets, labelled = self._cut(section)
            moved_on = plan and (labelled.key != plan[0].prompt.key or its_onsets[0] - start != onsets[-1])
            if moved_on or len(chords) >= limit:
                break
            plan.append(PlannedSection(onsets[-1], int(its_onsets[-1]) - start, labelled))
            chords += its_chords
            onsets += (its_onsets[1:] - start).tolist()
        return encode(chords, Conditioning(plan[0].prompt).anchor(chords), onsets), plan

    def _cut(self, section: _Section) -> tuple[list[Chord], Ints, Prompt]:
        """The chords of some whole bars, their onsets, and every label that they have."""
        begin, end, measures = section.first * self.bar, section.stop * self.bar, section.stop - section.first
        start = min(max(0, int(np.searchsorted(self.onsets, begin, "right")) - 1), len(self.chords) - 1)
        stop = max(start + 1, min(int(np.searchsorted(self.onsets, end)), len(self.chords)))
        chords = self.chords[start:stop]
        onsets = np.array([begin, *self.onsets[start + 1 : stop], end])
        downbeats = np.searchsorted(onsets, range(begin, end, self.bar), "right") - 1
        known = self._prompt(start)
        labelled = replace(
            known,
            measures=measures,
            energy=label_energy(len(chords), measures),
            complexity=label_complexity(chords, known.key),
            ending=label_ending(chords, self.chords[stop % len(self.chords)], known.key) if known.key else None,
            section=section.role,
            next_section=section.next_role,
            mode=label_mode(chords, known.key) if known.key else None,
            shade=label_shade(list(map(Span, chords, np.diff(onsets).tolist()))),
            repetition=label_repetition([chords[place] for place in downbeats]),
        )
        return chords, onsets, labelled


def _sections(progression: Progression) -> list[_Section]:
    """Each starts and ends at the nearest bar line."""
    sections = progression.sections
    edges = in_bars(progression, [beat for section in sections for beat in (section.start, section.end)])
    roles = pairwise([*(role_of(section.name) for section in sections), SONG_END])
    bars = edges.round().astype(int).reshape(-1, 2).tolist()
    found = (_Section(first, stop, *pair) for (first, stop), pair in zip(bars, roles, strict=True))
    return [section for section in found if 0 < section.stop - section.first <= MAX_MEASURES]


def _dropped(rng: random.Random) -> dict[str, Any]:
    """The parts of a phrase's prompt to leave out, so that each is optional."""
    return {name: None for name, kept in _KEPT_IN_A_PHRASE.items() if rng.random() >= kept}


def _thinned(prompt: Prompt, rng: random.Random, kept: float) -> Prompt:
    return replace(prompt, **{field.name: None for field in fields(prompt) if rng.random() >= kept})


def _weight(tune: Tune, versions: int) -> float:
    """A standard that is in the corpus ten times should not be learned ten times as well. Modal tunes are rare."""
    if tune.moods:
        return 2
    key = tune.progression.key
    is_modal = key and label_mode(tune.progression.chords, key) != key.tonal.mode
    return versions**-0.5 * (0.4 if tune.source in FOUND_BY_PROGRAM else 1) * (2 if is_modal else 1)


def batches(tunes: Sequence[Tune], positions: int, rng: random.Random) -> Iterator[list[Example]]:
    """Endless batches of about this many positions, each of examples of like length."""
    sources = [source for source in map(TrainingTune, tunes) if source.chords]
    versions = Counter(source.tune.group for source in sources)
    weights = list(accumulate(_weight(source.tune, versions[source.tune.group]) for source in sources))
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
