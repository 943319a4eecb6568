"""A progression as the browser draws and plays it. Times are seconds from the first bar line."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from generation.music.arrangement import Arrangement, arrange
from generation.music.band.instruments import INSTRUMENTS, PANS
from generation.music.midi.clock import Clock, Times
from generation.music.names import chord_names
from generation.music.progression import BEAT_TOLERANCE, Bar, Progression


def seconds(progression: Progression, beats: ArrayLike, clock: Clock | None = None) -> Times:
    clock = clock or Clock.steady(progression.tempo)
    return (clock.to_seconds(beats) - clock.to_seconds(0)).round(4)


def chart(progression: Progression, clock: Clock | None = None) -> dict[str, Any]:
    """The score without its notes. Each bar's `clicks` are its felt beats, of which a whole bar has `pulses`."""
    names, bars = chord_names(progression), progression.bars()
    clicks = [list(_clicks(bar, progression)) for bar in bars]
    beats = [
        *progression.starts,
        *progression.bar_lines,
        *(beat for bar in clicks for beat in bar),
        *(beat for section in progression.sections for beat in (section.start, section.end)),
        *(beat for beat, _ in progression.key_changes),
    ]
    at = dict(zip(beats, seconds(progression, beats, clock).tolist(), strict=True))
    return {
        "key": progression.key and str(progression.key),
        "meter": str(progression.meter),
        "pulses": round(progression.meter.quarters / progression.meter.pulse),
        "tempo": progression.tempo,
        "duration": at[progression.bar_lines[-1]],
        "bars": [
            {
                "start": at[bar.start],
                "end": at[bar.end],
                "clicks": [at[beat] for beat in felt],
                "cells": [
                    {"index": index, "start": at[start], "end": at[end], "beat": start, **names[index], "held": held}
                    for index, _, start, end, held in bar.cells
                ],
            }
            for bar, felt in zip(bars, clicks, strict=True)
        ],
        "sections": [
            {"name": name, "start": at[start], "end": at[end], "repeats": repeats}
            for name, start, end, repeats in progression.sections
        ],
        "keys": [{"start": at[beat], "key": str(key)} for beat, key in progression.key_changes],
    }


def score(
    progression: Progression, arrangement: Arrangement | None = None, clock: Clock | None = None
) -> dict[str, Any]:
    """The chart, with `notes` as [start, duration, pitch, velocity, part] in order of time, and those `parts`."""
    arrangement = arrangement or Arrangement()
    played = arrange(progression, arrangement)
    starts, lengths, pitches, velocities, parts = zip(*played, strict=True) if played else [()] * 5
    begins, ends = (seconds(progression, beats, clock) for beats in (starts, np.add(starts, lengths)))
    columns = (begins.tolist(), (ends - begins).round(4).tolist(), pitches, velocities, parts)
    heard, levels = set(parts), dict(arrangement.levels)
    return chart(progression, clock) | {
        "notes": list(map(list, zip(*columns, strict=True))),
        "parts": [
            {
                "name": part,
                "label": part.capitalize() if part in ("melody", "arpeggio") else INSTRUMENTS[instrument].label,
                "instrument": instrument,
                "level": levels.get(part, 100),
                "pan": PANS.get(part, 0),
                "muted": part in arrangement.muted,
            }
            for part, instrument in arrangement.instruments.items()
            if part in heard
        ],
    }


def _clicks(bar: Bar, progression: Progression) -> Iterator[float]:
    """A pickup is the end of a bar, so its beats are counted back from the bar line."""
    pulse = progression.meter.pulse
    beat = bar.start or round(bar.end, 3) % pulse
    while beat < bar.end - BEAT_TOLERANCE:
        yield beat
        beat += pulse
