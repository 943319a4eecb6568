"""Tensions and bass notes for the classes that the search chose."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord
from generation.music.clashes import fits_melody, rubbing
from generation.music.progression import Progression

from ..composing.writer import Writer
from ..encoding import CHORD_CLASS, LENGTH, Ints, decode_chord
from ..transformer import KVCache
from .search import SearchSlot


class Coloured(NamedTuple):
    chord: Chord
    styled: bool


def colour(
    writer: Writer, piece: Progression, plan: Sequence[SearchSlot], rows: Ints, temperature: float
) -> list[Coloured]:
    """A chord for each slot. Between the same neighbours, a class always has the same tensions and bass."""
    rows = rows[: len(plan) + 1]
    states, _ = writer.model.read(rows[None, :-1], KVCache.empty([writer.conditioning]))
    prediction, own, _ = writer.prediction(states)
    classes = rows[1:, CHORD_CLASS]
    styled = own[np.arange(len(plan)), classes]
    drawn = writer.chords(prediction, classes, styled, np.full((len(plan), LENGTH), -1), temperature)
    firsts: dict[tuple[int, ...], int] = {}
    coloured = []
    for at, slot in enumerate(plan):
        first = firsts.setdefault(tuple(rows[at : at + 3, CHORD_CLASS].tolist()), at)
        chord = decode_chord(drawn[first], slot.tonic)
        plain = Chord.plain(chord.root.pitch_class, chord.family)
        place = (piece, slot.start, slot.end)
        if chord.intervals != plain.intervals and (
            not fits_melody(*place, chord) or rubbing(*place, chord) > rubbing(*place, plain)
        ):
            chord = replace(chord, intervals=plain.intervals)
        # An inversion is a passing thing, whose bass stays or leads on by step.
        onward = decode_chord(drawn[at + 1], plan[at + 1].tonic).root.pitch_class if at + 1 < len(plan) else None
        leads = onward is not None and (chord.bass_pitch_class - onward) % 12 in (0, 1, 2, 10, 11)
        passing = at and slot.end - slot.start <= piece.meter.quarters and (leads or styled[at])
        chord = replace(chord, bass=chord.bass if passing else 0)
        key = piece.key_at(slot.start)
        coloured.append(Coloured(slot.kept or (key.spell(chord) if key else chord), bool(styled[at])))
    return coloured
