"""Puts chords that are timed in seconds into bars, on annotated beats or on a tempo estimated from the changes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.charts.limits import MAX_BARS, MAX_CHORDS, check_limit
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import COMMON_TIME, Meter, Progression

_TEMPOS = range(70, 140)  # one octave: any other tempo fits at half or double speed
_OFF_BEAT = 0.3  # a change this far from every beat falls on the half beat
_LONGEST_SECONDS = 6 * 3600


class TimedChord(NamedTuple):
    start: float
    end: float
    chord: Chord | None


class Beat(NamedTuple):
    time: float
    place: int  # 1 is the downbeat


def from_seconds(
    segments: Sequence[TimedChord],
    beats: Sequence[Beat] = (),
    keys: Sequence[tuple[float, Key]] = (),
    title: str = "",
    sections: Sequence[tuple[float, str]] = (),
) -> Progression:
    check_limit(len(segments), MAX_CHORDS, "chords")
    if not all(0 <= time <= _LONGEST_SECONDS for start, end, _ in segments for time in (start, end)):
        raise MusicError(f"A time lies outside the limits of 0 and {_LONGEST_SECONDS:,} seconds.")
    segments = _without_gaps(segments)
    if not segments:
        raise MusicError("There are no chords in it.")
    grid = _Grid(sorted(beats) if len(beats) > 1 else _estimate_beats(segments))
    check_limit(grid.position(segments[-1].end) / grid.meter.beats, MAX_BARS, "bars")
    return assemble(grid.bars(segments, keys, sections), title=title, tempo=grid.tempo)


def _without_gaps(segments: Sequence[TimedChord]) -> list[TimedChord]:
    filled: list[TimedChord] = []
    for segment in sorted(segments, key=lambda segment: segment.start):
        if segment.end > segment.start:
            reached = filled[-1].end if filled else 0.0
            if segment.start > reached + 0.1:
                filled.append(TimedChord(reached, segment.start, None))
            filled.append(segment)
    return filled


def _estimate_beats(segments: Sequence[TimedChord]) -> list[Beat]:
    """Take the tempo at which chords best last whole beats, and the bar line on which most of them start."""
    lengths = Counter(round(end - start, 2) for start, end, chord in segments if chord)

    def misfit(tempo: int) -> float:
        counts = ((length * tempo / 60, times) for length, times in lengths.items())
        return sum(times * (abs(beats - round(beats)) + 0.1 * (round(beats) % 2)) for beats, times in counts)

    tempo = min(_TEMPOS, key=misfit)
    counts = [max(round((end - start) * tempo / 60), chord is not None) for start, end, chord in segments]
    times = [
        start + (end - start) * beat / count
        for (start, end, _), count in zip(segments, counts, strict=True)
        for beat in range(count)
    ]
    phases: Counter[int] = Counter()
    for first_beat, count, segment in zip(accumulate(counts, initial=0), counts, segments, strict=False):
        phases[first_beat % 4] += min(count, 4) if segment.chord else 0
    phase = phases.most_common(1)[0][0]
    return [Beat(time, (index - phase) % 4 + 1) for index, time in enumerate([*times, segments[-1].end])]


class _Grid:
    """Converts seconds into beats and bars. Past its ends it goes on at the usual tempo."""

    def __init__(self, beats: Sequence[Beat]) -> None:
        if len(beats) < 2:
            raise MusicError("There are no chords in it.")
        self.times = [time for time, _ in beats]
        self.downbeats = [index for index, (_, place) in enumerate(beats) if place == 1 or index == 0]
        usual = Counter(end - start for start, end in pairwise(self.downbeats[1:])).most_common(1)
        count = usual[0][0] if usual else COMMON_TIME.beats
        self.meter = Meter(count, 8 if count in (6, 9, 12) else 4) if count <= 12 else COMMON_TIME
        self.beat_seconds = max(median(end - start for start, end in pairwise(self.times)), 0.01)
        self.tempo = round(60 / self.beat_seconds * 4 / self.meter.unit, 1)

    def position(self, time: float) -> float:
        """In beats, to the nearest whole one unless it is clearly off the beat."""
        index = max(bisect_right(self.times, time) - 1, 0)
        inside = index + 1 < len(self.times)
        seconds = self.times[index + 1] - self.times[index] if inside else self.beat_seconds
        exact = max(index + (time - self.times[index]) / (seconds or self.beat_seconds), 0)
        return round(exact) if abs(exact - round(exact)) < _OFF_BEAT else round(2 * exact) / 2

    def bars(
        self, segments: Sequence[TimedChord], keys: Sequence[tuple[float, Key]], sections: Sequence[tuple[float, str]]
    ) -> list[WrittenBar]:
        end = self.position(segments[-1].end)
        later = range(self.downbeats[-1] + self.meter.beats, int(end) + 1, self.meter.beats)
        starts = [beat for beat in (*self.downbeats, *later) if beat < end] or [0]
        quarters = 4 / self.meter.unit
        bars = [
            WrittenBar(self.meter, odd_length=(stop - start) * quarters) for start, stop in pairwise([*starts, end])
        ]
        for segment in segments:
            beat = self.position(segment.start)
            index = bisect_right(starts, beat) - 1
            bars[index].changes.append(((beat - starts[index]) * quarters, segment.chord))
        for time, key in sorted(keys, key=lambda change: change[0]):
            bars[max(bisect_right(starts, self.position(time) + 1) - 1, 0)].key = key
        for time, name in sections:
            nearest = self.position(min(time, _LONGEST_SECONDS)) + (self.meter.beats - 1) / 2
            if nearest < end:
                bars[max(bisect_right(starts, nearest) - 1, 0)].section = name
        return bars
