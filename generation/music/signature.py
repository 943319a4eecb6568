"""A signature: the few chords that stand for a style on its card."""

from collections.abc import Sequence

from .chords import Chord, merge_repeats
from .errors import MusicError
from .keys import Key
from .progression import Progression, Span

MAX_CHORDS = 16
TEMPO = 76.0


def signature(chords: Sequence[Chord], key: Key) -> Progression:
    """Two chords to a bar."""
    chords = merge_repeats(chords)
    if not 1 <= len(chords) <= MAX_CHORDS:
        raise MusicError(f"A style's card shows 1 to {MAX_CHORDS} chords, and this has {len(chords)}.")
    spans = [Span(chord, 2.0) for chord in chords]
    if len(spans) % 2:
        spans[-1] = Span(chords[-1], 4.0)
    return Progression(tuple(spans), key, tempo=TEMPO)
