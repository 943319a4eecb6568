import pytest

from generation.music.keys import KEYS, Key
from generation.music.numerals import parse_numeral, read_chord, to_numeral
from generation.music.symbols import to_symbol


@pytest.mark.parametrize(
    ("text", "name", "scale", "sharps"),
    [
        ("D dorian", "D dorian", "D E F G A B C", 0),
        ("e flat Dorian", "Eb dorian", "Eb F Gb Ab Bb C Db", -5),
        ("A mixo", "A mixolydian", "A B C# D E F# G", 2),
        ("A# mixolydian", "Bb mixolydian", "Bb C D Eb F G Ab", -3),
    ],
)
def test_modes_have_their_own_scales_and_signatures(text, name, scale, sharps):
    key = Key.parse(text)
    assert (str(key), " ".join(map(str, key.scale)), key.sharps) == (name, scale, sharps)
    assert all(key.transposed(step).mode == key.mode and abs(key.transposed(step).sharps) <= 6 for step in range(12))


@pytest.mark.parametrize(
    ("key", "symbols", "numerals"),
    [("D dorian", "Dm7 G7 C Bm7b5", "i7 IV7 VII viø7"), ("G mixolydian", "G F Dm", "I bVII v")],
)
def test_numerals_in_a_mode_count_as_in_major_or_minor(key, symbols, numerals):
    key, chords = Key.parse(key), [read_chord(symbol) for symbol in symbols.split()]
    assert [to_numeral(chord, key) for chord in chords] == numerals.split()
    assert [parse_numeral(numeral, key) for numeral in numerals.split()] == chords
    assert all(map(key.contains, chords))


def test_far_keys_respell_a_chord_whole():
    key = Key.parse("F# major")
    spelled = [to_symbol(parse_numeral(numeral, key)) for numeral in ("#ivø7", "V7/iii", "V65/ii", "V7/ii", "viiø7")]
    assert spelled == ["Cm7b5", "F7", "Eb7/G", "D#7", "E#m7b5"]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_no_key_writes_a_chromatic_chord_on_e_sharp_or_c_flat(key):
    for root in range(12):
        for shape in ("C7", "Cm7", "Cm7b5", "C/E", "Cmaj7"):
            chord = key.spell(read_chord(shape).transposed(root))
            assert chord.root in key.scale or -6 <= chord.root.fifths <= 10
            assert key.contains(chord) or abs(chord.bass_note.alter) < 2


def test_of_twin_keys_the_one_that_suits_the_chords_is_easiest():
    def easiest(numerals):
        key = Key.parse("F# major")
        return str(key.easiest_for(parse_numeral(numeral, key) for numeral in numerals.split()))

    assert (easiest("I #ivø7 V7/iii iii"), easiest("I bVI bVII IV")) == ("Gb major", "F# major")
