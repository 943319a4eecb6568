"""A genre's and a mood's taste in chords, as biases on the classes. The tastes are data: see `Character`."""

from functools import cache

import numpy as np

from generation.music.characters import GENRES, MOODS, PLAIN
from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.numerals import parse_numeral

from ..encoding import BOUNDARY, CHORD_CLASS, encode_chord
from ..operations import Floats
from .form import FAMILY_NAMES
from .palette import palette

_MINOR_THIRD = np.array([Chord.plain(0, family).has_minor_third for family in FAMILY_NAMES])
# The model has met few modal tunes, and drifts back to plain major or minor.
_OUT_OF_THE_MODE = -3.0


@cache
def leanings(genre: str, mood: str, minor: bool, modal: bool) -> Floats:
    key, chromatic = Key(Note(0), minor, modal), palette(minor, "medium", modal).chromatic
    biases = np.zeros(BOUNDARY, np.float32) + _OUT_OF_THE_MODE * modal * chromatic
    for character in (GENRES.get(genre, PLAIN), MOODS.get(mood, PLAIN)):
        biases += character.chromatic * chromatic + character.minor_chords * _MINOR_THIRD
        for family, bias in character.families.items():
            biases += bias * (family == FAMILY_NAMES)
        for numeral, bias in (character.minor if minor else character.major).items():
            biases[encode_chord(parse_numeral(numeral, key), 0)[CHORD_CLASS]] += bias
    return np.asarray(biases, np.float32)
