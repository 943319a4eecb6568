"""Frames and bars: first as the file gives them, then as the downbeats that the network hears would have them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from generation.ml.recognition.features import BASS_STRUCK, Floats
from generation.ml.recognition.network import Logits
from generation.music.midi.clock import Clock, Times
from generation.music.midi.performance import Performance
from generation.music.midi.pulse import steady_clock, track_beats
from generation.music.progression import COMMON_TIME, Meter

FRAME = 0.5  # beats
_LOOSE = 0.12  # beats by which a note may be early or late and not open a bar of its own
_WALTZ = Meter(3, 4)
# Log-odds a bar by which other bar lines must beat the file's.
_TO_OVERRULE_STATED, _TO_OVERRULE_UNSTATED = 3.0, 1.0
_ODD_BAR_COST = 7.0  # in free playing, where the tracker may gain or drop a beat
_WALTZ_COST = 0.5  # a bar
# In a file with no meter, a change of chord and a bass note speak for a bar line too.
_CHANGE_WEIGHT, _BASS_WEIGHT = 0.5, 2.0


@dataclass(frozen=True)
class Grid:
    clock: Clock
    edges: Times  # the frames' boundaries, in beats
    bars: NDArray[np.int64]  # the frame on which each bar starts; the first is 0
    meter: Meter
    tracked: bool = False  # the beats were found from the notes
    moved: bool = False  # the bar lines are not the file's

    @property
    def frames(self) -> int:
        return len(self.edges) - 1

    @property
    def regular(self) -> bool:
        size = round(self.meter.quarters / FRAME)
        return np.allclose(np.diff(self.edges), FRAME) and bool(np.all(np.diff(self.bars, append=self.frames) == size))

    @property
    def tempo(self) -> float:
        return round(60 / float(np.median(np.diff(self.clock.to_seconds(self.edges)) / np.diff(self.edges))), 2)

    def barred(self, meter: Meter, shift: int) -> "Grid":
        """With even bars from frame `shift` on."""
        lines = np.arange(shift, self.frames, round(meter.quarters / FRAME))
        return replace(self, bars=np.union1d([0], lines), meter=meter)

    def sounding(self, opening: float, close: float) -> tuple[int, int]:
        """The frames to start and stop at: moving the bar lines may have left a silent bar at either end."""
        lines = self.edges[self.bars]
        first = max(self.bars[lines <= opening], default=0)
        return int(first), int(min(self.bars[(lines >= close) & (self.bars > first)], default=self.frames))

    def bar_lengths(self, first: int, last: int) -> tuple[float, ...]:
        """Between two frames, up to the last bar that does not follow the meter."""
        lengths = np.diff(self.edges[self.bars[(self.bars >= first) & (self.bars <= last)]]).tolist()
        while lengths and lengths[-1] == self.meter.quarters:
            lengths.pop()
        return tuple(lengths)

    def beats_into_bar(self) -> Times:
        """For each frame. A pickup counts back from the first bar line."""
        lines = self.edges[self.bars]
        if len(lines) > 1:
            lines[0] = min(lines[0], lines[1] - self.meter.quarters)
        return self.edges[:-1] - np.repeat(lines, np.diff(self.bars, append=self.frames))


def extent(performance: Performance, clock: Clock) -> tuple[float, float]:
    """The beats between which the pitched notes sound, forgiving a slightly early first and a late last."""
    notes = performance.pitched()
    first, last_start, last = clock.to_beats([notes["start"][0], notes["start"][-1], notes["ring"].max()]).tolist()
    return first + _LOOSE, max(last - _LOOSE, last_start + 2 * _LOOSE)


def opening_grid(performance: Performance) -> Grid:
    """Whole bars from the first pitched note to the last."""
    if steady := steady_clock(performance):
        return bars_on(performance, steady)
    clock = track_beats(performance.notes)
    first, last = extent(performance, clock)
    edges = np.arange(np.floor(first), np.ceil(last) + FRAME / 2, FRAME)
    return Grid(clock, edges, np.array([0]), COMMON_TIME, tracked=True)


def bars_on(performance: Performance, clock: Clock) -> Grid:
    """The file's own bars."""
    first, last = extent(performance, clock)
    changes = list(({0.0: COMMON_TIME} | dict(performance.meters)).items())
    if first < 0:  # the clock was moved past the first note
        changes.insert(0, (-changes[0][1].quarters, changes[0][1]))
    edges: list[float] = []
    bars: list[int] = []
    lengths: dict[Meter, float] = {}
    for (start, meter), stop in zip(changes, [*(at for at, _ in changes[1:]), np.inf], strict=True):
        while start < min(stop, last):
            end = min(start + meter.quarters, stop)
            if end > first:
                bars.append(len(edges))
                count = max(1, round((end - start) / FRAME))
                edges += [start + (end - start) * n / count for n in range(count)]
                lengths[meter] = lengths.get(meter, 0.0) + end - start
                final = end
            start = end
    return Grid(clock, np.array([*edges, final]), np.array(bars), max(lengths, key=lengths.__getitem__))


def settle_bars(grid: Grid, logits: Logits, features: Floats, performance: Performance) -> Grid:
    downbeat = logits.downbeat
    if grid.tracked:
        return free_bars(grid, downbeat)
    if not grid.regular or len({meter for _, meter in performance.meters}) > 1:
        return grid  # somebody has drawn these bars with care

    def lines(meter: Meter, shift: int) -> NDArray[np.int64]:
        return np.arange(shift, grid.frames, round(meter.quarters / FRAME))

    if not performance.meters:
        downbeat = downbeat + _CHANGE_WEIGHT * logits.change.clip(min=0)
        downbeat += _BASS_WEIGHT * features[:, :, BASS_STRUCK].max(1)
    # 4/4 is also what a sequencer writes when nobody has set the meter.
    meters = [grid.meter, _WALTZ] if grid.meter == COMMON_TIME else [grid.meter]
    options = [(meter, shift) for meter in meters for shift in range(round(meter.quarters / FRAME))]
    meter, shift = max(options, key=lambda option: downbeat[lines(*option)].sum())
    gain = downbeat[lines(meter, shift)].sum() - downbeat[grid.bars].sum()
    stated = performance.meters and grid.clock is performance.clock
    if gain < (_TO_OVERRULE_STATED if stated else _TO_OVERRULE_UNSTATED) * max(len(grid.bars), 5):
        return grid
    return replace(grid.barred(meter, shift), moved=True)


def free_bars(grid: Grid, downbeat: NDArray[np.floating]) -> Grid:
    """The best bar lines in 4/4 or 3/4, with an odd bar where the downbeats insist on one."""

    def best_lines(meter: Meter) -> tuple[float, list[int]]:
        size = 2 * meter.beats
        odds = (downbeat - (_WALTZ_COST if meter == _WALTZ else 0)).tolist()
        scores: list[float] = []
        previous: list[int] = []
        for frame, here in enumerate(odds):
            options = [(0.0 if frame else 1.0, -1)] if frame < size else []
            options += [
                (scores[frame - length] - _ODD_BAR_COST * (length != size), frame - length)
                for length in range(size - 2, min(size + 3, frame) + 1)
            ]
            score, before = max(options)
            scores.append(score + here)
            previous.append(before)
        path = [max(range(max(len(odds) - size, 0), len(odds)), key=scores.__getitem__)]
        while previous[path[-1]] >= 0:
            path.append(previous[path[-1]])
        return scores[path[0]], path

    found = {meter: best_lines(meter) for meter in (COMMON_TIME, _WALTZ)}
    meter = max(found, key=lambda meter: found[meter][0])
    return replace(grid, bars=np.union1d([0], found[meter][1]), meter=meter)
