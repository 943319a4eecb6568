"""Where in a piece two models disagree, and which passages surprise the base model most."""

from typing import NamedTuple

import numpy as np

from generation.music.progression import Progression
from generation.music.prompts import Prompt

from ..adapters import Adapter
from ..encoding import CHORD_CLASS, Conditioning, encode
from ..ranking import divergence
from ..suggesting import read_chords
from ..transformer import ChordTransformer

_PASSAGE_CHORDS = 2


class Surprise(NamedTuple):
    first: int  # span
    last: int
    probability: float  # that the base model gives the passage


def novelty(
    model: ChordTransformer, progression: Progression, one: Adapter | None, other: Adapter | None
) -> list[float]:
    """For each span, KL(one ‖ other) in nats over which chord comes there. None is the base model.

    A rest, or a chord that merely goes on, is not predicted and gets 0.
    """
    spans, chords = progression.changes()
    states = read_chords(model, chords, Conditioning(Prompt(key=progression.key)))
    values = np.zeros(len(progression.spans))
    base = model.readout(states)
    values[spans[1:]] = divergence(model.readout.styled(base, one), model.readout.styled(base, other))[1:-1]
    return values.tolist()


def surprising_passages(model: ChordTransformer, progression: Progression, count: int = 3) -> list[Surprise]:
    """Pairs of chords that the base model least expects, the most surprising first. None overlap or repeat."""
    spans, chords = progression.changes()
    conditioning = Conditioning(Prompt(key=progression.key))
    classes = encode(chords, conditioning.anchor(chords))[1:, CHORD_CLASS]
    scores = model.readout(read_chords(model, chords, conditioning)).going_on()[np.arange(len(chords)), classes]
    starts = range(1, len(chords) - _PASSAGE_CHORDS + 1)
    # The first chord counts double, so that a passage starts at its surprise rather than before it.
    totals = {start: float(scores[start : start + _PASSAGE_CHORDS].sum()) for start in starts}
    chosen: dict[tuple[int, ...], int] = {}
    for start in sorted(starts, key=lambda start: totals[start] + scores[start]):
        if len(chosen) < count and all(abs(start - other) >= _PASSAGE_CHORDS for other in chosen.values()):
            chosen.setdefault(tuple(classes[start : start + _PASSAGE_CHORDS]), start)
    return [Surprise(spans[s], spans[s + _PASSAGE_CHORDS - 1], float(np.exp(totals[s]))) for s in chosen.values()]
