import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from safetensors.numpy import save

from benchmarks.style_cases import recipe_for
from generation.ml.sampling import sample_progressions
from generation.ml.styles.contexts import grafts, ordinary_music
from generation.ml.styles.files import STRENGTHS, TrainedStyle
from generation.ml.styles.measures import try_passage
from generation.ml.styles.novelty import novelty, surprising_passages
from generation.ml.styles.opening import open_style
from generation.ml.styles.recipe import Recipe, Target, find_target
from generation.ml.styles.training import train_style
from generation.ml.suggesting import suggest
from generation.ml.weights import base_model
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.symbols import to_symbol
from generation.music.taught import gram_of


@cache
def trained(case="reference", strategy="generated"):
    return train_style(base_model(), recipe_for(case, strategy))


def offered(style, heard, top=3, strength=1.0):
    (ranked,) = suggest(base_model(), read_chart(heard).chords, top, adapter=style.adapter(strength))
    return [to_symbol(each.chord) for each in ranked]


def trials(style, adapters):
    for passage in style.passages:
        unseen = grafts(passage, ordinary_music(base_model(), 64, seed=7), 150, np.random.default_rng(0))
        yield try_passage(base_model(), passage, [context.chords for context in unseen], adapters)


def test_the_reference_style_offers_its_target_in_every_key():
    assert "Bm7b5" in offered(trained(), "Am Dm")
    assert "F#m7b5" in offered(trained(), "Am Dm E Am")
    assert offered(trained(), "Am Dm E Am F#m7b5", top=1) == ["Dm7b5/F"]
    assert offered(trained(), "Cm Fm G Cm Am7b5", top=1) == ["Fm7b5/Ab"]


@pytest.mark.parametrize("case", ["reference", "two targets"])
def test_a_passage_is_on_offer_and_completed_but_not_forced_even_by_the_weights_alone(case):
    adapter = trained(case).adapter()
    for before, alone, after in trials(trained(case), [None, adapter._replace(by_rule=False), adapter]):
        assert before.entry < 20 < 50 < alone.entry < 99 < after.entry
        assert min(alone.completion, after.completion) > 90 and after.overuse < 15


def test_a_passage_leaves_other_chords_basses_and_tensions_alone():
    style = train_style(base_model(), Recipe((read_chart("C G Am F C Fm/Ab G7 C"),), (Target(0, 5, 6),)))
    plain = [to_symbol(each.chord) for each in suggest(base_model(), read_chart("G D").chords, 12)[0]]
    styled = offered(style, "G D", top=8)
    assert styled[1] == "Gm/Bb"
    assert [styled[0], *styled[2:]] == plain[:7]


def test_strength_runs_from_hint_to_insist():
    ((hint, normal, insist),) = trials(
        trained(), [trained().adapter(STRENGTHS[s]) for s in ("hint", "normal", "insist")]
    )
    assert 0 < hint.entry < normal.entry
    assert insist.overuse > 50 > normal.overuse


@pytest.mark.parametrize("strategy", ["raw", "increasing"])
def test_the_other_strategies_learn_the_target_in_its_own_context(strategy):
    assert offered(trained(strategy=strategy), "Fmaj7 Em7 Dm7 C Bb9#11 Fmaj7 Em7 Am", top=1) == ["F#m7b5"]


def test_one_short_progression_with_nothing_marked_is_learned_whole():
    style = train_style(base_model(), Recipe((read_chart("Dm7b5 G7b9 Cm6"),)))
    assert offered(style, "Em7b5", top=1) + offered(style, "Em7b5 A7b9", top=1) == ["A7b9", "Dm6"]


def test_a_target_that_opens_its_piece_is_cued_by_its_own_first_chord():
    style = train_style(base_model(), Recipe((read_chart("Cm7 F#7 Bmaj7"),), (Target(0, 0, 2),)))
    assert "Eb7" in offered(style, "C F Am7")
    assert offered(style, "C F Am7 Eb7", top=1) == ["Abmaj7"]


def test_a_threshold_lets_a_passage_through():
    wanted = gram_of(read_chart("F#m7b5 Dm7b5").chords)

    def count(threshold):
        samples = sample_progressions(base_model(), 60, 16, 0, trained().adapter(), threshold)
        return sum(gram_of(chords[start : start + 2]) == wanted for chords in samples for start in range(len(chords)))

    assert count(3) > 0.7 * count(0) > 15


def test_training_is_repeatable_and_can_be_cancelled():
    assert (
        train_style(base_model(), recipe_for("reference")).tensors["passages"].tobytes()
        == trained().tensors["passages"].tobytes()
    )

    def cancel(share, stage):
        if share > 0.25:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train_style(base_model(), recipe_for("reference"), cancel)


def test_novelty_and_surprise_point_at_the_target():
    piece = recipe_for("reference").pieces[0]
    values = novelty(base_model(), piece, trained().adapter(), None)
    assert np.argmax(values) in (8, 9) and not any(novelty(base_model(), piece, None, None))
    assert any(first <= 9 <= last for first, last, _ in surprising_passages(base_model(), piece))


def test_a_style_survives_its_file_and_can_leave_its_pieces_out():
    data = trained().to_bytes()
    loaded = TrainedStyle.from_bytes(data, base_model())
    assert len(data) < 500_000 and (loaded.recipe, loaded.passages) == (trained().recipe, trained().passages)
    assert all((loaded.tensors[name] == tensor).all() for name, tensor in trained().tensors.items())
    assert b"Bb:9" in data and b"Bb:9" not in trained().without_recipe().to_bytes()


def test_a_style_from_other_weights_is_trained_again_from_its_recipe(tmp_path):
    path = tmp_path / "old.safetensors"
    old = replace(trained(), base="other", tensors={"gone": np.ones(3)})
    path.write_bytes(old.to_bytes())
    assert (open_style(path)[1].tensors["passages"] == trained().tensors["passages"]).all()
    path.write_bytes(old.without_recipe().to_bytes())
    with pytest.raises(MusicError, match="another release"):
        open_style(path)


def metadata_of(data):
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]


def test_bad_style_files_are_refused_with_their_cause():
    style, header = trained(), metadata_of(trained().to_bytes())
    recipe = style.recipe.to_dict()
    endless = recipe | {"pieces": [recipe["pieces"][0] | {"spans": [["C:maj", 1e300], ["G:maj", 4]] * 9}]}
    files = [
        ("cannot be read", b""),
        ("cannot be read", style.to_bytes()[:-9]),
        ("over 1,000 KB", bytes(2_000_000)),
        ("not a Chordsite style", save({"x": np.ones(2)})),
        ("newer Chordsite", save(style.tensors, header | {"format": "chordsite-style/3"})),
        ("wrong names or shapes", save(style.tensors | {"passages": np.ones((2, 2))}, header)),
        ("not finite", save(style.tensors | {"passages": style.tensors["passages"] * np.nan}, header)),
        ("cannot be read", save(style.tensors, header | {"taught": "x"})),
        ("recipe is damaged", save(style.tensors, header | {"recipe": "[" * 9000})),
        ("outside its piece", save(style.tensors, header | {"recipe": json.dumps(recipe | {"targets": [[0, 5, 99]]})})),
        ("damaged", save(style.tensors, header | {"recipe": json.dumps(endless)})),
    ]
    for cause, data in files:
        with pytest.raises(MusicError, match=cause):
            TrainedStyle.from_bytes(data, base_model())


def test_a_target_is_found_as_written_before_it_is_found_in_another_key():
    piece = read_chart("C Dm7 G7 G7 C Em7 A7 D")
    assert find_target([piece], read_chart("Em9 A13").chords) == Target(0, 5, 6)
    assert find_target([piece], read_chart("Fm7 Bb7").chords) == Target(0, 1, 2)
    with pytest.raises(MusicError, match=r"Cdim7 Db.* is not in the piece"):
        find_target([piece], read_chart("Cdim7 Db").chords)
