"""Checking a file's bar lines against its tune. A MIDI file seldom says that it starts on a pickup, or is a waltz."""

from dataclasses import replace

import numpy as np

from generation.music.analysis import Analysis
from generation.music.progression import COMMON_TIME, Meter, Progression, Span

from ..operations import Floats
from .grid import FIRST_PLACE, OFF_THE_BEAT, BeatGrid, beat_length
from .hearing import hear, load_networks
from .listening import too_long

_WALTZ = Meter(3, 4)
# The nats a beat by which other bar lines must beat the file's, and more nats in all, which a short tune cannot find.
_TO_OVERRULE, _IN_ALL = 0.3, 12.0
_HALF_A_BAR = 2.0  # more nats a beat, to move them by two beats of 4/4
_AT_ONCE = 0.05  # seconds
_DELAYS = (0.5, 0.25, 0.75)  # parts of a beat


def with_heard_bars(analysis: Analysis) -> Analysis:
    """Only a MIDI file that is a tune alone is checked. Its notes keep their seconds."""
    tune = analysis.progression
    if tune.chords or analysis.melody_from is None or too_long(tune) or not BeatGrid.of(tune).sung.any():
        return analysis
    beat, lengths = beat_length(tune), np.diff(tune.bar_lines)
    count = tune.meter.quarters / beat
    if count not in FIRST_PLACE or not np.allclose(lengths[1:-1], tune.meter.quarters):
        return analysis
    read = float(-lengths[0] % tune.meter.quarters)
    # A tune that starts later than its file has been put at that place in its bar.
    placed = float(analysis.clock.to_seconds(tune.melody[0].start)) > _AT_ONCE
    delay, places = (read, _heard_places(_delayed(tune, read))) if placed else _on_the_beat(tune, read)
    meters = (COMMON_TIME, _WALTZ) if tune.meter in (COMMON_TIME, _WALTZ) else (tune.meter,)
    # By meter, and by the length of the pickup.
    fits = {
        (meter, -(delay + shift * beat) % meter.quarters): _fit(places, round(meter.quarters / beat), shift)
        for meter in meters
        for shift in range(round(meter.quarters / beat))
    }
    # The bars as they were read are a guess too, where they do not start with the file.
    as_read, start = (tune.meter, -read % tune.meter.quarters), round(float(analysis.clock.to_beats(0)), 2)
    trusted = {as_read, (tune.meter, start % tune.meter.quarters)} & fits.keys()
    if placed and len(trusted) == 1:
        fits = {bars: fit for bars, fit in fits.items() if bars == as_read or bars[0] != tune.meter}
    sung = np.isfinite(places[:, 0]).sum()
    for bars in trusted:
        fits[bars] += _IN_ALL + _TO_OVERRULE * sung
    # Many a plain tune has its long notes on the third beat, and few start there.
    if not placed and (halfway := (COMMON_TIME, 2.0)) in fits.keys() - trusted:
        fits[halfway] -= _HALF_A_BAR * sung
    meter, pickup = max(fits, key=fits.__getitem__)
    if (meter, pickup) == as_read:
        return analysis
    barred = replace(tune, spans=(Span(None, tune.melody[-1].end),), meter=meter, sections=())
    barred = replace(barred, bar_lengths=(pickup,) if pickup else ())
    notice = f"The bar lines are where the tune puts them, in {meter}."
    return replace(analysis, progression=barred, confidence=(1.0,), notices=(*analysis.notices, notice))


def _on_the_beat(tune: Progression, delay: float) -> tuple[float, Floats]:
    """The delay that puts the tune's beats on the grid's, which is this one unless it is plainly wrong."""
    places = _heard_places(_delayed(tune, delay))
    if _off_the_beat(places) > 0.5:
        delays = (delay + part * beat_length(tune) for part in _DELAYS)
        others = [(other, _heard_places(_delayed(tune, other))) for other in delays]
        best = min(others, key=lambda other: _off_the_beat(other[1]))
        if _off_the_beat(best[1]) < 0.3:
            return best
    return delay, places


def _delayed(tune: Progression, delay: float) -> BeatGrid:
    melody = tuple(note._replace(start=note.start + delay) for note in tune.melody)
    return BeatGrid.of(Progression((Span(None, tune.beats + delay),), meter=tune.meter, melody=melody))


def _heard_places(grid: BeatGrid) -> Floats:
    """[T, PLACES] probabilities, which are NaN where the tune is silent."""
    places = np.exp(hear(grid, load_networks()[:1], bars=False).places)
    return np.where(grid.sung[:, None], places, np.nan)


def _off_the_beat(places: Floats) -> float:
    return float(np.nanmean(places[:, OFF_THE_BEAT]))


def _fit(places: Floats, count: int, shift: int) -> float:
    """The log probability that the beats lie in bars of `count`, with the first `shift` beats into one."""
    beats = np.arange(len(places))
    counted = beats + shift
    chances = [places[beats, FIRST_PLACE[count] + counted % count]]
    # Bars of two and of four are much the same to the ear.
    if count == 4:
        chances.append(places[beats, FIRST_PLACE[2] + counted % 2] * np.float32(0.5))
    elif count == 2:
        chances += [places[beats, FIRST_PLACE[4] + half + counted % 2] for half in (0, 2)]
    return float(np.nansum(np.log(np.sum(chances, 0) + 0.02)))
