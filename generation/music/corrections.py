"""A user's corrections, kept apart from the analysis. They are placed in seconds, so they outlast a new one."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from generation.music.analysis import Analysis
from generation.music.charts.sections import with_sections
from generation.music.chords import Chord
from generation.music.corrected_melody import TimedNote, cut_to_its_tune, with_own_melody
from generation.music.harte import parse_harte, to_harte
from generation.music.keyfinding import find_tune_key
from generation.music.keys import Key
from generation.music.midi.lines import NO_MELODY, OWN_MELODY
from generation.music.progression import BEAT_TOLERANCE, Meter, Progression, Span
from generation.music.stored import Count, Document, Finite, Format

_SNAP = 0.1  # beats within which a correction's edge is taken for a chord change or a half beat


_Seconds = Annotated[float, Meta(ge=-1e5, le=1e5)]


class _Stored(Struct):
    edits: list[tuple[Finite, Finite, str]]
    key: str | None
    meter: str | None
    bar_shift: Finite
    left_out: list[Count]
    melody_from: int | None = None
    melody: tuple[tuple[_Seconds, _Seconds, Annotated[int, Meta(ge=0, le=127)]], ...] = ()
    sections: tuple[tuple[Finite, str], ...] | None = None

    def __post_init__(self) -> None:
        # This may come from an uploaded archive.
        if any(after[0] < note[1] - _SNAP or after[0] < note[0] for note, after in pairwise(self.melody)):
            raise ValueError("Its melody's notes are out of order")


_FORMAT = Format("correction", _Stored, version=2)


class ChordCorrection(NamedTuple):
    """One span, put over whatever was read between two times."""

    start: float
    end: float
    chord: Chord | None


@dataclass(frozen=True)
class Corrections:
    edits: tuple[ChordCorrection, ...] = ()  # in order of time, not overlapping
    key: Key | None = None
    meter: Meter | None = None
    bar_shift: float = 0.0  # beats by which the bar lines move later
    left_out: frozenset[int] = frozenset()  # tracks
    melody_from: int | None = None  # a track, TOP_LINE, NO_MELODY or OWN_MELODY; None leaves it as it was read
    melody: tuple[TimedNote, ...] = ()  # the member's own, which is kept while another is chosen
    sections: tuple[tuple[float, str], ...] | None = None  # the second at which each starts, and its name

    @property
    def heard(self) -> tuple[frozenset[int], int | None]:
        """What the recogniser is told: the tracks that are left out, and the melody's source."""
        return self.left_out, None if self.melody_from == OWN_MELODY else self.melody_from

    def cleared(self, start: float, end: float) -> "Corrections":
        """With the chords between two times as they were read."""
        parts = (
            part
            for edit in self.edits
            for part in (edit._replace(end=min(edit.end, start)), edit._replace(start=max(edit.start, end)))
        )
        return replace(self, edits=tuple(part for part in parts if part.end - part.start > BEAT_TOLERANCE))

    def with_edit(self, start: float, end: float, chord: Chord | None) -> "Corrections":
        edits = (*self.cleared(start, end).edits, ChordCorrection(start, end, chord))
        return replace(self, edits=tuple(sorted(edits, key=lambda edit: edit.start)))

    def apply(self, analysis: Analysis) -> Analysis:
        progression = analysis.progression
        if self.key:
            progression = replace(progression, key=self.key, key_changes=()).spelled()
        if self.meter and self.meter != progression.meter:
            pickup = progression.bar_lines[1] % self.meter.quarters if analysis.has_pickup else 0
            progression = replace(progression, meter=self.meter, bar_lengths=(pickup,) if pickup else ())
        if self.bar_shift:
            progression = _shift_bars(progression, self.bar_shift)
        analysis = replace(analysis, progression=progression)
        if self.melody_from in (NO_MELODY, OWN_MELODY):
            analysis = with_own_melody(analysis, self.melody if self.melody_from == OWN_MELODY else ())
        if not (progression.chords or progression.melody or self.key):  # a blank, for a tune to be played into
            key = find_tune_key(analysis.progression.melody)
            analysis = replace(analysis, progression=replace(analysis.progression, key=key))
        if self.edits:
            analysis = _paint(analysis, self.edits)
        if not analysis.progression.chords and (self.bar_shift or self.melody_from == OWN_MELODY):
            analysis = cut_to_its_tune(analysis)
        return analysis if self.sections is None else _name_sections(analysis, self.sections)

    def to_dict(self) -> Document:
        stored = _Stored(
            edits=[(start, end, to_harte(chord)) for start, end, chord in self.edits],
            key=str(self.key) if self.key else None,
            meter=str(self.meter) if self.meter else None,
            bar_shift=self.bar_shift,
            left_out=sorted(self.left_out),
            melody_from=self.melody_from,
            melody=self.melody,
            sections=self.sections,
        )
        return _FORMAT.dump(stored)

    @classmethod
    def from_dict(cls, document: Document) -> "Corrections":
        stored = _FORMAT.load(document)
        return cls(
            edits=tuple(ChordCorrection(start, end, parse_harte(label)) for start, end, label in stored.edits),
            key=Key.parse(stored.key) if stored.key else None,
            meter=Meter.parse(stored.meter) if stored.meter else None,
            bar_shift=stored.bar_shift,
            left_out=frozenset(stored.left_out),
            melody_from=stored.melody_from,
            melody=stored.melody,
            sections=stored.sections,
        )


def _shift_bars(progression: Progression, shift: float) -> Progression:
    bar = progression.meter.quarters
    shift = (shift + bar / 2) % bar - bar / 2
    lines = progression.bar_lines
    moved = [line + shift for line in (lines[1] - max(bar, lines[1]), *lines[1:], lines[-1] + bar)]
    inside = [line for line in moved if line > BEAT_TOLERANCE]
    return replace(progression, bar_lengths=tuple(end - start for start, end in pairwise([0.0, *inside])))


def _name_sections(analysis: Analysis, marks: tuple[tuple[float, str], ...]) -> Analysis:
    """Each starts on the nearest bar line."""
    lines = np.array(analysis.progression.bar_lines)
    beats = analysis.clock.to_beats([seconds for seconds, _ in marks])
    nearest = lines[np.searchsorted((lines[:-1] + lines[1:]) / 2, beats)].tolist()
    names = dict(zip(nearest, (name for _, name in marks), strict=True))
    return replace(analysis, progression=with_sections(analysis.progression, sorted(names.items())))


def _paint(analysis: Analysis, edits: tuple[ChordCorrection, ...]) -> Analysis:
    progression = analysis.progression
    starts = progression.starts

    def place(seconds: float) -> float:
        beat = min(max(float(analysis.clock.to_beats(seconds)), 0.0), progression.beats)
        after = bisect_left(starts, beat)
        candidates = [*starts[max(after - 1, 0) : after + 1], min(round(2 * beat) / 2, progression.beats)]
        nearest = min(candidates, key=lambda candidate: round(abs(candidate - beat), 2))
        return nearest if abs(nearest - beat) < _SNAP else beat

    spans: list[Span] = []
    confidence: list[float] = []

    def keep(start: float, end: float) -> None:
        for index in range(max(bisect_left(starts, start) - 1, 0), bisect_left(starts, end)):
            length = min(starts[index + 1], end) - max(starts[index], start)
            if length > BEAT_TOLERANCE:
                spans.append(Span(progression.spans[index].chord, length))
                confidence.append(analysis.confidence[index])

    reached = 0.0
    for edit in edits:
        start, end = max(place(edit.start), reached), place(edit.end)
        if end - start > BEAT_TOLERANCE:
            keep(reached, start)
            spans.append(Span(edit.chord, end - start))
            confidence.append(1.0)
            reached = end
    keep(reached, progression.beats)
    return replace(analysis, progression=replace(progression, spans=tuple(spans)), confidence=tuple(confidence))
