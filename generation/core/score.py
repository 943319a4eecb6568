"""A progression as the browser draws and plays it. Times are seconds from the first bar line."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from generation.music.arrangement import Arrangement, BandTrack, too_long_for_band, tracks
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
    played, levels = tracks(progression, arrangement), dict(arrangement.levels)
    labels = {part: INSTRUMENTS[track.instrument].label for part, track in played.items()}
    return chart(progression, clock) | {
        "notes": _notes(progression, played, clock) if played else [],
        "parts": [
            {
                "name": part,
                "label": part.capitalize() if part in ("melody", "arpeggio") else labels[part],
                "instrument": track.instrument,
                "level": levels.get(part, 100),
                "pan": PANS.get(part, 0),
                "muted": part in arrangement.muted,
            }
            for part, track in played.items()
        ],
        "notice": too_long_for_band(progression, arrangement),
    }


def _notes(progression: Progression, played: Mapping[str, BandTrack], clock: Clock | None) -> list[tuple[Any, ...]]:
    starts, ends, pitches, velocities = map(np.concatenate, zip(*(t[1:5] for t in played.values()), strict=True))
    parts = np.repeat(np.array(list(played), object), [len(track.starts) for track in played.values()])
    begins = seconds(progression, starts, clock)
    columns = (begins, (seconds(progression, ends, clock) - begins).round(4), pitches, velocities, parts)
    order = np.argsort(starts, kind="stable")
    return list(zip(*(column[order].tolist() for column in columns), strict=True))


def _clicks(bar: Bar, progression: Progression) -> Iterator[float]:
    """A pickup is the end of a bar, so its beats are counted back from the bar line."""
    pulse = progression.meter.pulse
    beat = bar.start or round(bar.end, 3) % pulse
    while beat < bar.end - BEAT_TOLERANCE:
        yield beat
        beat += pulse
