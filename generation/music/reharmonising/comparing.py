"""What a reharmonisation changed."""

from dataclasses import replace

from ..progression import BEAT_TOLERANCE, Progression
from .passages import spans_over


def changed_spans(music: Progression, other: Progression) -> list[int]:
    """The spans of `music` during which `other` has another chord."""
    changed = []
    for index, (chord, _) in enumerate(music.spans):
        theirs = [other.spans[at].chord for at, *_ in spans_over(other, *music.starts[index : index + 2])]
        if not all(chord.sounds_like(each) if chord else each is None for each in theirs):
            changed.append(index)
    return changed


def laid_beside(earlier: Progression, music: Progression) -> Progression | None:
    """The earlier chords in the key, and under the melody, that the music has now. None if their bars differ."""
    same_bars = len(earlier.bar_lines) == len(music.bar_lines) and abs(earlier.beats - music.beats) < BEAT_TOLERANCE
    if not (same_bars and earlier.chords and earlier.key and music.key):
        return None
    moved = earlier.transposed(music.key.tonic.pitch_class - earlier.key.tonic.pitch_class)
    beside = replace(music, spans=moved.spans)
    return beside if moved.key == music.key else beside.spelled()
