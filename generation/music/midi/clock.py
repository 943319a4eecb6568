"""Tempo maps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Times = NDArray[np.float64]

_FAR = 1e6  # beats: where the first and last tempos are pinned, so that interpolation extends them


@dataclass(frozen=True, eq=False)
class Clock:
    """Matching points in quarter notes and in seconds, with a steady tempo between them."""

    beats: Times
    seconds: Times

    @classmethod
    def through(cls, beats: ArrayLike, seconds: ArrayLike) -> "Clock":
        """A clock through two or more points, which keeps its first and last tempos beyond them."""
        b, s = np.asarray(beats, float), np.asarray(seconds, float)
        before, after = (s[1] - s[0]) / (b[1] - b[0]), (s[-1] - s[-2]) / (b[-1] - b[-2])
        return cls(np.r_[b[0] - _FAR, b, b[-1] + _FAR], np.r_[s[0] - _FAR * before, s, s[-1] + _FAR * after])

    @classmethod
    def steady(cls, tempo: float) -> "Clock":
        return cls.through([0, 1], [0, 60 / tempo])

    def points(self) -> list[list[float]]:
        """The arguments with which `through` makes this clock again."""
        return [self.beats[1:-1].tolist(), self.seconds[1:-1].tolist()]

    def starting_at(self, beat: float) -> "Clock":
        """The same tempos, with this beat counted as 0."""
        return Clock(self.beats - beat, self.seconds)

    def to_seconds(self, beats: ArrayLike) -> Times:
        return np.round(np.interp(np.asarray(beats, float), self.beats, self.seconds), 6)

    def to_beats(self, seconds: ArrayLike) -> Times:
        return np.round(np.interp(np.asarray(seconds, float), self.seconds, self.beats), 4)
