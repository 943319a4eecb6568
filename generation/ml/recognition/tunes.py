"""A file that is only a tune. Its bars and key come from the notes themselves: the network listens for chords."""

from dataclasses import replace

import numpy as np

from generation.ml.recognition.grid import FRAME, Grid, bars_on, extent, free_bars, opening_grid
from generation.music.analysis import Analysis
from generation.music.melodies import Melody, with_melody
from generation.music.midi.clock import Times
from generation.music.midi.lines import written
from generation.music.midi.performance import Notes, Performance
from generation.music.progression import COMMON_TIME, Meter, Progression, Span

_WALTZ = Meter(3, 4)
# The mean accent on the first beats of the bars by which other bar lines must beat the file's.
_TO_OVERRULE_STATED, _TO_OVERRULE_UNSTATED = 0.6, 0.25
_FREE_ACCENT = 3.0  # turns accents into the log-odds that free playing's bars are chosen by


def tune_alone(performance: Performance, notes: Notes) -> tuple[Analysis, Grid]:
    grid = bars_on(performance, performance.clock) if _on_the_grid(notes, performance) else opening_grid(performance)
    grid = _settle_bars(grid, written(notes, grid.clock), performance)
    first, last = grid.sounding(*extent(performance, grid.clock))
    clock = grid.clock.starting_at(float(grid.edges[first]))
    rest = Span(None, float(grid.edges[last] - grid.edges[first]))
    bare = Progression((rest,), None, grid.meter, grid.tempo, grid.bar_lengths(first, last))
    progression = with_melody(bare, written(notes, clock)).merged()
    return replace(Analysis.of_progression(progression), clock=clock), grid


def _on_the_grid(notes: Notes, performance: Performance) -> bool:
    """However syncopated, a tune that was entered on sixteenths or triplets keeps to its file's tempo."""
    beats = performance.clock.to_beats(notes["start"])
    sixteenths, triplets = (np.abs(beats * n - np.round(beats * n)) < 0.03 * n for n in (4, 3))
    return bool(np.mean(sixteenths | triplets) > 0.9 and np.mean(sixteenths) > 0.55)


def _accents(grid: Grid, melody: Melody) -> Times:
    """For each frame, 0 where no note starts, and more the longer the note that does, against the usual one."""
    starts = np.array([note.start for note in melody])
    lengths = np.minimum(np.diff(starts, append=melody[-1].end), 4)
    frames = np.minimum(np.searchsorted(grid.edges, starts - 0.01), grid.frames - 1)
    on_frame = np.abs(grid.edges[frames] - starts) < 0.01
    accents = np.zeros(grid.frames)
    accents[frames[on_frame]] = np.maximum(1 + 0.6 * np.log2(lengths / np.median(lengths)), 0.3)[on_frame]
    return accents


def _settle_bars(grid: Grid, melody: Melody, performance: Performance) -> Grid:
    """Long notes fall on first beats. Syncopation makes that weak evidence, so the file's own bars count for more."""
    accents = _accents(grid, melody)
    if grid.tracked:
        return free_bars(grid, _FREE_ACCENT * (accents - accents.mean()))
    if not grid.regular or len({meter for _, meter in performance.meters}) > 1:
        return grid
    meters = [grid.meter, _WALTZ] if grid.meter == COMMON_TIME else [grid.meter]
    # A sung note is often an eighth early, so the lines move by whole beats, or to where the tune begins with a pickup.
    starts_at_once = melody[0].start - grid.edges[0] < FRAME and grid.edges[0] == 0
    step = 1 if starts_at_once else round(grid.meter.pulse / FRAME)
    options = [grid.barred(meter, shift) for meter in meters for shift in range(0, round(meter.quarters / FRAME), step)]

    def accent(option: Grid) -> float:
        lines = option.bars[option.beats_into_bar()[option.bars] == 0]
        return float(accents[lines].sum() / (len(lines) + 1))

    best = max(options, key=accent)
    if performance.meters and not starts_at_once:
        return grid  # somebody has put the tune at this place in its bar
    margin = _TO_OVERRULE_STATED if performance.meters else _TO_OVERRULE_UNSTATED
    return replace(best, moved=True) if accent(best) - accent(grid) > margin else grid
