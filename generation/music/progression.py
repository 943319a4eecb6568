"""The one progression type: chords with lengths, in bars. Beats are quarter notes in every meter."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from .chords import Chord
from .errors import MusicError, quoted
from .harte import parse_harte, to_harte
from .keys import Key

FORMAT_VERSION = 1
# Lengths such as a third of a bar do not add up exactly.
BEAT_TOLERANCE = 1e-3
MAX_BEATS = 50_000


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

    `key` is the opening key, and `key_changes` holds (beat, key) for the later ones.
    """

    spans: tuple[Span, ...]
    key: Key | None = None
    meter: Meter = COMMON_TIME
    tempo: float = 100.0
    bar_lengths: tuple[float, ...] = ()
    key_changes: tuple[tuple[float, Key], ...] = ()
    title: str = ""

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
        if semitones % 12 == 0:
            return self
        return replace(
            self,
            spans=tuple(Span(chord and chord.transposed(semitones), beats) for chord, beats in self.spans),
            key=self.key and self.key.transposed(semitones),
            key_changes=tuple((beat, key.transposed(semitones)) for beat, key in self.key_changes),
        ).spelled()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, for storing."""
        return {
            "version": FORMAT_VERSION,
            "title": self.title,
            "key": self.key and str(self.key),
            "meter": str(self.meter),
            "tempo": self.tempo,
            "spans": [[to_harte(chord), beats] for chord, beats in self.spans],
            "bar_lengths": list(self.bar_lengths),
            "key_changes": [[beat, str(key)] for beat, key in self.key_changes],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Progression":
        if data["version"] != FORMAT_VERSION:
            raise MusicError("This progression was saved by a newer Chordsite.")
        # This may come from an uploaded file, and bars are counted out one by one.
        for lengths in ([beats for _, beats in data["spans"]], data["bar_lengths"]):
            if not all(beats > 0 for beats in lengths) or sum(lengths) > MAX_BEATS:
                raise MusicError("This progression has a bar or chord of an impossible length.")
        if not 1 <= data["tempo"] < math.inf or not isinstance(data["title"], str):
            raise MusicError("This progression has an impossible tempo or title.")
        return cls(
            spans=tuple(Span(parse_harte(label), beats) for label, beats in data["spans"]),
            key=Key.parse(data["key"]) if data["key"] else None,
            meter=Meter.parse(data["meter"]),
            tempo=data["tempo"],
            bar_lengths=tuple(data["bar_lengths"]),
            key_changes=tuple((beat, Key.parse(key)) for beat, key in data["key_changes"]),
            title=data["title"],
        )
