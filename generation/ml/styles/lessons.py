"""What a style should predict at each position: the base model's own view, except where there is something to teach.

Training towards the base everywhere else is what keeps a style from forgetting, from proposing its target all the
time, and from ending the piece after it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..encoding import BOUNDARY, END, FIELD_SIZES, IDEA, LENGTH, Conditioning, Ints, encode_chord, padded
from ..operations import Floats
from ..readout import Outlook
from ..transformer import ChordTransformer, Memory
from .passages import Passage
from .patterns import Pattern

# What a position is for: keeping to the base, offering a target, expecting a chord, or going on after a target.
KEEP, OFFER, EXPECT, GO_ON = range(4)
_EXPECTED_SHARE = 0.96
_PIECES_AT_ONCE = 48


class Reading(NamedTuple):
    """Passages as the base model reads them, at the position after each chord."""

    outlook: Outlook
    following: Ints  # [N, fields] the chord that comes next; after the last, the first again
    places: list[tuple[Passage, int, Conditioning]]  # for each position, how many chords have been heard

    def inner(self) -> "Reading":
        """Without each passage's last position, which no chord follows."""
        kept = np.flatnonzero([heard < len(passage.chords) for passage, heard, _ in self.places])
        return Reading(self.outlook.select(kept), self.following[kept], [self.places[index] for index in kept])


class Lesson(NamedTuple):
    outlook: Outlook
    purposes: Ints  # [N]
    chords: Ints  # [N, fields] the chord whose fields are judged
    ideas: Floats  # [N, IDEAS] probabilities to aim for
    offers: Floats  # [N, IDEAS] 1 for the ideas to put on offer
    fields: list[Floats]  # for each later field, [N, values] probabilities to aim for


def read_passages(model: ChordTransformer, passages: Sequence[Passage], rng: Generator | None = None) -> Reading:
    """Under varied prompts or, with no generator, as bare symbols."""
    outlooks, following, places = [], [], []
    for batch in _batches(passages):
        pieces, conditionings = zip(*(passage.encoded(rng) for passage in batch), strict=True)
        rows, real = padded(pieces)
        real[:, 0] = False
        outlooks.append(model.read(rows, Memory.empty(conditionings))[0].select(np.flatnonzero(real)))
        following += [np.roll(piece[1:, :END], -1, 0) for piece in pieces]
        for passage, conditioning in zip(batch, conditionings, strict=True):
            places += [(passage, heard, conditioning) for heard in range(1, len(passage.chords) + 1)]
    return Reading(Outlook.join(outlooks), np.concatenate(following), places)


def _batches(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Of like length, so that little is padding."""
    batch: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: len(passage.chords)):
        if len(batch) == _PIECES_AT_ONCE or (batch and len(passage.chords) > 4 + 1.3 * len(batch[0].chords)):
            yield batch
            batch = []
        batch.append(passage)
    yield batch


def plan_lesson(model: ChordTransformer, reading: Reading, patterns: Sequence[Pattern]) -> Lesson:
    forecast = model.readout(reading.outlook)
    ideas, chords = np.exp(forecast.ideas), reading.following.copy()
    offers = np.zeros_like(ideas)
    purposes = np.full(len(ideas), KEEP)
    own_lengths = np.zeros(len(ideas), bool)
    for position, (passage, heard, conditioning) in enumerate(reading.places):
        matches = [match for pattern in patterns if (match := pattern.expected(passage.chords, heard))]
        anchor = conditioning.anchor(passage.chords)
        for chord in (
            pattern.after(last)[0] for pattern in patterns if pattern.is_cue(last := passage.chords[heard - 1])
        ):
            offers[position, encode_chord(chord, anchor)[IDEA]] = 1
        if any(pattern.just_ended(passage.chords, heard) for pattern in patterns):
            purposes[position] = GO_ON
            ideas[position, BOUNDARY] /= 3
        if heard in passage.taught:
            purposes[position], wanted = EXPECT, [chords[position, IDEA]]
            own_lengths[position] = conditioning.timed and passage.source is not None
        elif matches:
            furthest = max(played for played, _ in matches)
            rows = [encode_chord(chord, anchor) for played, chord in matches if played == furthest]
            purposes[position], wanted = EXPECT if furthest else OFFER, sorted({row[IDEA] for row in rows})
            chords[position, :LENGTH] = rows[position % len(rows)]
        if purposes[position] == EXPECT:
            ideas[position] *= 1 - _EXPECTED_SHARE
            ideas[position, wanted] += _EXPECTED_SHARE / len(wanted)

    fields = []
    for field in FIELD_SIZES:
        values = np.exp(model.readout.next_field(forecast, chords[:, None, :field])[:, 0])
        taught = np.flatnonzero(own_lengths if field == LENGTH else np.isin(purposes, (OFFER, EXPECT)))
        values[taught] *= 1 - _EXPECTED_SHARE
        values[taught, chords[taught, field]] += _EXPECTED_SHARE
        fields.append(values)
    return Lesson(reading.outlook, purposes, chords, ideas / ideas.sum(1, keepdims=True), offers, fields)
