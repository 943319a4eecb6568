"""A text chart, which the chart reader reads back."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from ..charts.sections import SECTION_PATTERN
from ..charts.text_lines import NO_SECTION
from ..charts.text_melody import LABEL, note_text
from ..progression import BEAT_TOLERANCE, Bar, Meter, Progression
from ..symbols import to_symbol
from .notation import bar_meters, section_marks, spell_melody

BARS_IN_LINE = 4
_MOST_SLOTS = 48
_NEAR_ENOUGH = 0.02


def to_text(progression: Progression) -> str:
    """A header, then four bars a line. A bar's slots share it equally, and `.` holds the chord before it."""
    header = {
        "Title": " ".join(progression.title.split()),
        "Key": progression.key,
        "Time": progression.meter,
        "Tempo": f"{round(progression.tempo, 2):g}",
    }
    fields = [f"{name}: {value}" for name, value in header.items() if value]
    return "\n".join([*fields, "", *chart_lines(progression), ""])


def chart_lines(progression: Progression) -> list[str]:
    """A section or a new key starts a new line, and the melody stands under its bars."""
    bars, meters, marks = progression.bars(), bar_meters(progression), section_marks(progression)
    keys = [progression.key_at(bar.start) for bar in bars]
    tune = list(_melody_bars(progression))
    starts = [place for place in range(len(bars)) if not place or place in marks or keys[place] != keys[place - 1]]
    lines: list[str] = []
    for start, end in pairwise([*starts, len(bars)]):
        if start in marks:
            lines += [*[""] * bool(lines), _label(marks[start])]
        if keys[start] != (keys[start - 1] if start else progression.key):
            lines.append(f"Key: {keys[start]}")
        for first in range(start, end, BARS_IN_LINE):
            row = range(first, min(first + BARS_IN_LINE, end))
            lines.append(_line([_bar(bars[n], meters[n], meters[n - 1] if n else progression.meter) for n in row]))
            if any(tune[place] for place in row):
                lines.append(f"{LABEL}: | {' | '.join(tune[place] or 'r' for place in row)} |")
    return lines


def _label(name: str) -> str:
    is_usual = re.fullmatch(rf"(?i:{SECTION_PATTERN})|[A-H]", name)
    return f"[{name}]" if is_usual else f"Section: {' '.join(name.split()) or NO_SECTION}"


def _bar(bar: Bar, meter: Meter, meter_before: Meter) -> str:
    return " ".join([str(meter)] * (meter != meter_before) + _slots(bar, meter.quarters / meter.pulse))


def _melody_bars(progression: Progression) -> Iterator[str]:
    notes = deque(zip(progression.melody, spell_melody(progression), strict=True))
    for reached, end in pairwise(progression.bar_lines):
        words = []
        while notes and notes[0][0].start < end - BEAT_TOLERANCE and reached < end - BEAT_TOLERANCE:
            note, name = notes[0]
            if note.start > reached + BEAT_TOLERANCE:
                words.append(note_text(None, 0, note.start - reached))
            is_tied = note.end > end + BEAT_TOLERANCE
            words.append(note_text(name, note.pitch, min(note.end, end) - max(note.start, reached), is_tied))
            reached = min(note.end, end)
            if not is_tied:
                notes.popleft()
        yield " ".join(words)


def _line(bars: list[str]) -> str:
    return "| " + " | ".join(bar.ljust(10) for bar in bars) + " |"


def _slots(bar: Bar, pulses: float) -> list[str]:
    """The fewest equal slots that put each chord in its place."""
    places = [(cell.start - bar.start) / (bar.end - bar.start) for cell in bar.cells]

    def fits(count: int) -> bool:
        return all(abs(place * count - round(place * count)) < _NEAR_ENOUGH for place in places)

    # Readers place two chords in three beats, or three in four, by convention, so those bars are spelled out.
    counts = (count for count in range(1, _MOST_SLOTS) if pulses % count == 0 or count % pulses == 0)
    count = next(filter(fits, counts), _MOST_SLOTS)
    slots = ["."] * count
    for place, cell in zip(places, bar.cells, strict=True):
        slots[min(count - 1, round(place * count))] = to_symbol(cell.chord)
    return slots
