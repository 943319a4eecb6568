"""A beam search over chords whose places are already fixed, in which the chord model's scores join the melody's.

The chord model predicts a chord's length last, so it cannot know which notes a chord will lie under. With the places
settled first, it can. Shapes: P plans, each with a beam of K; N = P * K; S slots.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord

from ..composing.writer import Writer
from ..encoding import BOUNDARY, CHORD_CLASS, COLUMNS, END, LENGTH, MAX_LENGTH, Ints, encode_chord
from ..operations import Floats, pick
from ..transformer import KVCache
from .kinds import KIND_COUNT, KIND_OF_CLASS, MEMBERS, split_by_kind

_NEVER = -1e3
_STAYING = -3.0  # for the kind that is already sounding: the model is only ever asked what comes next
_NO_CHANGE = -2.0  # and once more, since the melody calls for a change here
_ECHO = 1.5
_STYLE_LIFT, _MOST_LIFT = 1.0, 3.0


class SearchSlot(NamedTuple):
    """One chord's place. Scores are for each class, with its root counted from `tonic`."""

    start: float
    end: float
    eighths: tuple[int, int]  # its start and end, as the chord model counts time
    tonic: int
    kinds: Floats  # choose the kind
    within: Floats  # choose the class within its kind
    costs: Floats  # count in both
    echo: int = -1  # the earlier slot that lies under the same notes
    kept: Chord | None = None


class Taste(NamedTuple):
    """The weight of the chord model in choosing a kind and a class within it, and a bias for each class."""

    kinds: float
    within: float
    biases: Floats


def timed_rows(plans: Sequence[Sequence[SearchSlot]]) -> Ints:
    """[P, 1 + S, COLUMNS] rows that hold their times, and the chords that are kept."""
    rows = np.zeros((len(plans), 1 + max(map(len, plans)), COLUMNS), np.int64)
    rows[:, 0, CHORD_CLASS] = BOUNDARY
    for its_rows, plan in zip(rows, plans, strict=True):
        its_rows[0, END] = plan[0].eighths[0]
        for row, slot in zip(its_rows[1:], plan, strict=False):
            row[LENGTH], row[END] = min(max(slot.eighths[1] - slot.eighths[0], 1), MAX_LENGTH) - 1, slot.eighths[1]
            if slot.kept:
                row[:LENGTH] = encode_chord(slot.kept, slot.tonic)
    return rows


def search(writer: Writer, plans: Sequence[Sequence[SearchSlot]], taste: Taste, beam: int) -> Ints:
    """`timed_rows` with a class in each. A kept chord is scored too, which favours the chords that lead to it."""
    rows = timed_rows(plans)
    alive = np.arange(len(plans))
    chosen, totals = np.zeros((len(plans), 0), np.int64), np.zeros((len(plans), 1))
    latest, kv_cache = rows[:, 0], KVCache.empty([writer.conditioning] * len(plans))
    for step in range(rows.shape[1] - 1):
        states, kv_cache = writer.model.read(latest[:, None], kv_cache)
        prediction, own, _ = writer.prediction(states)
        slots, width = [plans[plan][step] for plan in alive.tolist()], totals.shape[1]
        biases = taste.biases + np.zeros(own.shape, np.float32)
        if writer.adapter:
            # The melody network has never met this style, so what the style changes is counted once more.
            # Its own chords are not bound by the complexity that was asked for.
            lift = (prediction.classes - writer.model.readout(states).classes)[:, :BOUNDARY]
            biases = np.where(own, 0, biases) + _STYLE_LIFT * lift.clip(-_MOST_LIFT, _MOST_LIFT)
        scores, classes = _score_kinds(slots, np.exp(prediction.going_on()), biases, chosen, taste)
        for at, slot in enumerate(slots):
            if slot.kept:
                kept, beams = rows[alive[at], 1 + step, CHORD_CLASS], slice(at * width, (at + 1) * width)
                scores[beams], classes[beams] = _NEVER, kept
                scores[beams, 0] = taste.kinds * prediction.classes[beams, kept].clip(min=-9)
                if step:
                    scores[beams, 0] += _NO_CHANGE * (KIND_OF_CLASS[chosen[beams, -1]] == KIND_OF_CLASS[kept])
        joined = (totals.reshape(-1, 1) + scores).reshape(len(alive), -1)
        best = np.argsort(-joined, 1)[:, :beam]
        parents = best // KIND_COUNT + width * np.arange(len(alive))[:, None]
        totals = np.take_along_axis(joined, best, 1)
        chosen = np.concatenate([chosen[parents], classes[parents, best % KIND_COUNT, None]], -1)

        going = np.array([len(plans[plan]) > step + 1 for plan in alive.tolist()])
        rows[alive[~going], 1 : step + 2, CHORD_CLASS] = chosen[~going, 0]
        alive, totals, chosen = alive[going], totals[going], chosen[going].reshape(-1, step + 1)
        latest = rows[alive, 1 + step].repeat(beam, 0)
        latest[:, CHORD_CLASS] = chosen[:, -1]
        kv_cache = kv_cache.select(parents[going].ravel())
    return rows


def _score_kinds(
    slots: Sequence[SearchSlot], chances: Floats, biases: Floats, chosen: Ints, taste: Taste
) -> tuple[Floats, Ints]:
    """[N, KIND_COUNT] scores, and the class that would stand for each kind."""
    width, each = len(chances) // len(slots), np.arange(len(chances))
    kinds, within = split_by_kind(chances)
    heard_kinds, heard_within, costs = np.array([slot[4:7] for slot in slots]).repeat(width, 0).swapaxes(0, 1)
    both = biases - costs
    if chosen.size:
        staying = KIND_OF_CLASS[chosen[:, -1], None] == KIND_OF_CLASS
        kinds = np.where(staying, np.minimum(kinds, _STAYING), kinds)
        heard_kinds = heard_kinds + _NO_CHANGE * staying
        echoes = np.array([slot.echo for slot in slots]).repeat(width)
        both[each, chosen[each, echoes]] += _ECHO * (echoes >= 0)
    inner = (heard_within + taste.within * within + both)[:, MEMBERS]
    classes = MEMBERS[np.arange(KIND_COUNT), inner.argmax(-1)]
    return pick(heard_kinds + taste.kinds * kinds + both, classes), classes
