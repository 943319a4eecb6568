"""Where chords may change. Times are eighth notes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from generation.music.errors import MusicError
from generation.music.progression import Meter

from ..encoding import MAX_LENGTH, bar_eighths
from ..operations import Floats
from .palette import BARRED

A_STYLES_PACE = "style"


class Pace(NamedTuple):
    mid_bar: float  # the bias for a change there
    other_beat: float
    longest: int  # bars that a chord may last
    most_chords: float  # in a bar, on average


PACES = {
    "low": Pace(-3.0, BARRED, 4, 1.0),
    "medium": Pace(0.0, -1.5, 2, 1.5),
    "high": Pace(1.0, -0.5, 1, 3.0),
    A_STYLES_PACE: Pace(0.0, 0.0, 4, 3.0),
}


@lru_cache(maxsize=256)
def length_biases(meter: Meter, pace: str, stops: tuple[int, ...], last_change: int) -> Floats:
    """[times, MAX_LENGTH] biases on the length (less one) of a chord that begins at each time in a passage.

    Chords change on beats and at each of `stops`, the last of which ends the passage. None begins after
    `last_change`, and one that begins within a bar ends with it.
    """
    bar, stop = bar_eighths(meter), stops[-1]
    if bar > MAX_LENGTH:
        raise MusicError(f"Takes cannot be written in {meter}: a bar may last at most {MAX_LENGTH // 2} quarter notes.")
    beat = max(2, round(2 * meter.pulse))
    mid_bar, other_beat, longest, _ = PACES[pace]
    places = np.full(bar, BARRED, np.float32)
    places[: bar - 1 : beat] = other_beat
    places[(bar // beat + 1) // 2 * beat % bar] = mid_bar
    places[0] = 0

    begins = np.arange(stop)[:, None]
    ends = begins + np.arange(1, MAX_LENGTH + 1)
    held = ends > (begins // bar + 1) * bar
    # No chord takes more than half of a passage, so that even a short one goes somewhere.
    most = bar * max(1, min(longest, stop // bar // 2))
    allowed = (
        ((ends <= last_change) | (ends == stop))
        & (ends - begins <= most)
        & ~(held & ((begins % bar > 0) | (ends % bar > 0)))
        & (ends <= np.array(stops)[np.searchsorted(stops, begins, "right")])
    )
    return np.where(allowed, places[ends % bar], BARRED).astype(np.float32)
