"""The one progression type: chords with lengths, in bars, with any sections and melody.

Beats are quarter notes in every meter.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from .chords import Chord
from .errors import MusicError, quoted
from .harte import parse_harte, to_harte
from .keys import Key
from .stored import Count, Document, Finite, Format

# Lengths such as a third of a bar do not add up exactly.
BEAT_TOLERANCE = 1e-3
MAX_BEATS = 50_000
MAX_SECTION_NAME = 60

_Beats = Annotated[float, Meta(gt=0, le=MAX_BEATS)]
_Beat = Annotated[float, Meta(ge=0, le=MAX_BEATS)]


class _Stored(Struct):
    title: str
    key: str | None
    meter: str
    tempo: Annotated[float, Meta(ge=1, le=2**53)]
    spans: list[tuple[str, _Beats]]
    bar_lengths: tuple[_Beats, ...]
    key_changes: list[tuple[Finite, str]]
    sections: tuple[tuple[str, _Beat, _Beat, Count | None], ...] = ()
    melody: tuple[tuple[_Beat, _Beats, Annotated[int, Meta(ge=0, le=127)]], ...] = ()

    def __post_init__(self) -> None:
        # This may come from an uploaded file, and bars are counted out one by one.
        if max(sum(beats for _, beats in self.spans), sum(self.bar_lengths)) > MAX_BEATS:
            raise ValueError(f"It lasts more than {MAX_BEATS:,} beats")
        for place, (_, start, end, repeats) in enumerate(self.sections):
            if end <= start or (repeats is not None and repeats >= place):
                raise ValueError("Its sections are out of order")


_FORMAT = Format("progression", _Stored, version=2)


class Meter(NamedTuple):
    beats: int = 4
    unit: int = 4

    @classmethod
    def parse(cls, text: str) -> "Meter":
        match = re.fullmatch(r"\s*([1-9]\d?)\s*/\s*(1|2|4|8|16|32)\s*", text)
        if not match:
            raise MusicError(f"Cannot read the meter {quoted(text)}: write it like 4/4 or 6/8.")
        return cls(int(match[1]), int(match[2]))

    @property
    def quarters(self) -> float:
        """The length of a bar."""
        return self.beats * 4 / self.unit

    @property
    def pulse(self) -> float:
        """The length of the felt beat: a dotted quarter in 6/8."""
        compound = self.unit >= 8 and self.beats % 3 == 0
        return (12 if compound else 4) / self.unit

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


COMMON_TIME = Meter()


class Span(NamedTuple):
    """A chord, or None for no chord, and how long it lasts."""

    chord: Chord | None
    beats: float


class Section(NamedTuple):
    """A named stretch of beats. `repeats` is the place of the earlier section that this one plays again."""

    name: str
    start: float
    end: float
    repeats: int | None = None


class MelodyNote(NamedTuple):
    start: float
    beats: float
    pitch: int

    @property
    def end(self) -> float:
        return self.start + self.beats


class Cell(NamedTuple):
    """The part of a span that lies in one bar. It is `held` if the span began in an earlier bar."""

    span_index: int
    chord: Chord | None
    start: float
    end: float
    held: bool


class Bar(NamedTuple):
    start: float
    end: float
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Progression:
    """`bar_lengths` gives the leading bars' lengths, for pickups and odd bars; later bars follow the meter.

    `key` is the opening key, and `key_changes` holds (beat, key) for the later ones. `sections` and `melody` are
    in order of time, and neither overlaps itself. Bars may lie outside every section.
    """

    spans: tuple[Span, ...]
    key: Key | None = None
    meter: Meter = COMMON_TIME
    tempo: float = 100.0
    bar_lengths: tuple[float, ...] = ()
    key_changes: tuple[tuple[float, Key], ...] = ()
    title: str = ""
    sections: tuple[Section, ...] = ()
    melody: tuple[MelodyNote, ...] = ()

    @classmethod
    def of_chords(
        cls, chords: Iterable[Chord | None], key: Key | None = None, meter: Meter = COMMON_TIME
    ) -> "Progression":
        """One bar for each chord."""
        return cls(tuple(Span(chord, meter.quarters) for chord in chords), key, meter)

    @property
    def chords(self) -> list[Chord]:
        """The chords in order, without the rests."""
        return [span.chord for span in self.spans if span.chord]

    def changes(self) -> tuple[list[int], list[Chord]]:
        """The spans at which a new chord arrives, and those chords: the piece without its rests and repeats."""
        places: list[int] = []
        chords: list[Chord] = []
        for place, (chord, _) in enumerate(self.spans):
            if chord and not (chords and chord.sounds_like(chords[-1])):
                places.append(place)
                chords.append(chord)
        return places, chords

    @cached_property
    def starts(self) -> tuple[float, ...]:
        """The beat on which each span starts, and last the end of the piece."""
        return tuple(accumulate((span.beats for span in self.spans), initial=0.0))

    @property
    def beats(self) -> float:
        return self.starts[-1]

    @cached_property
    def bar_lines(self) -> tuple[float, ...]:
        """The beat on which each bar starts, and last the end of the last bar."""
        lines, lengths = [0.0], iter(self.bar_lengths)
        while lines[-1] < self.beats - BEAT_TOLERANCE:
            lines.append(lines[-1] + next(lengths, self.meter.quarters))
        return tuple(lines)

    def bars(self) -> list[Bar]:
        bars = []
        for start, end in zip(self.bar_lines, self.bar_lines[1:], strict=False):
            cells = []
            index = bisect_right(self.starts, start + BEAT_TOLERANCE) - 1
            while index < len(self.spans) and self.starts[index] < end - BEAT_TOLERANCE:
                begins, ends = self.starts[index : index + 2]
                held = begins < start - BEAT_TOLERANCE
                cells.append(Cell(index, self.spans[index].chord, max(begins, start), min(ends, end), held))
                index += 1
            bars.append(Bar(start, end, tuple(cells)))
        return bars

    def key_at(self, beat: float) -> Key | None:
        passed = bisect_right(self.key_changes, beat + BEAT_TOLERANCE, key=lambda change: change[0])
        return self.key_changes[passed - 1][1] if passed else self.key

    def section_at(self, beat: float) -> Section | None:
        passed = bisect_right(self.sections, beat + BEAT_TOLERANCE, key=lambda section: section.start)
        return self.sections[passed - 1] if passed and beat < self.sections[passed - 1].end - BEAT_TOLERANCE else None

    def between(self, start: float, end: float) -> "Progression":
        """The music between two beats, counted from 0. Whatever reaches over either edge is cut."""

        def cut(begins: float, ends: float) -> tuple[float, float] | None:
            begins, ends = max(begins, start), min(ends, end)
            return (begins - start, ends - begins) if ends - begins > BEAT_TOLERANCE else None

        places: dict[int | None, int] = {}
        sections: list[Section] = []
        for place, section in enumerate(self.sections):
            if part := cut(section.start, section.end):
                places[place] = len(sections)
                sections.append(Section(section.name, part[0], sum(part), places.get(section.repeats)))
        spans = zip(self.spans, pairwise(self.starts), strict=True)
        return replace(
            self,
            spans=tuple(Span(span.chord, part[1]) for span, edges in spans if (part := cut(*edges))),
            key=self.key_at(start),
            bar_lengths=tuple(part[1] for edges in pairwise(self.bar_lines) if (part := cut(*edges))),
            key_changes=tuple(
                (beat - start, key)
                for beat, key in self.key_changes
                if start + BEAT_TOLERANCE < beat < end - BEAT_TOLERANCE
            ),
            sections=tuple(sections),
            melody=tuple(MelodyNote(*part, note.pitch) for note in self.melody if (part := cut(note.start, note.end))),
        )

    def then(self, after: "Progression") -> "Progression":
        """This music and then more, which starts a new bar. The title, meter and tempo are this one's."""
        if not self.spans:
            return replace(after, title=self.title, tempo=self.tempo)
        shift, count = self.beats, len(self.sections)
        lines = (*self.bar_lines[:-1], *(shift + line for line in after.bar_lines))
        turn = ((shift, after.key),) if after.key and after.key != self.key_at(shift) else ()
        moved = (
            Section(name, start + shift, end + shift, None if repeats is None else repeats + count)
            for name, start, end, repeats in after.sections
        )
        return replace(
            self,
            spans=self.spans + after.spans,
            bar_lengths=tuple(end - start for start, end in pairwise(lines)),
            key_changes=(*self.key_changes, *turn, *((beat + shift, key) for beat, key in after.key_changes)),
            sections=(*self.sections, *moved),
            melody=(*self.melody, *(note._replace(start=note.start + shift) for note in after.melody)),
        )

    def without_melody(self) -> "Progression":
        return replace(self, melody=())

    def merged(self) -> "Progression":
        """With each run of one chord, or of rests, joined into one span."""
        spans: list[Span] = []
        for chord, beats in self.spans:
            if spans and (chord.sounds_like(spans[-1].chord) if chord else spans[-1].chord is None):
                spans[-1] = Span(spans[-1].chord, spans[-1].beats + beats)
            else:
                spans.append(Span(chord, beats))
        return replace(self, spans=tuple(spans))

    def spelled(self) -> "Progression":
        """With every root spelled as the key at that point demands."""
        spans = []
        for (chord, beats), start in zip(self.spans, self.starts, strict=False):
            key = self.key_at(start)
            spans.append(Span(key.spell(chord) if chord and key else chord, beats))
        return replace(self, spans=tuple(spans))

    def transposed(self, semitones: int) -> "Progression":
        """The melody moves the shorter way, by a tritone at most."""
        if semitones % 12 == 0:
            return self
        step = semitones if abs(semitones) <= 6 else (semitones + 6) % 12 - 6
        return replace(
            self,
            spans=tuple(Span(chord and chord.transposed(semitones), beats) for chord, beats in self.spans),
            key=self.key and self.key.transposed(semitones),
            key_changes=tuple((beat, key.transposed(semitones)) for beat, key in self.key_changes),
            melody=tuple(note._replace(pitch=_playable(note.pitch + step)) for note in self.melody),
        ).spelled()

    def to_dict(self) -> Document:
        stored = _Stored(
            title=self.title,
            key=str(self.key) if self.key else None,
            meter=str(self.meter),
            tempo=self.tempo,
            spans=[(to_harte(chord), beats) for chord, beats in self.spans],
            bar_lengths=self.bar_lengths,
            key_changes=[(beat, str(key)) for beat, key in self.key_changes],
            sections=self.sections,
            melody=self.melody,
        )
        return _FORMAT.dump(stored)

    @classmethod
    def from_dict(cls, document: Document) -> "Progression":
        stored = _FORMAT.load(document)
        return cls(
            spans=tuple(Span(parse_harte(label), beats) for label, beats in stored.spans),
            key=Key.parse(stored.key) if stored.key else None,
            meter=Meter.parse(stored.meter),
            tempo=stored.tempo,
            bar_lengths=stored.bar_lengths,
            key_changes=tuple((beat, Key.parse(key)) for beat, key in stored.key_changes),
            title=stored.title,
            sections=tuple(map(Section._make, stored.sections)),
            melody=tuple(map(MelodyNote._make, stored.melody)),
        )


def _playable(pitch: int) -> int:
    return pitch + 12 if pitch < 0 else pitch - 12 if pitch > 127 else pitch
