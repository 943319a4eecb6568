"""The exact tones of a chord whose root, family and bass the network has found."""

from itertools import groupby, pairwise

import numpy as np

from generation.ml.recognition.features import CHORDAL, HIGHEST, SOUNDING, Floats
from generation.music.chords import Chord
from generation.music.qualities import FAMILIES, family_of

_BITS = 1 << np.arange(12)
_SHORTEST_BLOCK = 4  # frames that a block must last to count as a chord of its own within a run


class Namer:
    def __init__(self, features: Floats) -> None:
        sound = features[:, :, [SOUNDING, HIGHEST, CHORDAL]]
        self.totals = np.cumsum(np.pad(sound, ((1, 0), (0, 0), (0, 0))), axis=0, dtype=np.float64)
        self.sets: list[int] = ((features[:, :, SOUNDING] > 0.3) @ _BITS).tolist()  # each frame's pitch classes

    def name(self, start: int, end: int, root: int, family: str, bass: int) -> list[tuple[int, int, Chord | None]]:
        """Usually one chord from `start` to `end`, but several for block chords such as C7 then C9."""
        blocks = [(pitches, len(list(frames))) for pitches, frames in groupby(self.sets[start:end])]
        edges = [start, end]
        if all(pitches.bit_count() >= 3 and length >= _SHORTEST_BLOCK for pitches, length in blocks):
            edges = np.cumsum([start, *(length for _, length in blocks)]).tolist()
        parts: list[tuple[int, int, Chord | None]] = []
        for first, last in pairwise(edges):
            by_pitch_class = (self.totals[last] - self.totals[first]).tolist()
            tones = _tones(family, bass, by_pitch_class[root:] + by_pitch_class[:root])
            chord = Chord.from_pitch_classes(root, (root + tone for tone in tones), root + bass) if tones else None
            parts.append((parts.pop()[0] if parts and parts[-1][2] == chord else first, last, chord))
        return parts


def _tones(family: str, bass: int, sound: list[list[float]]) -> frozenset[int]:
    """The family's tones, and any others that are struck and held with them and are not just the tune on top.

    `sound` gives for each interval how long it sounds, how long it is highest, and how often it is struck in a chord.
    """
    time, on_top, in_chords = zip(*sound, strict=True)
    if max(time) < 1e-3:
        return frozenset()
    tones = FAMILIES[family]
    usual = sorted(time[tone] for tone in tones)[len(tones) // 2 - 1] or max(time)
    others = {interval for interval in range(12) if time[interval] > 0.1 * usual} - tones - {bass}
    if not all(time[interval] > 0.75 * usual and in_chords[interval] > 0.5 for interval in others):
        return tones
    chords_only = all(in_chords[tone] > 0.5 for tone in tones - {0, 7, bass})
    for interval in sorted(others):
        richer = tones | {interval}
        if interval in (6, 8) and time[7] < 1e-3:
            richer -= {7}
        if (chords_only or on_top[interval] < 0.3 * time[interval]) and family_of(richer) == family:
            tones = richer
    return tones
