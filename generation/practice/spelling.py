"""A chord as a key writes it. A step asks for some twenty, so they are cached."""

from functools import lru_cache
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
    return _written(chord.root.fifths, chord.intervals, chord.bass, key.tonic.fifths, key.minor, key.modal)


@lru_cache(maxsize=32768)
def _written(root: int, intervals: frozenset[int], bass: int, tonic: int, minor: bool, modal: bool) -> Written:
    key = Key(Note(tonic), minor, modal)
    chord = key.spell(Chord(Note(root), intervals, bass))
    return Written(chord, to_harte(chord), to_symbol(chord), to_numeral(chord, key))
