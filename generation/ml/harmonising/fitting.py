"""How well each class of chord lies under a stretch of melody. Roots count from C unless a tonic is given."""

from bisect import bisect_left, bisect_right

import numpy as np

from generation.music.clashes import held_notes, notes_over, rubbed_tone
from generation.music.progression import Progression
from generation.music.qualities import FAMILIES

from ..encoding import BOUNDARY
from ..operations import Floats
from .grid import BeatGrid
from .hearing import hear
from .kinds import CLASS_TONES, seen_from, split_by_kind

# [12, BOUNDARY] whether a pitch class grates on a class.
_RUBS = np.array(
    [
        [rubbed_tone(tones, (pitch - root) % 12) is not None for root in range(12) for tones in FAMILIES.values()]
        for pitch in range(12)
    ],
    np.float32,
)
_CLASH = 12.0
_RUB = 3.0  # for a chord under which every note grates
_BARS_HEARD = 8


def clash_costs(progression: Progression, start: float, end: float) -> Floats:
    """[BOUNDARY] nats: a great many for a clash with a held note, and a few for the time that other notes rub."""
    shares = np.zeros(12, np.float32)
    for at, beats in notes_over(progression, start, end):
        shares[progression.melody[at].pitch % 12] += _RUB * beats / (end - start)
    shares[[note.pitch % 12 for note in held_notes(progression, start, end)]] += _CLASH
    return shares @ _RUBS


def outside_share(progression: Progression, start: float, end: float) -> Floats:
    """[BOUNDARY] the share of the notes that each class lacks, by length. The first, which is struck with it, most."""
    weights = np.zeros(12, np.float32)
    for place, (at, beats) in enumerate(notes_over(progression, start, end)):
        weights[progression.melody[at].pitch % 12] += beats**2 + (place == 0)
    return np.asarray(~CLASS_TONES @ weights / max(1, weights.sum()), np.float32)


def melody_fit(progression: Progression, start: float, end: float, tonic: int) -> Floats:
    """[BOUNDARY] log scores for one chord between two beats, to add to the chord model's. All 0 under silence."""
    if next(notes_over(progression, start, end), None) is None:
        return np.zeros(BOUNDARY, np.float32)
    lines = progression.bar_lines
    first = lines[max(0, bisect_right(lines, start) - 1 - _BARS_HEARD)]
    last = lines[min(len(lines) - 1, bisect_left(lines, end) + _BARS_HEARD)]
    grid, scores = BeatGrid.of(progression.between(first, last)), -clash_costs(progression, start, end)
    if grid.sung.any():
        kinds, within = split_by_kind(hear(grid).classes[grid.between(start - first, end - first)].mean(0))
        scores += 0.7 * (kinds - kinds.max()) + 0.3 * within
    return seen_from(scores, tonic)
