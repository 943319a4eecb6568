import csv
import random
from pathlib import Path

import mir_eval
import pytest

from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.harte import parse_harte, to_harte
from generation.music.keys import KEYS, Key
from generation.music.notes import Note
from generation.music.numerals import parse_numeral, read_chord, to_numeral
from generation.music.qualities import FAMILIES, family_of
from generation.music.symbols import ambiguity, parse_symbol, to_symbol

with (Path(__file__).parents[1] / "data" / "chord-spellings.tsv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))


def rows(*kinds):
    special = {"none", "ambiguous", "invalid"}
    chosen = [row for row in ROWS if (row["root"] in kinds if kinds else row["root"] not in special)]
    return pytest.mark.parametrize("row", chosen, ids=[row["typed"] for row in chosen])


def every_set_of_tones():
    rng = random.Random(1)
    for mask in range(1, 4096):
        intervals = frozenset(tone for tone in range(12) if mask >> tone & 1)
        yield Chord(Note(rng.randint(-8, 12)), intervals, rng.choice([0, rng.randrange(12)]))


@rows()
def test_typed_chords_read_as_the_table_says(row):
    chord = read_chord(row["typed"])
    expected = set(map(int, row["pitch_classes"].split(",")))
    if row["note"].startswith("the 11th"):
        expected.remove((chord.root.pitch_class + 5) % 12)
    assert (str(chord.root), chord.pitch_classes, str(chord.bass_note)) == (row["root"], expected, row["bass"])


@rows("none")
def test_no_chord_signs_read_as_no_chord(row):
    assert read_chord(row["typed"]) is None


@rows("invalid")
def test_invalid_symbols_are_named_with_their_cause(row):
    causes = {
        "CMAJ7 AM7": "two chords",
        "Xm7": "X is not a note",
        "C/": "no bass note",
        "C/X": "is not a note",
        "Cmaj77": "77th",
        "Cm7(b5": "bracket",
        "m7": "no root",
        "Chorus": "section name",
        "Bridge": "section name",
    }
    with pytest.raises(MusicError, match=causes[row["typed"]]) as refusal:
        read_chord(row["typed"])
    assert row["typed"] in str(refusal.value)


@rows("ambiguous")
def test_ambiguous_symbols_are_explained_or_refused(row):
    typed = row["typed"]
    refused = {"H7": "German", "V7": "needs a key", "%": "repeat sign"}
    if typed in refused:
        with pytest.raises(MusicError, match=refused[typed]):
            read_chord(typed)
    else:
        assert f"is read as {to_symbol(read_chord(typed))}:" in ambiguity(typed)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Bb:9(#11)", "Bb9#11"),
        ("D:hdim7/b3", "Dm7b5/F"),
        ("G:sus4(b7,9)", "G9sus4"),
        ("F:(3,#5,b7,b9)", "F7(#5,b9)"),
        ("G13b9", "G13b9"),
        ("Galt", "G7alt"),
        ("C-^7", "Cm(maj7)"),
        ("Cmadd9", "Cm(add9)"),
        ("CMI7", "Cm7"),
        ("C⁷", "C7"),
        ("C7(9)", "C9"),
        ("Csus7", "C7sus4"),
        ("C+7", "C7#5"),
        ("D/Gb", "D/F#"),
        ("C7b9sus", "C7sus4(b9)"),
        ("Cm(b6)", "Cm(b6)"),
    ],
)
def test_chords_are_written_as_charts_write_them(typed, written):
    assert to_symbol(read_chord(typed)) == written


def test_every_chord_survives_being_written_and_read():
    for chord in every_set_of_tones():
        assert parse_harte(to_harte(chord)) == chord
        assert parse_symbol(to_symbol(chord)) == chord


def test_every_chord_survives_being_a_numeral():
    rng = random.Random(2)
    for chord in every_set_of_tones():
        key = rng.choice(KEYS)
        assert parse_numeral(to_numeral(chord, key), key) == key.spell(chord)


def test_mir_eval_hears_the_same_notes_in_our_labels():
    for chord in every_set_of_tones():
        label = to_harte(chord)
        root, bitmap, bass = mir_eval.chord.encode(label, reduce_extended_chords=True)
        heard = {tone for tone in range(12) if bitmap[tone]}
        stacked_eleventh = {5} if ":13" in label or ":maj13" in label else set()
        assert (root, bass) == (chord.root.pitch_class, chord.bass)
        assert heard | {0} == chord.intervals | {0, chord.bass} | stacked_eleventh, label


def test_transposing_moves_every_note_and_keeps_the_numeral():
    rng = random.Random(3)
    for chord in rng.sample(list(every_set_of_tones()), 500):
        shift, key = rng.randint(-24, 24), rng.choice(KEYS)
        moved = chord.transposed(shift)
        assert moved.pitch_classes == {(pitch + shift) % 12 for pitch in chord.pitch_classes}
        assert moved.transposed(-shift).sounds_like(chord)
        assert to_numeral(moved, key.transposed(shift)) == to_numeral(chord, key)


def test_each_family_holds_its_own_plain_chord():
    assert [family_of(tones) for tones in FAMILIES.values()] == list(FAMILIES)


def test_mutated_symbols_are_read_or_refused_with_a_message():
    rng = random.Random(4)
    refused = 0
    for _ in range(5000):
        letters = list(rng.choice([row["typed"] for row in ROWS] + ["V7/V", "viiø65", "bVII/4"]))
        letters.insert(rng.randrange(len(letters) + 1), rng.choice("()/:#b*,019mV٣² \n"))
        try:
            chord = read_chord("".join(letters), KEYS[0])
        except MusicError as error:
            refused += 1
            assert str(error).startswith("Cannot read “")
        else:
            assert parse_harte(to_harte(chord)) == chord
    assert 0 < refused < 5000


@pytest.mark.parametrize(
    ("key", "typed", "spelled"),
    [
        ("E major", "Ebdim", "D#dim"),
        ("Bb major", "D#", "Eb"),
        ("C major", "A#7", "Bb7"),
        ("C major", "Abdim7", "G#dim7"),
        ("A minor", "E/Ab", "E/G#"),
        ("Gb major", "B", "Cb"),
        ("Db major", "Bbb", "A"),
    ],
)
def test_roots_are_spelled_as_the_key_demands(key, typed, spelled):
    assert to_symbol(Key.parse(key).spell(read_chord(typed))) == spelled


@pytest.mark.parametrize(
    ("typed", "key"),
    [("eb", "Eb major"), ("E flat Major", "Eb major"), ("F♯m", "F# minor"), ("C-", "C minor"), ("D#:maj", "Eb major")],
)
def test_keys_read_as_people_write_them(typed, key):
    assert str(Key.parse(typed)) == key
