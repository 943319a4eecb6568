import pytest

from generation.music.clashes import find_clashes
from tests.harmony.tunes import chart


@pytest.mark.parametrize(
    ("symbol", "note", "against"),
    [
        ("Am7", "C#5", "C"),
        ("C", "F4", "E"),
        ("C", "Eb4", "E"),
        ("Cmaj7", "Bb4", "B"),
        ("G7", "F#4", "F"),
        ("Fm", "A4", "Ab"),
        ("Gsus4", "B4", "C"),
        ("Bdim", "F#4", "F"),
        ("G13", "Eb4", "E"),
    ],
)
def test_a_held_note_a_semitone_from_the_chord_is_named(symbol, note, against):
    (clash,) = find_clashes(chart(f"| {symbol} |", f"{note}:4", key="D major" if "#" in note else "C minor"))
    assert (str(clash.name), str(clash.against)) == (note[:-1], against)


@pytest.mark.parametrize(
    ("symbol", "note"),
    [("C", "B4"), ("C", "D4"), ("F", "B4"), ("G7", "Ab4"), ("G7", "Bb4"), ("G7", "Eb4"), ("Dm7", "E4"), ("C/F", "F4")],
)
def test_tensions_are_no_clash(symbol, note):
    assert not find_clashes(chart(f"| {symbol} |", f"{note}:4"))


def test_a_passing_note_is_no_clash_but_one_that_is_left_by_a_leap_is():
    assert not find_clashes(chart("| C |", "G4 F4 E4:2"))
    assert find_clashes(chart("| C |", "G4 F4 C4:2"))


def test_only_the_time_over_the_chord_counts():
    pushed = chart("| C | F |", "C4:3.5 F4:4.5")
    assert not find_clashes(pushed)
    assert [clash.span_index for clash in find_clashes(chart("| F | C |", "F4:8"))] == [1]
