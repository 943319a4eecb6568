import pytest

from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.symbols import parse_symbol

CASES = {
    "C Am F G": "C major",
    "Am F C G": "A minor",
    "Dm7b5 G7b9 Cm6": "C minor",
    "Dm7 G7": "C major",
    "G7": "C major",
    "F G C": "C major",
    "C E7 Am F": "C major",
    "C Ab Bb C": "C major",
    "C7 F7 C7 G7": "C major",
    "C7 F7 C7 F7 Bb7 F7 C7": "C major",
    "F7 C7 F7 C7": "C major",
    "E7 A7 D7 G7 C": "C major",
    "Am G F E": "A minor",
    "Fmaj7 Em7 Dm7 Cmaj7": "C major",
    "Cm7 F7 Bbmaj7 Ebmaj7 Am7b5 D7 Gm": "G minor",
}


def chords(text):
    return [parse_symbol(symbol) for symbol in text.split()]


@pytest.mark.parametrize(("text", "key"), CASES.items())
def test_short_progressions_in_every_key(text, key):
    for semitones in range(12):
        found = find_key([chord.transposed(semitones) for chord in chords(text)])
        expected = Key.parse(key).transposed(semitones)
        assert (found.tonic.pitch_class, found.minor) == (expected.tonic.pitch_class, expected.minor)


def test_long_chords_count_for_more():
    assert str(find_key(chords("F Am C G"), [1, 12, 1, 1])) == "A minor"
    assert str(find_key(chords("F Am C G"), [1, 1, 12, 1])) == "C major"


def test_the_key_is_spelled_as_its_chords_are():
    assert str(find_key(chords("Gb Cb Db7 Gb"))) == "Gb major"
    assert str(find_key(chords("F# B C#7 F#"))) == "F# major"
