"""Removes from a corpus piece what would teach the model something false."""

from dataclasses import replace

from generation.music.charts.bars import leading_bar_lengths
from generation.music.progression import BEAT_TOLERANCE, Progression, Span


def without_silent_ends(progression: Progression) -> Progression:
    """Drop the rest at each end of a merged progression. A bar that is cut at its start becomes a pickup."""
    start = 0.0 if progression.spans[0].chord else progression.starts[1]
    end = progression.starts[-1 if progression.spans[-1].chord else -2]
    lines = [start, *(line for line in progression.bar_lines if line > start + BEAT_TOLERANCE)]
    return replace(progression.between(start, end), bar_lengths=leading_bar_lengths(lines, progression.meter))


def without_sharp_root_basses(progression: Progression) -> Progression:
    spans = (
        Span(replace(chord, bass=0) if chord and chord.root.alter > 0 else chord, beats)
        for chord, beats in progression.spans
    )
    return replace(progression, spans=tuple(spans))
