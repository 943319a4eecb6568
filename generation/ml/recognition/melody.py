"""A performance's melody: its track, or the tune among the other notes."""

import numpy as np

from generation.ml.recognition.top_line import top_line
from generation.music.midi.lines import NO_MELODY, TOP_LINE, is_backing, is_tune_alone, melody_track, one_line
from generation.music.midi.performance import Notes, Performance

_MOST_HANDS = 3  # tracks among which a top line is looked for; a larger band gives its tune a track


def find_melody(performance: Performance, source: int | None = None) -> tuple[int, Notes]:
    """The source and its notes. `source` is a track, TOP_LINE or NO_MELODY; without it, the likeliest is taken."""
    pitched = performance.pitched()
    tracks = np.unique(pitched["track"])
    if source in (None, TOP_LINE) and is_tune_alone(pitched):
        return int(tracks[0]) if len(tracks) == 1 else TOP_LINE, one_line(pitched)
    if source is None:
        source = melody_track(pitched, performance.tracks)
        if source == NO_MELODY and len(tracks) <= _MOST_HANDS:
            line = top_line(pitched)
            leading = [track for track in tracks if not is_backing(performance.tracks[track])]
            if np.isin(line["track"], leading).sum() > len(line) / 2:
                return TOP_LINE, line
    if source == TOP_LINE:
        line = top_line(pitched)
        return source, line if len(line) else one_line(pitched)
    return source, one_line(pitched[pitched["track"] == source])
