"""A melody that a member has played or edited, laid over what was read. The piece grows to hold it."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor

import numpy as np

from generation.music.analysis import Analysis
from generation.music.errors import MusicError
from generation.music.melodies import Melody, with_melody
from generation.music.midi.clock import Clock
from generation.music.progression import BEAT_TOLERANCE, MAX_BEATS, MelodyNote, Section, Span

TimedNote = tuple[float, float, int]  # start and end in the source's seconds, and pitch

_FINEST = 24  # divisions of a beat, which hold thirty-seconds and triplets


def timed(melody: Sequence[MelodyNote], clock: Clock) -> tuple[TimedNote, ...]:
    times = clock.to_seconds([(note.start, note.end) for note in melody]).tolist()
    return tuple((start, end, note.pitch) for (start, end), note in zip(times, melody, strict=True))


def in_beats(notes: Sequence[TimedNote], clock: Clock) -> Melody:
    steps = np.round(_FINEST * clock.to_beats([note[:2] for note in notes])).astype(int).tolist()
    return tuple(
        MelodyNote(start / _FINEST, (end - start) / _FINEST, note[2])
        for (start, end), note in zip(steps, notes, strict=True)
        if end > start
    )


def with_own_melody(analysis: Analysis, notes: Sequence[TimedNote]) -> Analysis:
    """Notes before the first beat become a pickup."""
    melody = in_beats(notes, analysis.clock)
    if melody and max(melody[-1].end, analysis.progression.beats) - min(melody[0].start, 0) > MAX_BEATS:
        raise MusicError(f"With its melody, the piece lasts more than the limit of {MAX_BEATS:,} beats.")
    if melody and melody[0].start < 0:
        analysis = _with_room_before(analysis, ceil(-2 * melody[0].start) / 2)
        melody = in_beats(notes, analysis.clock)
    progression = with_melody(analysis.progression, melody)
    added = len(progression.spans) - len(analysis.confidence)
    return replace(analysis, progression=progression, confidence=analysis.confidence + (1.0,) * added)


def _with_room_before(analysis: Analysis, beats: float) -> Analysis:
    progression = analysis.progression
    bar = progression.meter.quarters
    first, *later = progression.bar_lengths or (bar,)
    whole, pickup = divmod(beats + (first if first < bar else 0), bar)
    lengths = [*([pickup] if pickup > BEAT_TOLERANCE else []), *[bar] * int(whole), *([first] if first >= bar else [])]
    longer = replace(
        progression,
        spans=(Span(None, beats), *progression.spans),
        bar_lengths=(*lengths, *later),
        key_changes=tuple((beat + beats, key) for beat, key in progression.key_changes),
        sections=tuple(Section(name, a + beats, b + beats, repeats) for name, a, b, repeats in progression.sections),
    )
    clock = analysis.clock.starting_at(-beats)
    return replace(analysis, progression=longer, clock=clock, confidence=(1.0, *analysis.confidence))


def cut_to_its_tune(analysis: Analysis) -> Analysis:
    """A piece with no chords, from its first note's bar to its last's. A late start in that bar is a pickup."""
    progression, melody = analysis.progression, analysis.progression.melody
    if not melody:
        return analysis
    lines = np.array(progression.bar_lines)
    first = int(np.searchsorted(lines, melody[0].start + BEAT_TOLERANCE)) - 1
    start, end = float(lines[first]), float(lines[np.searchsorted(lines, melody[-1].end - BEAT_TOLERANCE)])
    if lines[first + 1] - melody[0].start <= progression.meter.quarters / 2 and end > lines[first + 1]:
        start = max(start, floor(2 * melody[0].start + BEAT_TOLERANCE) / 2)
    cut = replace(progression, spans=(Span(None, end),)).between(start, end)
    return replace(analysis, progression=cut, clock=analysis.clock.starting_at(start), confidence=(1.0,))
