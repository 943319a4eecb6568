"""Moves bar lines to where the chords say they are.

POP909's beats follow each MIDI file's own grid, which in about a third of the songs is shifted against the music.
"""

from dataclasses import replace

from generation.music.charts.bars import leading_bar_lengths
from generation.music.progression import Progression

_STEPS_PER_BEAT = 2
_ODD_BAR_COST = 5.0  # in chords that would otherwise miss the downbeat
_WRITTEN_GRID_BONUS = 0.02


def with_true_downbeats(progression: Progression) -> Progression:
    """Find the likeliest shift of the grid at each chord change, letting it alter only for good reason."""
    bar = round(progression.meter.quarters * _STEPS_PER_BEAT)
    changes = [
        (round(start * _STEPS_PER_BEAT), min(beats * _STEPS_PER_BEAT / bar, 1))
        for (chord, beats), start in zip(progression.spans, progression.starts, strict=False)
        if chord
    ]
    paths: list[tuple[float, tuple[int, ...]]] = [(0.0, ())] * bar
    for step, share in changes:
        best_score, best_path = max(paths)
        paths = [max(path, (best_score - _ODD_BAR_COST, best_path)) for path in paths]
        paths = [
            (score + _fit((step - shift) % bar, bar, share) + _WRITTEN_GRID_BONUS * (shift == 0), (*path, shift))
            for shift, (score, path) in enumerate(paths)
        ]
    steps = [0, *(step for step, _ in changes[1:]), round(progression.beats * _STEPS_PER_BEAT) + bar]
    lines = [
        line / _STEPS_PER_BEAT
        for shift, start, end in zip(max(paths)[1], steps, steps[1:], strict=False)
        for line in range(start + (shift - start) % bar, end, bar)
    ]
    return replace(progression, bar_lengths=leading_bar_lengths(sorted({0.0, *lines}), progression.meter))


def _fit(place: int, bar: int, share: float) -> float:
    """Long chords start on the downbeat, and shorter ones there or in the middle of the bar."""
    if place == 0:
        return 0.5 + share
    if place % _STEPS_PER_BEAT:
        return 0
    return 0.6 if 2 * place == bar else 0.2
