"""Chord names that a file carries as markers, as the site's own exports do."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from generation.ml.recognition.features import SOUNDING, Floats
from generation.music.chords import Chord
from generation.music.corrections import ChordCorrection
from generation.music.errors import MusicError
from generation.music.midi.clock import Times
from generation.music.symbols import parse_symbol

_LEAST_SHARE = 0.85  # of what sounds under a marker that must belong to its chord


def marked_chords(markers: tuple[tuple[float, str], ...], features: Floats, edges: Times) -> Iterator[ChordCorrection]:
    """Only those that the notes bear out: “A” and “B” may be sections, and notes may have been edited since."""
    named: dict[float, Chord | None] = {}
    for time, text in markers:
        with suppress(MusicError):
            if not text.startswith("["):  # a section's name
                named[time] = parse_symbol(text)
    times = [*named, float(edges[-1])]
    frames = np.searchsorted((edges[:-1] + edges[1:]) / 2, times)
    for n, chord in enumerate(named.values()):
        if frames[n] == frames[n + 1]:
            continue
        sound = features[frames[n] : frames[n + 1], :, SOUNDING].sum(axis=0)
        own = sound[list(chord.pitch_classes)] if chord else sound[:0]
        if chord and own.sum() >= _LEAST_SHARE * sound.sum() and np.count_nonzero(own) >= min(len(own), 3):
            yield ChordCorrection(times[n], times[n + 1], chord)
