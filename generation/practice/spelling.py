"""A chord as a key writes it. A step asks for some twenty, so they are cached."""

from functools import cache, lru_cache
from typing import NamedTuple

from generation.music.chords import Chord
from generation.music.harte import to_harte
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.numerals import to_numeral
from generation.music.symbols import to_symbol


class Written(NamedTuple):
    chord: Chord
    harte: str
    symbol: str
    numeral: str  # with the next chord unknown


def written(chord: Chord, key: Key) -> Written:
    # Plain values hash and compare several times faster than the dataclasses do.
    return _written(chord.root.fifths % 12, _mask(chord.intervals), chord.bass, key.tonic.fifths, key.minor, key.modal)


@cache
def _mask(intervals: frozenset[int]) -> int:
    return sum(1 << interval for interval in intervals)


@cache
def _intervals(mask: int) -> frozenset[int]:
    return frozenset(interval for interval in range(12) if mask >> interval & 1)


@lru_cache(maxsize=32768)
def _written(root: int, tones: int, bass: int, tonic: int, minor: bool, modal: bool) -> Written:
    """A new pair of chord and key seldom needs new names: many keys share the spelling, and all share the numeral."""
    spelled = Key(Note(tonic), minor, modal).spell(Chord(Note(root), _intervals(tones), bass))
    return Written(
        *_labelled(spelled.root.fifths, tones, bass), _numeral((root - tonic) % 12, tones, bass, minor, modal)
    )


@lru_cache(maxsize=8192)
def _labelled(root: int, tones: int, bass: int) -> tuple[Chord, str, str]:
    chord = Chord(Note(root), _intervals(tones), bass)
    return chord, to_harte(chord), to_symbol(chord)


@lru_cache(maxsize=8192)
def _numeral(root: int, tones: int, bass: int, minor: bool, modal: bool) -> str:
    return to_numeral(Chord(Note(root), _intervals(tones), bass), Key(Note(0), minor, modal))
