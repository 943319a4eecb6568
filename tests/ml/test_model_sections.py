"""Songs planned section by section, and the labels that real music is given."""

import doctest
import importlib
import random
from dataclasses import replace

import numpy as np
import pytest

from generation.corpus import Tune
from generation.ml.encoding import END, Conditioning, PlannedSection, decode_chord, encode
from generation.ml.features import ConditioningBatch, features
from generation.ml.training.examples import TrainingTune
from generation.music.charts import read_chart
from generation.music.keys import Key
from generation.music.progression import Section
from generation.music.prompts import Prompt, label_mode, label_repetition, label_shade, role_of
from generation.music.symbols import to_symbol

C_MAJOR = Key.parse("C")


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *(("Verse 2", "verse"), ("PreChorus", "pre-chorus"), ("pre-chorus two", "pre-chorus"), ("Chorus B", "chorus")),
        *(("Post-chorus", "interlude"), ("Guitar solo", "solo"), ("Middle 8", "bridge"), ("Fadeout", "outro")),
        *(("A2", "a"), ("B'", "b"), ("Part D", "c"), ("A quiet bit", None), ("Universe", None), ("", None)),
    ],
)
def test_a_name_gives_a_role(name, role):
    assert role_of(name) == role


@pytest.mark.parametrize(
    ("chords", "key", "mode"),
    [
        *(("C Bb F C", "C", "mixolydian"), ("C Bb F G", "C", "major"), ("C F C F", "C", "major")),
        *(("Dm7 G7 Dm7 C", "Dm", "dorian"), ("Dm Bb C Dm", "Dm", "minor"), ("Dm G A7 Dm", "Dm", "minor")),
    ],
)
def test_a_mode_needs_its_own_tone_and_no_other(chords, key, mode):
    assert label_mode(read_chart(chords).chords, Key.parse(key)) == mode


def test_shade_counts_time_and_repetition_compares_the_halves():
    shades = [label_shade(read_chart(text).spans) for text in ("| C | F Dm | G | C |", "C Am F G", "Am Am F G")]
    assert shades == ["bright", "mixed", "dark"]
    labels = [label_repetition(read_chart(text).chords) for text in ("C F G G C7 F G C", "C F G G C G F C", "C F")]
    assert labels == ["repeating", "through-composed", None]


def tokens_of(rows, conditionings):
    batch = np.stack([rows] * len(conditionings))
    seen = features(batch, len(rows), len(rows), ConditioningBatch.of(conditionings))
    return seen.tokens.reshape(len(conditionings), len(rows), -1)


def test_each_chord_is_predicted_under_the_section_where_it_starts():
    verse, chorus = Prompt(C_MAJOR, section="verse"), Prompt(C_MAJOR, section="chorus", energy="high")
    plan = (PlannedSection(0, 24, verse), PlannedSection(24, 40, chorus), PlannedSection(40, 64, verse))
    planned, plain = Conditioning(verse, timed=True, plan=plan), Conditioning(chorus, timed=True)
    rows = encode(read_chart("C F G Am F C F G").chords, 0, range(0, 72, 8))
    song, beside = tokens_of(rows, [planned, plain])
    assert (beside == tokens_of(rows, [plain])[0]).all()

    def alone(prompt, start, **told):
        shifted = rows - start * (np.arange(rows.shape[1]) == END)
        return tokens_of(shifted, [Conditioning(replace(prompt, **told), timed=True)])[0]

    # The last token says whether the role has been heard, which only a plan can tell.
    assert (song[:3, :-1] == alone(verse, 0, measures=3, next_section="chorus")[:3, :-1]).all()
    assert (song[3:5, :-1] == alone(chorus, 24, measures=2, next_section="verse")[3:5, :-1]).all()
    assert song[0, -1] == song[3, -1] != song[5, -1]


def test_a_modal_key_tells_the_model_its_mode():
    modal, told = Prompt(Key.parse("D dorian")), Prompt(Key.parse("Dm"), mode="dorian")
    assert Conditioning(modal).stretches() == Conditioning(told).stretches()
    assert Conditioning(modal).stretches() != Conditioning(replace(told, mode=None)).stretches()


def test_a_song_example_strikes_a_held_chord_again_at_a_section_line():
    sections = (Section("Verse", 0, 12), Section("Chorus", 12, 20))
    song = replace(read_chart("Am G C C F", C_MAJOR).merged(), sections=sections)
    source, rng = TrainingTune(Tune(song)), random.Random(0)
    examples = [each for each in (source.example(rng) for _ in range(60)) if len(each.conditioning.plan) == 2]
    assert {" ".join(to_symbol(decode_chord(row, 0)) for row in each.rows[1:]) for each in examples} == {"Am G C C F"}
    told = {(start, end, prompt.section) for each in examples for start, end, prompt in each.conditioning.plan}
    assert (
        {(0, 24, "verse"), (24, 40, "chorus")}
        <= told
        <= {(0, 24, "verse"), (24, 40, "chorus"), (0, 24, None), (24, 40, None)}
    )


@pytest.mark.parametrize(
    "module",
    ["music.prompts", "corpus.bodies", "ml.encoding", "ml.listening", "ml.suggesting", "ml.sampling", "ml.transformer"],
)
def test_the_examples_in_docstrings_hold(module):
    failed, tried = doctest.testmod(importlib.import_module(f"generation.{module}"))
    assert tried and not failed
