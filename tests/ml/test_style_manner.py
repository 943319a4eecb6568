import random
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from generation.ml.composing.takes import write_takes
from generation.ml.sampling import sample_progressions
from generation.ml.styles.characteristic import characteristic_changes
from generation.ml.styles.files import STRENGTHS, TrainedStyle
from generation.ml.styles.fitting import cross_entropy, fit, one_hot
from generation.ml.styles.measures import mark_guesses
from generation.ml.styles.recipe import Recipe, Target
from generation.ml.styles.report import try_held_out
from generation.ml.styles.training import train_style
from generation.ml.suggesting import suggest
from generation.ml.weights import base_model
from generation.music.briefs import Brief
from generation.music.charts import read_chart
from generation.music.chords import merge_repeats
from generation.music.habits import Habits
from generation.music.keys import Key
from generation.music.numerals import to_numeral
from generation.music.progression import MelodyNote, Meter, Progression, Span
from generation.music.symbols import to_symbol
from generation.music.taught import gram_of
from tests.styles.musician import soul_pieces


@cache
def soul():
    return train_style(base_model(), Recipe(soul_pieces()))


def losses(pieces, *adapters):
    chords = [merge_repeats(piece.chords) for piece in pieces]
    return [marks.losses.mean() for marks in mark_guesses(base_model(), chords, adapters)]


def test_fitting_finds_the_shares_in_plenty_of_data_and_stays_near_the_prior_in_little():
    def shares(copies):
        wanted, weights = one_hot(np.array([0, 0, 0, 1]), 2), np.full(4, copies, np.float32)

        def objective(logits):
            loss, pull = cross_entropy(np.tile(logits, (4, 1)), wanted, weights)
            return loss, pull.sum(0)

        odds = np.exp(fit(objective, np.ones(2, np.float32), 30))
        return odds[0] / odds.sum()

    assert shares(500) == pytest.approx(0.75, abs=0.01)
    assert 0.5 < shares(0.1) < 0.56


def test_a_style_guesses_its_musicians_other_pieces_better_and_more_so_with_more_of_them():
    few = train_style(base_model(), Recipe(soul_pieces(4)))
    base, from_few, from_many = losses(soul_pieces(20, seed=1), None, few.adapter(), soul().adapter())
    assert base - 0.1 > from_few > from_many


def test_a_style_of_ordinary_music_does_no_harm():
    music = [Progression.of_chords(chords) for chords in sample_progressions(base_model(), 50, 24, seed=3)]
    base, styled = losses(music[20:], None, train_style(base_model(), Recipe(tuple(music[:20]))).adapter())
    assert styled < base + 0.06


def test_strength_scales_the_manner():
    hint, normal = losses(soul_pieces(), *(soul().adapter(STRENGTHS[name]) for name in ("hint", "normal")))
    assert normal < hint < losses(soul_pieces(), None)[0]


def test_a_style_brings_its_musicians_colours_in_any_key():
    def coloured(adapter):
        (ranked,) = suggest(base_model(), read_chart("Gmaj7").chords, 100, adapter=adapter)
        return sum(each.probability for each in ranked if len(each.chord.intervals) > 4)

    assert coloured(soul().adapter()) > 0.25 + coloured(None)


def test_habits_count_the_settings_and_the_ways_to_open_and_close():
    habits = soul().habits
    assert (habits.complexity, habits.energy, habits.tempo, habits.key.minor) == ("high", "low", 78, False)
    assert habits.leads and habits.ending == "resolve"
    assert (to_symbol(habits.openings[0].chords[0]), habits.openings[0].share) == ("Fmaj9", 9 / 13)
    assert list(map(to_symbol, habits.closings[0].chords)) == ["Dbmaj9", "Cmaj9"]
    assert TrainedStyle.from_bytes(soul().to_bytes(), base_model()).habits == habits


def test_marked_pieces_teach_passages_and_the_others_the_manner():
    style = train_style(base_model(), Recipe((read_chart("C G Am F C Fm/Ab G7 C"), *soul_pieces()), (Target(0, 5, 6),)))
    assert [to_symbol(chord) for chord in style.passages[0].chords] == ["Fm/Ab", "G7"]
    assert (style.tensors["manner"] == soul().tensors["manner"]).all()


def test_a_melody_never_enters_a_recipe():
    sung = replace(soul_pieces()[0], melody=(MelodyNote(0, 1, 72),))
    assert not Recipe((sung,)).to_dict()["pieces"][0]["melody"]


def test_characteristic_changes_are_the_unusual_ones_that_recur():
    found = characteristic_changes(base_model(), soul_pieces())
    pairs = {gram_of(change.chords[at : at + 2]) for change in found for at in range(len(change.chords) - 1)}
    assert gram_of(read_chart("Em7 Ebm7").chords) in pairs
    assert all(change.pieces >= 2 for change in found)


def test_the_held_out_test_needs_different_tunes_and_does_not_flatter():
    def tried(pieces):
        return try_held_out(base_model(), pieces, Habits.of(pieces))

    pieces = soul_pieces()
    assert tried(pieces[:3]) is None
    assert tried([pieces[0].transposed(step) for step in range(12)]) is None
    result = tried(pieces)
    assert losses(pieces, soul().adapter())[0] + 0.05 < result.after.loss < result.before.loss - 2 * result.error


def test_takes_with_only_the_style_set_open_and_move_as_its_musician_does():
    def takes(adapter):
        brief = Brief.filled(None, adapter and adapter.habits, takes=16, seed=5)
        return [take.progression for take in write_takes(brief, style=adapter)]

    def familiar(music):
        return np.mean([gram_of(pair) in made for piece in music for pair in pairwise(merge_repeats(piece.chords))])

    made = {gram_of(pair) for piece in soul_pieces() for pair in pairwise(piece.chords)}
    styled = takes(soul().adapter())
    assert familiar(styled) > 0.7 > 0.3 > familiar(takes(None))
    assert sum(to_numeral(take.chords[0], take.key) == "IVmaj9" for take in styled) >= 7
    assert {take.tempo for take in styled} == {78}


@pytest.mark.parametrize("seed", range(8))
def test_any_small_odd_recipe_trains_writes_and_survives_its_file(seed):
    rng = random.Random(seed)
    chords = [*read_chart("C Am7 F#m7b5 Bb13/D G7sus4 E5 Ddim7 Abaug").chords, None]

    def piece():
        spans = [Span(chord, rng.choice((0.25, 1, 3, 4, 70))) for chord in chords[:2]]
        spans += [Span(rng.choice(chords), rng.choice((0.5, 4, 200))) for _ in range(rng.choice((0, 1, 14, 40)))]
        key = rng.choice((None, Key.parse("D dorian"), Key.parse("Eb minor")))
        meter = Meter.parse(rng.choice(("4/4", "7/8", "1/32", "13/2", "6/8")))
        return Progression(tuple(spans), key, meter, rng.choice((5.0, 90.0, 900.0)), (rng.choice((1.0, 4.0)),))

    pieces = tuple(piece() for _ in range(rng.randint(1, 4)))
    trained = train_style(base_model(), Recipe(pieces, rng.choice(((), (Target(0, 0, 0),), (Target(0, 1, 1),)))))
    adapter = TrainedStyle.from_bytes(trained.to_bytes(), base_model()).adapter()
    (take,) = write_takes(Brief.filled(None, adapter.habits, takes=1), style=adapter)
    assert take.progression.chords and np.isfinite(losses(pieces, adapter)[0])
