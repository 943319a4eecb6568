"""What a style should predict at each position: the base model's own view, except where there is something to teach.

Training towards the base everywhere else is what keeps a style from forgetting, from proposing its target all the
time, and from ending the piece after it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..encoding import BOUNDARY, CHORD_CLASS, END, FIELD_SIZES, LENGTH, Conditioning, Ints, encode_chord, padded
from ..operations import Floats
from ..readout import HiddenStates
from ..transformer import ChordTransformer, KVCache
from .passages import TrainingPassage
from .patterns import Pattern

# What a position is for: keeping to the base, offering a target, expecting a chord, or going on after a target.
KEEP, OFFER, EXPECT, GO_ON = range(4)
_EXPECTED_SHARE = 0.96
_PIECES_AT_ONCE = 48


class CachedStates(NamedTuple):
    """Passages as the base model reads them, at the position after each chord."""

    states: HiddenStates
    following: Ints  # [N, fields] the chord that comes next; after the last, the first again
    places: list[tuple[TrainingPassage, int, Conditioning]]  # for each position, how many chords have been heard

    def inner(self) -> "CachedStates":
        """Without each passage's last position, which no chord follows."""
        kept = np.flatnonzero([heard < len(passage.chords) for passage, heard, _ in self.places])
        return CachedStates(self.states.select(kept), self.following[kept], [self.places[index] for index in kept])


class Lesson(NamedTuple):
    states: HiddenStates
    purposes: Ints  # [N]
    chords: Ints  # [N, fields] the chord whose fields are judged
    classes: Floats  # [N, CLASS_COUNT] probabilities to aim for
    offers: Floats  # [N, CLASS_COUNT] 1 for the classes to put on offer
    fields: list[Floats]  # for each later field, [N, values] probabilities to aim for


def read_passages(
    model: ChordTransformer, passages: Sequence[TrainingPassage], rng: Generator | None = None
) -> CachedStates:
    """Under varied prompts or, with no generator, as bare symbols."""
    chunks, following, places = [], [], []
    for batch in _batches(passages):
        pieces, conditionings = zip(*(passage.encoded(rng) for passage in batch), strict=True)
        rows, real = padded(pieces)
        real[:, 0] = False
        chunks.append(model.read(rows, KVCache.empty(conditionings))[0].select(np.flatnonzero(real)))
        following += [np.roll(piece[1:, :END], -1, 0) for piece in pieces]
        for passage, conditioning in zip(batch, conditionings, strict=True):
            places += [(passage, heard, conditioning) for heard in range(1, len(passage.chords) + 1)]
    return CachedStates(HiddenStates.join(chunks), np.concatenate(following), places)


def _batches(passages: Sequence[TrainingPassage]) -> Iterator[list[TrainingPassage]]:
    """Of like length, so that little is padding."""
    batch: list[TrainingPassage] = []
    for passage in sorted(passages, key=lambda passage: len(passage.chords)):
        if len(batch) == _PIECES_AT_ONCE or (batch and len(passage.chords) > 4 + 1.3 * len(batch[0].chords)):
            yield batch
            batch = []
        batch.append(passage)
    yield batch


def plan_lesson(model: ChordTransformer, reading: CachedStates, patterns: Sequence[Pattern]) -> Lesson:
    prediction = model.readout(reading.states)
    classes, chords = np.exp(prediction.classes), reading.following.copy()
    offers = np.zeros_like(classes)
    purposes = np.full(len(classes), KEEP)
    own_lengths = np.zeros(len(classes), bool)
    for position, (passage, heard, conditioning) in enumerate(reading.places):
        matches = [match for pattern in patterns if (match := pattern.expected(passage.chords, heard))]
        anchor = conditioning.anchor(passage.chords)
        for chord in (
            pattern.after(last)[0] for pattern in patterns if pattern.is_cue(last := passage.chords[heard - 1])
        ):
            offers[position, encode_chord(chord, anchor)[CHORD_CLASS]] = 1
        if any(pattern.just_ended(passage.chords, heard) for pattern in patterns):
            purposes[position] = GO_ON
            classes[position, BOUNDARY] /= 3
        if heard in passage.taught:
            purposes[position], wanted = EXPECT, [chords[position, CHORD_CLASS]]
            own_lengths[position] = conditioning.timed and passage.source is not None
        elif matches:
            furthest = max(played for played, _ in matches)
            rows = [encode_chord(chord, anchor) for played, chord in matches if played == furthest]
            purposes[position], wanted = EXPECT if furthest else OFFER, sorted({row[CHORD_CLASS] for row in rows})
            chords[position, :LENGTH] = rows[position % len(rows)]
        if purposes[position] == EXPECT:
            classes[position] *= 1 - _EXPECTED_SHARE
            classes[position, wanted] += _EXPECTED_SHARE / len(wanted)

    fields = []
    for field in FIELD_SIZES:
        values = np.exp(model.readout.next_field(prediction, chords[:, None, :field])[:, 0])
        taught = np.flatnonzero(own_lengths if field == LENGTH else np.isin(purposes, (OFFER, EXPECT)))
        values[taught] *= 1 - _EXPECTED_SHARE
        values[taught, chords[taught, field]] += _EXPECTED_SHARE
        fields.append(values)
    return Lesson(reading.states, purposes, chords, classes / classes.sum(1, keepdims=True), offers, fields)
