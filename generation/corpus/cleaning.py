"""Removes from a corpus piece what would teach the model something false."""

from dataclasses import replace

from generation.music.charts.bars import leading_bar_lengths
from generation.music.progression import BEAT_TOLERANCE, Progression, Span


def without_silent_ends(progression: Progression) -> Progression:
    """Drop the rest at each end of a merged progression. A bar that is cut at its start becomes a pickup."""
    spans = progression.spans if progression.spans[-1].chord else progression.spans[:-1]
    if spans[0].chord:
        return replace(progression, spans=spans)
    cut = spans[0].beats
    lines = [cut, *(line for line in progression.bar_lines if line > cut + BEAT_TOLERANCE)]
    return replace(
        progression,
        spans=spans[1:],
        bar_lengths=leading_bar_lengths(lines, progression.meter),
        key=progression.key_at(cut),
        key_changes=tuple((beat - cut, key) for beat, key in progression.key_changes if beat > cut + BEAT_TOLERANCE),
    )


def without_sharp_root_basses(progression: Progression) -> Progression:
    spans = (
        Span(replace(chord, bass=0) if chord and chord.root.alter > 0 else chord, beats)
        for chord, beats in progression.spans
    )
    return replace(progression, spans=tuple(spans))
