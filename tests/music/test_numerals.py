import pytest
from music21 import roman

from generation.music.keys import KEYS, Key
from generation.music.numerals import parse_numeral, read_chord, to_numeral

IN_MAJOR = "I ii iii IV V vi viio ii7 V7 viiø7 V7/V V/vi V7/ii viio7/V bVII bVI bIII iv I64 V65 V43 V42 ii65 V65/V"
IN_MINOR = "i iio III iv v V VI VII viio7 iiø7 V7 V7/iv V7/V bII i64 V65"


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_numerals_mean_what_music21_says(key):
    tonic = key.tonic.letter + "#" * key.tonic.alter + "-" * -key.tonic.alter
    for numeral in (IN_MINOR if key.minor else IN_MAJOR).split():
        oracle = roman.RomanNumeral(numeral, tonic.lower() if key.minor else tonic)
        chord = parse_numeral(numeral, key)
        assert chord.pitch_classes == set(oracle.pitchClasses), numeral
        assert chord.bass_pitch_class == oracle.bass().pitchClass, numeral


@pytest.mark.parametrize(
    ("key", "symbols", "numerals"),
    [
        ("C major", "Dm7 G7 Cmaj7 D7 E Bb Bm7b5 G/B Db7", "ii7 V7 Imaj7 V7/V V/vi bVII viiø7 V/7 bII7"),
        ("C minor", "Cm6 Eb Ab Bb7 Bdim7 G7b9 D7 Bbm", "i6 III VI VII7 vii°7 V7b9 V7/V bvii"),
    ],
)
def test_numerals_are_written_as_musicians_write_them(key, symbols, numerals):
    assert [to_numeral(read_chord(symbol), Key.parse(key)) for symbol in symbols.split()] == numerals.split()


def test_a_dominant_that_goes_elsewhere_is_not_called_secondary():
    assert to_numeral(read_chord("D7"), KEYS[0], following=read_chord("F")) == "II7"


def test_flat_numerals_in_minor_mean_the_scales_own_chords():
    key = Key.parse("A minor")
    assert [read_chord(text, key) for text in ("bIII", "bVI", "bVII")] == [read_chord(text) for text in "CFG"]
