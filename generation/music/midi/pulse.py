"""The beat of a performance: the file's own when the notes keep to it, else one tracked from the notes."""

import numpy as np

from generation.music.midi.clock import Clock, Times
from generation.music.midi.performance import Notes, Performance

_TOGETHER = 0.06  # seconds within which notes are one attack
_STEP = 0.01  # seconds between the tracker's samples
_USUAL_BEAT, _SHORTEST_BEAT, _LONGEST_BEAT = 0.62, 0.33, 1.15
_STIFFNESS = 12.0  # the cost of bending the tempo, against about 1 for landing on an attack


def _attacks(notes: Notes) -> tuple[Times, Times]:
    """When notes are struck, and how much each moment sounds like a beat: long, low and many notes do."""
    starts = notes["start"]
    first = np.flatnonzero(np.diff(starts, prepend=-np.inf) > _TOGETHER)
    length = np.sqrt(np.clip(notes["end"] - starts, 0.05, 1.5))
    weights = np.add.reduceat(length * np.where(notes["pitch"] < 55, 1.5, 1.0), first) ** 0.8
    return starts[first], weights / weights.mean()


def steady_clock(performance: Performance) -> Clock | None:
    """The file's clock if the notes keep to it, moved if they keep to it from a late start, else None."""
    clock = performance.clock
    times, weights = _attacks(performance.notes)
    beats = clock.to_beats(times)
    # How far the attacks gather at one place in each beat, half, third, quarter and sixth, and at which.
    fit = {n: np.average(np.exp(2j * np.pi * n * beats), weights=weights) for n in (1, 2, 3, 4, 6)}
    # A steady 90 against a recorder's 120 lands on its triplets, but favours none of its beats.
    unset_tempo = np.allclose(clock.to_seconds([1, 1000]), [0.5, 500])
    if unset_tempo and abs(fit[1]) < 0.08 and abs(fit[2]) < 0.08:
        return None
    delays = np.arange(-120, 120) / 480  # beats
    straight = np.mean([(fit[n] * np.exp(-2j * np.pi * n * delays)).real for n in (2, 4)], axis=0)
    best = int(straight.argmax())
    in_place = max(fit[2].real + fit[4].real, fit[3].real + fit[6].real) / 2
    beyond_chance = np.clip(2.6 / np.sqrt(len(times)), 0.28, 0.85)
    if straight[best] > max(beyond_chance, 0.4) and (in_place < 0.6 * straight[best] or fit[2].real < -0.15):
        return clock.starting_at(float(delays[best]))
    return clock if max(value.real for value in fit.values()) > beyond_chance else None


def track_beats(notes: Notes) -> Clock:
    """Follow free playing by dynamic programming (Ellis, 2007). Beat 0 is at or before the first note."""
    times, weights = _attacks(notes)
    samples = np.round((times - times[0]) / _STEP).astype(int)
    impulses = np.bincount(samples, weights).astype(np.float64)
    period = _beat_period(impulses)
    gaps = np.arange(round(period * 0.6), round(period * 1.6))
    bend = _STIFFNESS * np.log(gaps / period) ** 2

    lead = gaps[-1]
    score = np.r_[np.zeros(lead), _blur(impulses, 1.5), np.zeros(period)]
    previous = np.zeros(len(score), int)
    for start in range(lead, len(score), gaps[0]):  # no beat in a block can follow another in it
        here = np.arange(start, min(start + gaps[0], len(score)))
        options = score[here[:, None] - gaps] - bend
        previous[here] = here - gaps[options.argmax(axis=1)]
        score[here] += options.max(axis=1)
    path = [len(score) - period + int(score[-period:].argmax())]
    while path[-1] > lead + _TOGETHER / _STEP or len(path) < 2:
        path.append(previous[path[-1]])

    beats = times[0] + (np.array(path[::-1]) - lead) * _STEP
    nearest = times[np.searchsorted((times[1:] + times[:-1]) / 2, beats)]
    return Clock.through(np.arange(len(beats)), np.where(np.abs(nearest - beats) < _TOGETHER, nearest, beats))


def _blur(signal: Times, width: float) -> Times:
    reach = round(3 * width)
    return np.convolve(signal, np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2))[reach:-reach]


def _beat_period(impulses: Times) -> int:
    """The number of samples after which the attacks repeat best, alone and in twos and fours."""
    periods = np.arange(round(_SHORTEST_BEAT / _STEP), round(_LONGEST_BEAT / _STEP))
    size = 1 << int(len(impulses) + 4 * periods[-1]).bit_length()
    repeats = np.fft.irfft(np.abs(np.fft.rfft(_blur(impulses, 3), size)) ** 2)
    comb = 0.5 * repeats[periods // 2] + repeats[periods] + repeats[2 * periods] + repeats[4 * periods]
    likely = np.exp(-0.5 * (np.log2(periods * _STEP / _USUAL_BEAT) / 0.9) ** 2)
    return int(periods[np.argmax((comb + 1e-6) * likely)])
