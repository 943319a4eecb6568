import json

import pytest

from generation.corpus.abc import read_abc
from generation.corpus.cleaning import without_silent_ends
from generation.corpus.downbeats import with_true_downbeats
from generation.corpus.mood_progressions import read_mood_progressions
from generation.corpus.romantext import read_romantext
from generation.corpus.salami import read_salami
from generation.corpus.xlab import read_xlab
from generation.music.charts import read_chart
from generation.music.charts.written_keys import with_checked_key
from generation.music.keys import Key
from generation.music.symbols import to_symbol
from tests.music.chart_samples import bars_of
from tests.music.mutation import check_reads_or_refuses

XLAB = """1:1 0.0 6 3.0 G:min6 Gm6 Gm
2:3 3.0 2 4.0 A:hdim Am7b5 Gm
3:1 4.0 4 6.0 D:7(s9) D7#9 Gm
"""
SALAMI = """# title: Low Tide
# metre: 4/4
# tonic: A

0.0\tsilence
0.5\tA, verse, | A:min | F:maj . . G:maj | x2, (voice)
# tonic: C
9.5\tB, | (2/4) G:7 | C:maj | N |
"""
ABC = """X: 1
T:Low Tide
M:3/4
L:1/4
K:D
A|:"D"d>e"D/f+"f|"Gd"(3GAB "(E7)"[ce]|[1"A7"A2A:|[2"D"d2||
K:Bm
F|"Bm"B3/2c/2d|"F#7"c2:|
"""
ROMANTEXT = """Title: Low Tide
Time Signature: 6/8
m0 b2 b: V
m1 i b1.66 iiø6/5 b2 Ger65
m1var1 iv
m2 III || D: I b2 V7
m4 I6
m5-6 = m3-4
"""


def test_xlab():
    tune = read_xlab(XLAB, "Low Tide")
    assert (bars_of(tune), str(tune.key)) == ("Gm6 | ~:2 Am7b5:2 | D7#9", "G minor")


def test_salami_finds_the_mode_of_each_tonic():
    tune = read_salami(SALAMI)
    assert bars_of(tune) == "Am | F:3 G:1 | Am | F:3 G:1 | G7:2 | C | N.C."
    assert (tune.title, str(tune.key), tune.key_changes) == ("Low Tide", "A minor", ((16, Key.parse("C")),))


def test_abc_times_chords_by_the_notes_and_joins_pickups_across_repeats():
    tune = read_abc(ABC.replace("K:Bm\n", "K:Bm\nP:B\n"))
    first = "D:2 D/F#:1 | Gdim"
    assert bars_of(tune) == f"N.C.:1 | {first} | A7 | {first} | D | Bm | F#7 | Bm | F#7:2"
    assert [str(key) for _, key in tune.key_changes] == ["B minor"]


def test_romantext():
    tune = without_silent_ends(read_romantext(ROMANTEXT))
    assert bars_of(tune) == "F#:1.5 | Bm:1 C#m7b5/E:0.5 G7:1.5 | D:1.5 A7:1.5 | ~ | D/F# | A7 | D/F#"
    assert (str(tune.key), tune.key_changes) == ("B minor", ((4.5, Key.parse("D")),))


def test_romantext_agrees_with_music21():
    from music21 import converter

    numerals = converter.parse(ROMANTEXT, format="romantext").recurse().getElementsByClass("RomanNumeral")
    theirs = [(set(numeral.pitchClasses), numeral.bass().pitchClass) for numeral in numerals]
    theirs = [chord for before, chord in zip([None, *theirs], theirs, strict=False) if chord != before]
    ours = read_romantext(ROMANTEXT).merged().chords
    assert [(set(chord.pitch_classes), chord.bass_pitch_class) for chord in ours] == theirs


@pytest.mark.parametrize(
    ("mode", "numerals", "chords", "key"),
    [
        ("major", "I7 Idom7 vii viadd9 IM-5", "Cmaj7 C7 Bdim Am(add9) C(b5)", "C major"),
        ("minor", "i VI7 ii V v7", "Cm Abmaj7 Ddim G Gm7", "C minor"),
        ("modal", "im bVIIM bIIM7 biii", "Cm Bb Dbmaj7 Ebm", "C minor"),
    ],
)
def test_mood_progressions_count_degrees_in_their_mode(mode, numerals, chords, key):
    entry = {"mode": mode, "numerals": numerals.split(), "moods": ["Tender", "Cadence"]}
    (tune,) = read_mood_progressions(json.dumps({"progressions": [entry]}))
    assert " ".join(map(to_symbol, tune.progression.chords)) == chords
    assert (str(tune.progression.key), tune.moods, tune.timed) == (key, ("tender",), False)


@pytest.mark.parametrize(
    ("chords", "key"), [("C F G C", "C major"), ("Am Dm E7 Am", "A minor"), ("Eb Ab Bb7 Eb", "None")]
)
def test_a_written_key_must_be_borne_out(chords, key):
    assert str(with_checked_key(read_chart(chords, Key.parse("C"))).key) == key


def test_a_shifted_grid_is_moved_to_the_chords():
    shifted = read_chart("| N.C. C . . | . F . . | . G . . | . Am . F | . C . . |").merged()
    assert bars_of(with_true_downbeats(shifted)) == "N.C.:1 | C | F | G | Am:2 F:2 | C:3"


def test_a_true_grid_with_a_pushed_chord_stays():
    tune = read_chart("| C | F . . G | . | Am F | C |").merged()
    assert with_true_downbeats(tune) == tune


@pytest.mark.parametrize(
    ("read", "sample"),
    [(lambda text: read_xlab(text, ""), XLAB), (read_salami, SALAMI), (read_abc, ABC), (read_romantext, ROMANTEXT)],
    ids=["xlab", "salami", "abc", "romantext"],
)
def test_a_damaged_piece_is_read_or_refused(read, sample):
    check_reads_or_refuses(lambda data: read(data.decode(errors="replace")), sample.encode())
