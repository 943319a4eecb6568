import json
import random
from dataclasses import replace

import pytest

from generation.music.arrangement import Arrangement
from generation.music.drafts import Draft, up_to_last_chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Progression, Span
from generation.music.symbols import parse_symbol, to_symbol


def chords(text):
    return [parse_symbol(symbol) for symbol in text.split()]


def written(draft):
    return " ".join(f"{to_symbol(chord)}:{beats:g}" for chord, beats in draft.progression.spans)


DRAFT = Draft(Progression.of_chords(chords("C Am F G"), Key.parse("C")), Arrangement("pop", "low"))


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (DRAFT.with_chords(1, chords("Em7 A7")), "C:4 Em7:2 A7:2 F:4 G:4"),
        (DRAFT.with_chords(0, chords("C Dm E7")), "C:2 Dm:1 E7:1 Am:4 F:4 G:4"),
        (DRAFT.with_length(0, 6), "C:6 Am:2 F:4 G:4"),
        (DRAFT.with_length(0, 9), "C:9 F:3 G:4"),
        (DRAFT.with_length(1, 1), "C:4 Am:1 F:7 G:4"),
        (DRAFT.with_length(2, 99), "C:4 Am:4 F:8"),
        (DRAFT.with_length(3, 2), "C:4 Am:4 F:6 G:2"),
        (DRAFT.without_chord(0), "Am:8 F:4 G:4"),
        (DRAFT.without_chord(2), "C:4 Am:8 G:4"),
        (DRAFT.transposed(3), "Eb:4 Cm:4 Ab:4 Bb:4"),
    ],
)
def test_edits(edited, expected):
    assert written(edited) == expected


def test_no_run_of_edits_changes_the_bars_or_spoils_storage():
    rng, draft = random.Random(0), replace(DRAFT, locked=frozenset({1}), styled=frozenset({2}))
    for _ in range(400):
        index = rng.randrange(len(draft.progression.spans))
        edit, *values = rng.choice(
            [
                (draft.with_chords, index, chords("Dm7 G7 N.C.")[: rng.randint(1, 3)]),
                (draft.with_length, index, rng.randint(1, 12) / 2),
                (draft.without_chord, index),
                (draft.with_top, index, 7),
                (draft.with_energy, rng.choice(("low", "high"))),
                (draft.transposed, rng.randint(-6, 6)),
            ]
        )
        try:
            draft = edit(*values)
        except MusicError:
            continue
        assert draft.progression.beats == 16
        assert Draft.from_dict(json.loads(json.dumps(draft.to_dict()))) == draft


def test_voicings_and_style_marks_stay_with_their_chords():
    marked = replace(DRAFT, styled=frozenset({1, 3})).with_top(2, 4)
    edited = marked.with_chords(1, chords("Em A7"))
    assert edited.arrangement.tops == ((3, 4),) and edited.styled == {4}


def test_locked_bars_keep_their_energy():
    lifted = replace(DRAFT, locked=frozenset({0, 2})).with_energy("high")
    assert lifted.arrangement.energies(lifted.progression) == ("low", "high", "low", "high")


def test_a_chord_cannot_be_lengthened_into_a_locked_bar():
    locked = replace(DRAFT, locked=frozenset({2}))
    for index, beats in ((1, 5), (0, 9), (3, 4.5)):
        with pytest.raises(MusicError, match="Bar 3 is locked"):
            locked.with_length(index, beats)
    assert written(locked.with_length(0, 8)) == "C:8 F:4 G:4"
    assert written(locked.with_length(2, 6)) == "C:4 Am:4 F:6 G:2"


def test_transposing_chooses_the_spelling_of_the_key_that_suits_the_chords():
    draft = Draft(Progression.of_chords(chords("C F#m7b5 B7 Em A7/C# Dm"), Key.parse("C")), Arrangement())
    assert written(draft.transposed(6)).replace(":4", "") == "Gb Cm7b5 F7 Bbm Eb7/G Abm"


def test_too_many_chords_for_the_space_are_refused():
    with pytest.raises(MusicError, match="no room for 9 chords"):
        DRAFT.with_chords(0, chords("C " * 9))


def test_a_take_follows_its_piece_on_a_bar_line():
    spans = (Span(parse_symbol("D7"), 1), Span(parse_symbol("G"), 6), Span(None, 10))
    piece = up_to_last_chord(Progression(spans, Key.parse("G"), bar_lengths=(1,)))
    whole = DRAFT.with_top(0, 4).after(piece)
    assert written(whole) == "D7:1 G:8 C:4 Am:4 F:4 G:4"
    assert whole.progression.bar_lines == (0, 1, 5, 9, 13, 17, 21, 25)
    assert whole.progression.key_changes == ((9, Key.parse("C")),) and whole.arrangement.tops == ((2, 4),)
