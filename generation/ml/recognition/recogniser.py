"""From a performance to its key, bars and chords."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from generation.ml.recognition.decoding import Segment, decode_chords, decode_keys
from generation.ml.recognition.features import Floats, frame_features
from generation.ml.recognition.grid import Grid, extent, opening_grid, settle_bars
from generation.ml.recognition.markers import marked_chords
from generation.ml.recognition.network import listen, load_weights
from generation.music.analysis import Analysis
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.keyfinding import find_key
from generation.music.midi.performance import Notes, Performance
from generation.music.progression import Progression, Span

_FEW_CHORDS = 16  # a loop: too short for the notes to say more about its key than the chords do


def recognise(
    performance: Performance, left_out: frozenset[int] = frozenset(), weights: Mapping[str, Floats] | None = None
) -> Analysis:
    """Tracks that are `left_out` still mark the beat, but say nothing about the harmony."""
    notes = performance.pitched(left_out)
    if not len(notes):
        raise MusicError("Every track with pitched notes is left out, so there are no chords to find.")
    opening = opening_grid(performance)
    edges = opening.clock.to_seconds(opening.edges)
    features = frame_features(notes, edges)
    logits = listen(weights or load_weights(), features)
    grid = settle_bars(opening, logits, features, performance)

    notices = list(performance.notices)
    if grid.tracked:
        notices.append("The playing does not follow the file's tempo, so the beats and bars were found by ear.")
    elif grid is not opening:
        notices.append("The file's bar lines do not fit the music, so they were moved.")
    runs = decode_chords(logits, features, grid)
    if _is_a_tune_alone(notes) or not any(run.chord for run in runs):
        runs = [run._replace(confidence=0.0) for run in decode_chords(logits, features, grid, rests=False)]
        notices.append("No chords are played here. These are only the ones that the notes suggest.")

    first, last = _sounding_bars(grid, performance)
    runs = [
        r._replace(start=max(r.start, first), end=min(r.end, last)) for r in runs if r.end > first and r.start < last
    ]
    progression = _progression(runs, grid)
    if len(progression.chords) <= _FEW_CHORDS:
        key = find_key(progression.chords, [span.beats for span in progression.spans if span.chord])
        progression = replace(progression, key=key)
    else:
        (_, key), *changes = decode_keys(logits, features, grid, progression.chords[-1])
        later = tuple((float(grid.edges[frame] - grid.edges[first]), key) for frame, key in changes)
        progression = replace(progression, key=key, key_changes=later)
    clock = grid.clock.starting_at(float(grid.edges[first]))
    analysis = Analysis(progression.spelled(), clock, tuple(run.confidence for run in runs), tuple(notices))
    return Corrections(tuple(marked_chords(performance.markers, features, edges))).apply(analysis)


def _is_a_tune_alone(notes: Notes) -> bool:
    """One note at a time, and moving by step, which arpeggios do not."""
    before, after = notes[:-1], notes[1:]
    together = after["start"] < (before["start"] + before["ring"]) / 2
    steps = np.isin(np.abs(after["pitch"] - before["pitch"]), (1, 2))
    return bool(together.sum() <= 0.05 * len(notes) and steps.sum() > 0.35 * len(notes))


def _sounding_bars(grid: Grid, performance: Performance) -> tuple[int, int]:
    """The frames to start and stop at: moving the bar lines may have left a silent bar at either end."""
    opening, close = extent(performance, grid.clock)
    lines = grid.edges[grid.bars]
    first = max(grid.bars[lines <= opening], default=0)
    return int(first), int(min(grid.bars[(lines >= close) & (grid.bars > first)], default=grid.frames))


def _progression(runs: list[Segment], grid: Grid) -> Progression:
    lengths = np.diff(grid.edges[grid.bars[(grid.bars >= runs[0].start) & (grid.bars <= runs[-1].end)]]).tolist()
    while lengths and lengths[-1] == grid.meter.quarters:
        lengths.pop()
    return Progression(
        spans=tuple(Span(run.chord, float(grid.edges[run.end] - grid.edges[run.start])) for run in runs),
        meter=grid.meter,
        tempo=round(60 / float(np.median(np.diff(grid.clock.to_seconds(grid.edges)) / np.diff(grid.edges))), 2),
        bar_lengths=tuple(lengths),
    )
