"""Checking a file's bar lines against its tune. A MIDI file seldom says that it starts on a pickup, or is a waltz."""

from dataclasses import replace

import numpy as np

from generation.music.analysis import Analysis
from generation.music.progression import COMMON_TIME, Meter, Progression, Span

from ..operations import Floats
from .grid import FIRST_PLACE, OFF_THE_BEAT, BeatGrid, beat_length
from .hearing import hear, load_networks
from .listening import check_melody

_WALTZ = Meter(3, 4)
# The nats a beat by which other bar lines must beat the file's, and more nats in all, which a short tune cannot find.
_TO_OVERRULE, _IN_ALL = 0.5, 12.0
_DELAYS = (0.5, 0.25, 0.75)  # parts of a beat


def with_heard_bars(analysis: Analysis) -> Analysis:
    """Only a MIDI file that is a tune alone is checked. Its notes keep their seconds."""
    tune = analysis.progression
    check_melody(tune)
    if tune.chords or analysis.melody_from is None:
        return analysis
    beat, lengths = beat_length(tune), np.diff(tune.bar_lines)
    count = tune.meter.quarters / beat
    if count not in FIRST_PLACE or (lengths[1:-1] != tune.meter.quarters).any():
        return analysis
    delay = float(tune.meter.quarters - lengths[0]) % tune.meter.quarters
    places = _heard_places(_delayed(tune, delay, tune.meter))
    if _off_the_beat(places) > 0.5:
        others = {part * beat: _heard_places(_delayed(tune, delay + part * beat, tune.meter)) for part in _DELAYS}
        part = min(others, key=lambda each: _off_the_beat(others[each]))
        if _off_the_beat(others[part]) < 0.3:
            delay, places = delay + part, others[part]
    meters = [tune.meter, _WALTZ] if tune.meter == COMMON_TIME else [tune.meter]
    fits = {
        (meter, shift): _fit(places, round(meter.quarters / beat), shift)
        for meter in meters
        for shift in range(round(meter.quarters / beat))
    }
    if delay == (tune.meter.quarters - lengths[0]) % tune.meter.quarters:
        fits[tune.meter, 0] += _IN_ALL + _TO_OVERRULE * np.isfinite(places[:, 0]).sum()
        if max(fits, key=fits.__getitem__) == (tune.meter, 0):
            return analysis
    meter, shift = max(fits, key=fits.__getitem__)
    pickup = -(delay + shift * beat) % meter.quarters
    barred = replace(tune, meter=meter, bar_lengths=(pickup,) if pickup else (), sections=())
    notice = f"The bar lines were moved to where the tune puts them, in {meter}."
    whole = replace(barred, spans=(Span(None, barred.bar_lines[-1]),))
    return replace(analysis, progression=whole, confidence=(1.0,), notices=(*analysis.notices, notice))


def _delayed(tune: Progression, delay: float, meter: Meter) -> BeatGrid:
    melody = tuple(note._replace(start=note.start + delay) for note in tune.melody)
    return BeatGrid.of(Progression((Span(None, tune.beats + delay),), meter=meter, melody=melody))


def _heard_places(grid: BeatGrid) -> Floats:
    """[T, PLACES] probabilities, which are NaN where the tune is silent."""
    places = np.exp(hear(grid, load_networks()[:1], bars=False).places)
    return np.where(grid.sung[:, None], places, np.nan)


def _off_the_beat(places: Floats) -> float:
    return float(np.nanmean(places[:, OFF_THE_BEAT]))


def _fit(places: Floats, count: int, shift: int) -> float:
    """The log probability that the beats lie in bars of `count`, with the first `shift` beats into one."""
    beats = np.arange(len(places))
    chances = places[beats, FIRST_PLACE[count] + (beats + shift) % count]
    # Bars of two and of four are much the same to the ear.
    if count == 4:
        chances = chances + places[beats, FIRST_PLACE[2] + (beats + shift) % 2] / 2
    elif count == 2:
        chances = chances + sum(places[beats, FIRST_PLACE[4] + (beats + shift) % 2 + half] for half in (0, 2))
    return float(np.nansum(np.log(chances + 0.02)))
