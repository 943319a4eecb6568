"""A text chart, which the chart reader reads back."""

from ..progression import Bar, Progression
from ..symbols import to_symbol
from .midi import bar_meters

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
    lines = []
    key, meter = progression.key, progression.meter
    row: list[str] = []
    for bar, bar_meter in zip(progression.bars(), bar_meters(progression), strict=True):
        bar_key = progression.key_at(bar.start)
        if row and (len(row) == BARS_IN_LINE or bar_key != key):
            lines.append(_line(row))
            row = []
        if bar_key != key:
            lines.append(f"Key: {bar_key}")
        row.append(
            " ".join([str(bar_meter)] * (bar_meter != meter) + _slots(bar, bar_meter.quarters / bar_meter.pulse))
        )
        key, meter = bar_key, bar_meter
    return [*lines, _line(row)]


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
