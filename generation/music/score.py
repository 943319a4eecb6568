"""A progression as the browser draws and plays it. Times are seconds."""

from typing import Any

from .arrangement import Arrangement, arrange
from .harte import to_harte
from .numerals import to_numeral
from .progression import Progression
from .symbols import to_symbol


def seconds(progression: Progression, beats: float) -> float:
    return round(beats * 60 / progression.tempo, 4)


def chord_names(progression: Progression) -> list[dict[str, str]]:
    """Each span's symbol, numeral and Harte label. The numeral is empty where there is no key."""
    chords = [span.chord for span in progression.spans]
    names = []
    for chord, following, start in zip(chords, [*chords[1:], None], progression.starts, strict=False):
        key = progression.key_at(start)
        goal = None if following and following.sounds_like(chord) else following
        numeral = to_numeral(chord, key, goal) if key else ""
        names.append({"symbol": to_symbol(chord), "numeral": numeral, "harte": to_harte(chord)})
    return names


def chart(progression: Progression) -> dict[str, Any]:
    """The score without its notes."""
    names = chord_names(progression)

    def times(start: float, end: float) -> dict[str, float]:
        return {"start": seconds(progression, start), "end": seconds(progression, end)}

    bars = [
        times(bar.start, bar.end)
        | {
            "cells": [
                {"index": cell.span_index, **times(cell.start, cell.end), **names[cell.span_index], "held": cell.held}
                for cell in bar.cells
            ]
        }
        for bar in progression.bars()
    ]
    return {
        "key": progression.key and str(progression.key),
        "meter": str(progression.meter),
        "tempo": progression.tempo,
        "duration": seconds(progression, progression.bar_lines[-1]),
        "bars": bars,
    }


def score(progression: Progression, arrangement: Arrangement | None = None) -> dict[str, Any]:
    """The chart, with `notes` as [start, duration, pitch, velocity, track]."""
    notes = [
        [seconds(progression, start), seconds(progression, duration), pitch, velocity, track]
        for start, duration, pitch, velocity, track in arrange(progression, arrangement)
    ]
    return chart(progression) | {"notes": notes}
