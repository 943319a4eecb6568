"""A progression as the browser draws and plays it. Times are seconds."""

from typing import Any

from generation.music.arrangement import Arrangement, arrange
from generation.music.names import chord_names
from generation.music.progression import Progression


def seconds(progression: Progression, beats: float) -> float:
    return round(beats * 60 / progression.tempo, 4)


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
        "sections": [
            {"name": section.name, **times(section.start, section.end), "repeats": section.repeats}
            for section in progression.sections
        ],
        "keys": [{"start": seconds(progression, beat), "key": str(key)} for beat, key in progression.key_changes],
    }


def score(progression: Progression, arrangement: Arrangement | None = None) -> dict[str, Any]:
    """The chart, with `notes` as [start, duration, pitch, velocity, track]."""
    notes = [
        [seconds(progression, start), seconds(progression, duration), pitch, velocity, track]
        for start, duration, pitch, velocity, track in arrange(progression, arrangement)
    ]
    return chart(progression) | {"notes": notes}
