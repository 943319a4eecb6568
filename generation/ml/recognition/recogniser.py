"""From a performance to its key, bars, chords and melody."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from generation.ml.harmonising.bars import with_heard_bars
from generation.ml.recognition.decoding import decode_chords
from generation.ml.recognition.features import Floats, frame_features
from generation.ml.recognition.grid import Grid, extent, opening_grid, settle_bars
from generation.ml.recognition.keys import with_keys
from generation.ml.recognition.markers import marked_chords
from generation.ml.recognition.melody import find_melody
from generation.ml.recognition.network import listen, load_weights
from generation.ml.recognition.sections import sectioned
from generation.ml.recognition.tunes import tune_alone
from generation.music.analysis import Analysis
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.melodies import with_melody
from generation.music.midi.lines import NO_MELODY, is_tune_alone, melody_track, written
from generation.music.midi.performance import Notes, Performance
from generation.music.progression import Progression, Span

_BAND = 5  # pitched tracks


def recognise(
    performance: Performance,
    left_out: frozenset[int] = frozenset(),
    melody_from: int | None = None,
    weights: Mapping[str, Floats] | None = None,
) -> Analysis:
    """Tracks that are `left_out` still mark the beat, and may be the melody, but say nothing about the harmony.

    `melody_from` is a track, TOP_LINE or NO_MELODY; without it the melody is looked for. A tune alone has no chords,
    unless it is said to be no melody.
    """
    notes = performance.pitched(left_out)
    if not len(notes):
        raise MusicError("Every track with pitched notes is left out, so there are no chords to find.")
    source, tune = find_melody(performance, melody_from)
    if source != NO_MELODY and (is_tune_alone(notes) or (melody_from is not None and len(tune) == len(notes))):
        analysis, grid = tune_alone(performance, tune)
        analysis = with_heard_bars(replace(analysis, melody_from=source))
    else:
        analysis, grid = _with_chords(performance, notes, tune, weights or load_weights())

    notices = list(performance.notices)
    if grid.tracked:
        notices.append("The playing does not follow the file's tempo, so the beats and bars were found by ear.")
    elif grid.moved:
        notices.append("The file's bar lines do not fit the music, so they were moved.")
    progression = sectioned(analysis, performance)
    return replace(analysis, progression=progression, notices=(*notices, *analysis.notices), melody_from=source)


def _with_chords(
    performance: Performance, notes: Notes, tune: Notes, weights: Mapping[str, Floats]
) -> tuple[Analysis, Grid]:
    opening = opening_grid(performance)
    edges = opening.clock.to_seconds(opening.edges)
    features = frame_features(notes, edges, melody_track(notes, performance.tracks))
    logits = listen(weights, features)
    grid = settle_bars(opening, logits, features, performance)

    notices: tuple[str, ...] = ()
    runs = decode_chords(logits, features, grid, band=len(np.unique(notes["track"])) >= _BAND)
    if is_tune_alone(notes) or not any(run.chord for run in runs):
        runs = [run._replace(confidence=0.0) for run in decode_chords(logits, features, grid, rests=False)]
        notices = ("No chords are played here. These are only the ones that the notes suggest.",)

    first, last = grid.sounding(*extent(performance, grid.clock))
    runs = [
        r._replace(start=max(r.start, first), end=min(r.end, last)) for r in runs if r.end > first and r.start < last
    ]
    spans = tuple(Span(run.chord, float(grid.edges[run.end] - grid.edges[run.start])) for run in runs)
    clock = grid.clock.starting_at(float(grid.edges[first]))
    progression = Progression(spans, None, grid.meter, grid.tempo, grid.bar_lengths(first, last))
    melody = with_melody(progression, written(tune, clock)).between(0, progression.beats).melody
    progression = with_keys(replace(progression, melody=melody), logits, features, grid, first)
    analysis = Analysis(progression.spelled(), clock, tuple(run.confidence for run in runs), notices)
    return Corrections(tuple(marked_chords(performance.markers, features, edges))).apply(analysis), grid
