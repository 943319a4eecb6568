from random import Random

from generation.music.chords import Chord
from generation.music.harte import to_harte
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.numerals import to_numeral
from generation.music.qualities import FAMILIES
from generation.music.symbols import to_symbol
from generation.practice.spelling import written


def test_names_that_keys_share_are_those_that_each_key_would_give():
    rng = Random(0)
    for _ in range(3000):
        tones = rng.choice(list(FAMILIES.values())) | set(rng.sample(range(12), rng.randrange(2)))
        chord = Chord(Note(rng.randint(-7, 11)), tones, rng.choice((0, rng.randrange(12))))
        key = Key(Note(rng.randint(-4, 7)), rng.random() < 0.5, rng.random() < 0.2)
        spelled = key.spell(chord)
        assert written(chord, key) == (spelled, to_harte(spelled), to_symbol(spelled), to_numeral(spelled, key))
