"""The keys of a tune, as the melody network hears them."""

from dataclasses import replace

import numpy as np

from generation.music.keys import Key
from generation.music.progression import Progression

from .grid import BeatGrid
from .hearing import hear, load_networks
from .listening import check_melody, scale_of
from .paths import best_path

_NEW_KEY = 45.0  # nats
_MID_BAR = 1e6
# For each major tonic, the network's codes of that key and of its relative minor.
_RELATIVES = np.array([(2 * tonic, 2 * ((tonic + 9) % 12) + 1) for tonic in range(12)])


def with_heard_keys(tune: Progression, told: Key | None = None) -> Progression:
    """Keys change on bar lines, and only with the signature: a tune that leans on its relative minor stays put.

    A key that is `told` holds wherever its signature is heard, or throughout if it is heard nowhere.
    """
    check_melody(tune)
    grid = BeatGrid.of(tune)
    scores, sung = hear(grid, load_networks()[:1]).keys[:, _RELATIVES], grid.sung[:, None]
    scales = best_path(np.logaddexp.reduce(scores, -1) * sung, np.where(grid.downbeats, _NEW_KEY, _MID_BAR))
    if told and scale_of(told) not in scales:
        return replace(tune, key=told, key_changes=())
    minor = told.minor if told else bool((np.exp(scores[np.arange(len(scales)), scales]) * sung).sum(0).argmax())

    def key_of(scale: int) -> Key:
        if told and scale_of(told) == scale:
            return told
        key = Key.from_pitch_class(scale + 9 * minor, minor)
        written = tune.key
        return written if written and (scale_of(written), written.mode) == (scale, key.mode) else key

    changes = np.flatnonzero(np.diff(scales)) + 1
    later = tuple((float(grid.edges[beat]), key_of(int(scales[beat]))) for beat in changes)
    return replace(tune, key=key_of(int(scales[0])), key_changes=later)
