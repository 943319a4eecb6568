import random

import numpy as np
import pytest

from generation.ml.config import WINDOW
from generation.ml.encoding import Conditioning, encode
from generation.ml.listening import Listener, hear_all, ideas_for_all
from generation.ml.sampling import sample_progressions
from generation.ml.stepping import REWINDABLE, LivePiece, stepper_for
from generation.ml.styles.recipe import Recipe, Target
from generation.ml.styles.training import train_style
from generation.ml.suggesting import suggest
from generation.ml.transformer import KVCache
from generation.ml.weights import base_model
from generation.music.charts import read_chart
from generation.music.chords import merge_repeats
from generation.music.keys import Key
from generation.music.prompts import NO_PROMPT, Prompt

PROMPTS = (NO_PROMPT, Prompt(key=Key.parse("Eb major")), Prompt(key=Key.parse("D dorian"), genre="soul"))


@pytest.fixture(scope="module")
def pieces():
    return sample_progressions(base_model(), 3, WINDOW + 50, seed=0, prompts=PROMPTS)


def assert_same(ideas, others):
    assert [idea.chord for idea in ideas.ranked] == [idea.chord for idea in others.ranked]
    chances = [[(idea.probability, idea.base_probability) for idea in each.ranked] for each in (ideas, others)]
    np.testing.assert_allclose(*chances, rtol=2e-3)
    assert ideas.novelty == pytest.approx(others.novelty, abs=1e-4)


@pytest.mark.parametrize(("place", "read_at_once"), [(0, 0), (1, 7), (2, WINDOW + 10)])
def test_steps_give_the_states_that_reading_the_whole_piece_gives(pieces, place, read_at_once):
    model, conditioning = base_model(), Conditioning(PROMPTS[place])
    rows = encode(pieces[place], conditioning.anchor(pieces[place]))
    whole = model.read(rows[None], KVCache.empty([conditioning]))[0]
    chords = [tuple(row[:4]) for row in rows.tolist()]
    piece = LivePiece(model, conditioning, chords[:read_at_once])
    assert len(chords) > WINDOW + 20
    for position in range(read_at_once, len(chords)):
        stepped, expected = stepper_for(model)([piece], [chords[position]]), whole.select(np.array([position]))
        assert (stepped.frames == expected.frames).all()
        np.testing.assert_allclose(stepped.embedded, expected.embedded, atol=1e-4)
        scores = [model.readout.field_scores(model.readout(each), rows[None, 1:9, :4]) for each in (stepped, expected)]
        np.testing.assert_allclose(*scores, atol=2e-3)


def test_players_in_one_batch_get_what_each_would_get_alone(pieces):
    starts = [(place, heard) for place in range(3) for heard in (0, 1, 5, WINDOW + 3)] * 3
    together = [Listener(base_model(), pieces[place][:heard], PROMPTS[place]) for place, heard in starts]
    for step in range(3):
        hear_all([(each, pieces[place][heard + step]) for each, (place, heard) in zip(together, starts, strict=True)])
    for ideas, (place, heard) in zip(ideas_for_all([(each, None) for each in together], 6), starts, strict=True):
        assert_same(ideas, Listener(base_model(), pieces[place][: heard + 3], PROMPTS[place]).ideas(6))


def test_players_on_different_styles_share_a_batch_and_each_style_keeps_its_own_chords():
    chords = read_chart("C G Am F C Fm/Ab G7 C")
    taught = train_style(base_model(), Recipe((chords,), (Target(0, 5, 6),))).adapter()
    styles = [taught, None, taught._replace(strength=0.6), taught, None, taught._replace(strength=1.3)]
    listeners = [Listener(base_model(), chords.chords[: 5 - place // 3]) for place in range(len(styles))]
    together = ideas_for_all(list(zip(listeners, styles, strict=True)), 6)
    for ideas, listener, style in zip(together, listeners, styles, strict=True):
        assert_same(ideas, listener.ideas(6, style))
        assert (ideas.novelty > 0) == (style is not None)
    offered = [any(idea.chord.sounds_like(chords.chords[5]) for idea in ideas.ranked[:3]) for ideas in together]
    assert offered[:2] == [True, False]


def test_a_listener_that_is_twice_in_a_batch_hears_its_chords_in_turn():
    chords, listener = read_chart("Ab Ab Fm Bb7").chords, Listener(base_model())
    hear_all([(listener, chord) for chord in chords])
    assert_same(listener.ideas(6), Listener(base_model(), chords).ideas(6))


def test_rewinding_is_as_if_the_chords_had_never_been_heard(pieces):
    rng, listener, heard = random.Random(0), Listener(base_model()), []
    for chord in pieces[0]:
        listener.hear(chord)
        heard = merge_repeats([*heard, chord])
        if len(heard) == 1 or rng.random() < 0.12:
            changes = rng.randint(1, REWINDABLE + 1)
            listener.rewind(changes)
            heard = heard[:-changes]
            assert_same(listener.ideas(4), Listener(base_model(), heard).ideas(4))
            listener.hear(chord.transposed(1))
            heard = merge_repeats([*heard, chord.transposed(1)])
    assert len(heard) > 60


def test_a_triad_and_its_seventh_are_one_idea():
    ideas = Listener(base_model(), read_chart("C Am7").chords).ideas(6).ranked
    assert len({(idea.chord.root.pitch_class, idea.chord.intervals & {3, 4, 6}) for idea in ideas}) == 6
    on_d = next(idea for idea in ideas if str(idea.chord.root) == "D" and idea.chord.has_minor_third)
    assert {"min", "min7"} <= {twin.chord.family for twin in on_d.variants}
    assert sum(twin.probability for twin in on_d.variants) <= on_d.probability


def test_ideas_are_led_by_the_chords_that_the_exact_ranking_puts_first(pieces):
    listener = Listener(base_model())
    for chord, exact in zip(pieces[0][:40], suggest(base_model(), pieces[0][:40], 1, each=True), strict=True):
        listener.hear(chord)
        leaders = {idea.chord: idea.variants[0].probability for idea in listener.ideas(6).ranked}
        assert chord not in leaders
        assert leaders[exact[0].chord] == pytest.approx(exact[0].probability, rel=1e-3)
        assert listener.probabilities([exact[0].chord])[0] >= exact[0].probability
