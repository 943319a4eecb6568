import random
from dataclasses import replace

import pytest

from generation.ml.harmonising.ranking import ranked
from generation.music.arrangement import Arrangement
from generation.music.briefs import Brief
from generation.music.clashes import find_clashes
from generation.music.drafts import Draft
from generation.music.progression import MelodyNote, Meter
from generation.music.reharmonising.moves import MOVES
from generation.music.reharmonising.offers import free_chords, made, made_throughout, offers_at
from generation.music.symbols import to_symbol
from tests.harmony.tunes import chart


def bars(music):
    return " | ".join(" ".join(to_symbol(cell.chord) for cell in bar.cells) for bar in music.bars())


def results(music, index, move):
    return [bars(made(Draft(music, Arrangement()), offer).progression) for offer in offers_at(music, index, move)]


@pytest.mark.parametrize(
    ("move", "before", "index", "after"),
    [
        ("tensions", "C | G | C", 1, "C | G7 | C"),
        ("tensions", "C | F | C", 1, "C | Fmaj7 | C"),
        ("tensions", "Dm7 | G7", 0, "Dm9 | G7"),
        ("simplify", "C | G13b9/B", 1, "C | G"),
        ("tritone", "Dm7 | G7 | C", 1, "Dm7 | Db7 | C"),
        ("tritone", "C | E7 | Am", 1, "C | Bb7 | Am"),
        ("two-five", "C | G7 | C", 1, "C | Dm7 G7 | C"),
        ("two-five", "C | Am", 0, "C Bm7b5 E7 | Am"),
        ("dominant", "C | Dm", 0, "C A7 | Dm"),
        ("diminished", "C | Dm", 0, "C C#dim7 | Dm"),
        ("diminished", "Em | Dm", 0, "Em Ebdim7 | Dm"),
        ("borrow", "C | F | C", 1, "C | Fm | C"),
        ("borrow", "C | Am7 | G", 1, "C | Abmaj7 | G"),
    ],
)
def test_each_move_gives_first_what_a_player_expects(move, before, index, after):
    assert results(chart(f"| {before} |"), index, move)[0] == after


@pytest.mark.parametrize(
    ("move", "text", "index"),
    [
        ("tritone", "C | F", 0),
        ("two-five", "Dm7 | G7 | C", 1),
        ("dominant", "F | C", 0),
        ("diminished", "C | G", 0),
        ("borrow", "C | G", 0),
        ("simplify", "C | G", 1),
    ],
)
def test_a_move_is_not_offered_where_it_means_nothing(move, text, index):
    assert not results(chart(f"| {text} |"), index, move)


def test_the_melody_rules_a_move_out():
    assert "C | Fm | C" in results(chart("| C | F | C |", "E4:4 C5:4 G4:4"), 1, "borrow")
    assert not results(chart("| C | F | C |", "E4:4 A4:4 G4:4"), 1, "borrow")
    assert results(chart("| C | F | C |", "E4:4 A4:2 F4:2 G4:4"), 1, "borrow") == ["C | F Fm | C", "C | F Fm6 | C"]


def test_moves_count_from_the_key_in_force():
    music = chart("| C | G | D | G |")
    changed = replace(music, key_changes=((8.0, music.key.transposed(2)),))
    assert results(changed, 3, "borrow")[0] == "C | G | D | Gm"


def test_a_move_made_throughout_spares_locked_bars():
    draft = Draft(chart("| C | Am | F | G |"), Arrangement(), locked=frozenset({1}))
    after, count = made_throughout(draft, "tensions", free_chords(draft))
    assert (bars(after.progression), count) == ("Cmaj7 | Am | Fmaj7 | G7", 3)


@pytest.mark.parametrize("seed", range(12))
def test_no_offer_moves_a_bar_line_or_brings_a_clash_and_each_says_what_it_did(seed):
    rng = random.Random(seed)
    symbols = ["C", "Dm7", "Em", "F", "G7", "Am", "E7", "Bb", "C/E", "N.C.", "Bm7b5", "Gsus4", "A13"]
    music = chart("| C | " + " | ".join(" ".join(rng.sample(symbols, rng.choice((1, 1, 2)))) for _ in range(8)) + " |")
    melody = tuple(MelodyNote(beat, 2, rng.randrange(60, 72)) for beat in range(0, 36, 2))
    music = replace(music, melody=melody, meter=rng.choice([Meter(4, 4), Meter(3, 4), Meter(6, 8)]))

    offers = [offer for move in MOVES for index in range(len(music.spans)) for offer in offers_at(music, index, move)]
    for offer in offers:
        after = made(Draft(music, Arrangement()), offer).progression
        assert after.beats == pytest.approx(music.beats) and after.spans != music.spans
        new = {span.chord for span in offer.spans} - set(music.chords)
        assert not any(after.spans[clash.span_index].chord in new for clash in find_clashes(after))
        assert all(to_symbol(chord) in offer.said for chord in new)
    assert sorted(each.offer[:3] for each in ranked(Draft(music, Arrangement()), offers, Brief(), None)) == sorted(
        o[:3] for o in offers
    )


def test_the_model_ranks_the_usual_tension_above_the_rare_one():
    music = chart("| C | Am | Dm | G | C |")
    best, *_, worst = ranked(
        Draft(music, Arrangement()), list(offers_at(music, 3, "tensions")), Brief(genre="pop"), None
    )
    assert to_symbol(best.offer.spans[0].chord) == "G7" != to_symbol(worst.offer.spans[0].chord)
