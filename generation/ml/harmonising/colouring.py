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
    """A chord for each slot. A class keeps its tensions throughout, and its bass between the same neighbours."""
    rows = rows[: len(plan) + 1]
    states, _ = writer.model.read(rows[None, :-1], KVCache.empty([writer.conditioning]))
    prediction, own, _ = writer.prediction(states)
    classes = rows[1:, CHORD_CLASS]
    styled = own[np.arange(len(plan)), classes]
    drawn = writer.chords(prediction, classes, styled, np.full((len(plan), LENGTH), -1), temperature)
    tones: dict[tuple[int, bool], frozenset[int]] = {}
    basses: dict[tuple[int, ...], int] = {}
    coloured = []
    for at, slot in enumerate(plan):
        chord = decode_chord(drawn[at], slot.tonic)
        plain = Chord.plain(chord.root.pitch_class, chord.family)
        chord = replace(chord, intervals=tones.setdefault((classes[at], styled[at]), chord.intervals))
        place = (piece, slot.start, slot.end)
        if chord.intervals != plain.intervals and (
            not fits_melody(*place, chord) or rubbing(*place, chord) > rubbing(*place, plain)
        ):
            chord = replace(chord, intervals=plain.intervals)
        bass = basses.setdefault(tuple(rows[at : at + 3, CHORD_CLASS].tolist()), chord.bass)
        chord = replace(chord, bass=bass if 0 < at < len(plan) - 1 else 0)
        key = piece.key_at(slot.start)
        coloured.append(Coloured(slot.kept or (key.spell(chord) if key else chord), bool(styled[at])))
    return coloured
