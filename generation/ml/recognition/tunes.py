"""A file that is only a tune. The recogniser listens for chords, so its bars and key are found without it."""

from dataclasses import replace

import numpy as np

from generation.ml.recognition.grid import Grid, bars_on, extent, free_bars, opening_grid
from generation.music.analysis import Analysis
from generation.music.melodies import Melody, with_melody
from generation.music.midi.clock import Times
from generation.music.midi.lines import written
from generation.music.midi.performance import Notes, Performance
from generation.music.progression import Progression, Span

_FREE_ACCENT = 3.0  # turns accents into the log-odds that free playing's bars are chosen by


def tune_alone(performance: Performance, notes: Notes) -> tuple[Analysis, Grid]:
    grid = bars_on(performance, performance.clock) if _on_the_grid(notes, performance) else opening_grid(performance)
    if grid.tracked:
        accents = _accents(grid, written(notes, grid.clock))
        grid = free_bars(grid, _FREE_ACCENT * (accents - accents.mean()))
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
