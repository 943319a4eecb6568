"""Bars as a chart writes them, which every reader produces, and their assembly into a progression."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from generation.music.charts.limits import (
    MAX_BARS,
    MAX_CHORDS,
    MAX_NOTES,
    MAX_TEMPO,
    MAX_TITLE_CHARACTERS,
    MIN_TEMPO,
    check_limit,
)
from generation.music.charts.sections import with_sections
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import BEAT_TOLERANCE, MAX_BEATS, MelodyNote, Meter, Progression, Span

Change = tuple[float, Chord | None]  # the beat within the bar, from 0, and the chord that starts there
Item = TypeVar("Item")

_UNPRINTABLE = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\ud800-\\udfff]")


class Jump(NamedTuple):
    """D.C. or D.S., perhaps to a numbered ending."""

    to_segno: bool
    ending: int = 0


class WrittenNote(NamedTuple):
    """A note of the melody. `beat` counts from its bar line, and a `tied` note sounds on into the next."""

    beat: float
    beats: float
    pitch: int
    tied: bool = False


@dataclass(slots=True)
class WrittenBar:
    """Until its first change, a bar holds whichever chord was played before it."""

    meter: Meter
    changes: list[Change] = field(default_factory=list)
    key: Key | None = None
    odd_length: float | None = None
    repeat_start: bool = False
    times: int = 0  # how often the repeat that this bar closes is played in all
    repeats_after_jump: bool = False
    ending: int = 0  # the number of the ending that starts here
    passes: tuple[int, ...] = ()  # all of its numbers, if it has several
    segno: bool = False
    to_coda: bool = False
    coda: bool = False
    fine: bool = False
    jump: Jump | None = None
    section: str | None = None  # the name of the section that starts here, or "" where one ends and none starts
    notes: list[WrittenNote] = field(default_factory=list)

    @property
    def length(self) -> float:
        return self.odd_length or self.meter.quarters


def share_equally(items: Sequence[Item], beats: float) -> list[tuple[float, Item]]:
    return [(beats * place / len(items), item) for place, item in enumerate(items)]


def join_split_bars(bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    """Make one bar of the short last bar of a section and the pickup that follows it."""
    joined: list[WrittenBar] = []
    put_off: str | None = None  # a section that is named over its pickup starts at the next bar line
    for bar in bars:
        if put_off is not None and bar.section is None:
            bar = replace(bar, section=put_off)
        put_off = None
        if len(joined) > 1 and joined[-1].length + bar.length <= joined[-1].meter.quarters + BEAT_TOLERANCE:
            head = joined.pop()
            changes = head.changes + [(head.length + beat, chord) for beat, chord in bar.changes]
            notes = head.notes + [note._replace(beat=head.length + note.beat) for note in bar.notes]
            put_off = bar.section
            bar = replace(head, changes=changes, notes=notes, odd_length=head.length + bar.length)
        joined.append(bar)
    return joined


def leading_bar_lengths(bar_lines: Iterable[float], meter: Meter) -> tuple[float, ...]:
    """The lengths of the bars up to the last one that does not follow the meter."""
    lengths = [end - start for start, end in pairwise(bar_lines)]
    while lengths and abs(lengths[-1] - meter.quarters) < BEAT_TOLERANCE:
        lengths.pop()
    return tuple(lengths)


def assemble(
    bars: Sequence[WrittenBar],
    *,
    key: Key | None = None,
    meter: Meter | None = None,
    title: str = "",
    tempo: float | None = None,
) -> Progression:
    """The progression of bars in playing order. `key` serves until a bar has one, and `meter` is else the commonest."""
    check_limit(len(bars), MAX_BARS, "bars")
    check_limit(sum(len(bar.changes) for bar in bars), MAX_CHORDS, "chords")
    check_limit(sum(len(bar.notes) for bar in bars), MAX_NOTES, "melody notes")
    changes: dict[float, Chord | None] = {0.0: None}
    keys = [(0.0, key)] if key else []
    start = 0.0
    for bar in bars:
        changes.update((start + beat, chord) for beat, chord in bar.changes if 0 <= beat < bar.length)
        if bar.key and start == 0:
            keys = [(start, bar.key)]
        elif bar.key and (not keys or bar.key != keys[-1][1]):
            keys.append((start, bar.key))
        start += bar.length
    check_limit(start, MAX_BEATS, "beats")
    lines = list(accumulate((bar.length for bar in bars), initial=0.0))
    melody = _melody(bars, lines)
    if not any(changes.values()) and not melody:
        raise MusicError("There are no chords in it.")
    meter = meter or Counter(bar.meter for bar in bars).most_common(1)[0][0]
    progression = Progression(
        spans=tuple(Span(changes[begin], end - begin) for begin, end in pairwise([*sorted(changes), start])),
        key=keys[0][1] if keys else None,
        meter=meter,
        tempo=tempo if tempo and MIN_TEMPO <= tempo <= MAX_TEMPO else Progression.tempo,
        bar_lengths=leading_bar_lengths(lines, meter),
        key_changes=tuple(keys[1:]),
        title=_one_line(title)[:MAX_TITLE_CHARACTERS],
        melody=melody,
    )
    names = [(line, _one_line(bar.section)) for line, bar in zip(lines, bars, strict=False) if bar.section is not None]
    return with_sections(progression, names)


def _one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _melody(bars: Sequence[WrittenBar], lines: Sequence[float]) -> tuple[MelodyNote, ...]:
    """One note at a time: ties are joined, and a note ends where the next begins."""
    melody: list[MelodyNote] = []
    is_tied = False
    for bar, line in zip(bars, lines, strict=False):
        for beat, beats, pitch, tied in bar.notes:
            start, end = round(line + beat, 6), round(min(line + beat + beats, lines[-1]), 6)
            if melody and melody[-1].end > start - BEAT_TOLERANCE:
                last = melody.pop()
                if is_tied and last.pitch == pitch:
                    start = last.start
                elif start - last.start > BEAT_TOLERANCE:
                    melody.append(last._replace(beats=round(start - last.start, 6)))
            if end - start > BEAT_TOLERANCE:
                melody.append(MelodyNote(start, round(end - start, 6), pitch))
            is_tied = tied
    return tuple(melody)
