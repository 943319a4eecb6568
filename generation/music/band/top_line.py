"""Where the accompaniment's highest voice should lie: on a line that rises and falls, or else under the melody."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from ..progression import BEAT_TOLERANCE, Progression
from ..voicing import Aim
from .form import Cue

_HEIGHTS = (67, 69, 72)  # by energy
# Semitones from that height in each bar of a phrase. Each has one peak, and comes to rest below it.
_CONTOURS = (
    (-3, -1, 1, 0, 2, 5, 2, -2),
    (3, 1, -1, -3, 0, 2, 5, 1),
    (-4, -2, 0, 2, 5, 3, 0, -3),
)
_LONG_NOTE = 0.7  # beats


def aims(progression: Progression, cues: Sequence[Cue]) -> list[Aim]:
    """One for each span."""
    lines, melody = progression.bar_lines, progression.melody
    ends = [note.end for note in melody]
    aimed = []
    for start, end in pairwise(progression.starts):
        bar = min(bisect_right(lines, start + BEAT_TOLERANCE), len(cues)) - 1
        cue = cues[bar]
        contour = _CONTOURS[cue.variation % len(_CONTOURS)]
        here, following = contour[cue.turn % len(contour)], contour[(cue.turn + 1) % len(contour)]
        top = _HEIGHTS[cue.level] + round(here + (following - here) * (start - lines[bar]) / cue.shape.length)
        sung, held = [], set()
        for place in range(bisect_right(ends, start + BEAT_TOLERANCE), len(melody)):
            note = melody[place]
            if note.start > end - BEAT_TOLERANCE:
                break
            sung.append(note.pitch)
            if min(end, note.end) - max(start, note.start) >= _LONG_NOTE:
                held.add(note.pitch)
        aimed.append(Aim(top, min(sung, default=None), frozenset(held)))
    return aimed
