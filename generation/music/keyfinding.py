"""Finding the key of a run of chords."""

from collections.abc import Sequence

from .chords import Chord
from .keys import KEYS, Key


def find_key(chords: Sequence[Chord], weights: Sequence[float] | None = None) -> Key:
    """The key that holds most of the chords and has its tonic chord most often, above all first and last."""
    lengths = weights or [1.0] * len(chords)

    def fit(key: Key) -> float:
        tonic = [c.root.pitch_class == key.tonic.pitch_class and c.has_minor_third == key.minor for c in chords]
        held = sum(w * (key.contains(c) + 0.5 * t) for c, w, t in zip(chords, lengths, tonic, strict=True))
        return held / sum(lengths) + 0.1 * tonic[0] + 0.08 * tonic[-1]

    return max(KEYS, key=fit) if chords else KEYS[0]
