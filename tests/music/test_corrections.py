import json
from dataclasses import replace
from random import Random

import pytest

from generation.music.analysis import Analysis
from generation.music.corrections import Corrections
from generation.music.keys import Key
from generation.music.midi.clock import Clock
from generation.music.progression import Meter, Progression
from generation.music.symbols import parse_symbol, to_symbol


def analysis_of(text):
    """A bar for each chord, and a second for each beat."""
    return Analysis.of_progression(replace(Progression.of_chords(map(parse_symbol, text.split())), tempo=60))


def spans(analysis):
    return [(to_symbol(chord), beats) for chord, beats in analysis.progression.spans]


def test_an_edit_replaces_only_its_own_stretch():
    corrected = Corrections().with_edit(2, 6, parse_symbol("E7")).apply(analysis_of("C Am F"))
    assert spans(corrected) == [("C", 2), ("E7", 4), ("Am", 2), ("F", 4)]


def test_an_edit_keeps_its_time_when_a_new_analysis_counts_other_beats():
    twice_as_fast = replace(analysis_of("C C Am Am"), clock=Clock.steady(120))
    corrected = Corrections().with_edit(4, 8, parse_symbol("E7")).apply(twice_as_fast)
    assert spans(corrected) == [("C", 4), ("C", 4), ("E7", 8)]


def test_random_edits_never_change_the_length_and_clear_away():
    rng, analysis = Random(1), analysis_of("C Am F G Em Dm G7 C")
    corrections = Corrections()
    for _ in range(100):
        start = rng.uniform(-2, 33)
        corrections = corrections.with_edit(start, start + rng.uniform(0.01, 9), rng.choice([None, parse_symbol("Eb")]))
        corrected = Corrections.from_dict(json.loads(json.dumps(corrections.to_dict()))).apply(analysis)
        assert corrected.progression.beats == pytest.approx(32, abs=0.01)
        assert len(corrected.confidence) == len(corrected.progression.spans)
    assert spans(corrections.cleared(-10, 50).apply(analysis)) == spans(analysis)


@pytest.mark.parametrize(
    ("shift", "lines"), [(1, (0, 1, 5, 9)), (-1, (0, 3, 7, 11)), (4, (0, 4, 8)), (6, (0, 2, 6, 10))]
)
def test_shifting_moves_the_bar_lines_and_no_chord(shift, lines):
    corrected = Corrections(bar_shift=shift).apply(analysis_of("C G"))
    assert corrected.progression.bar_lines == lines
    assert spans(corrected) == [("C", 4), ("G", 4)]


def test_a_pickup_can_be_shifted_away():
    with_pickup = Corrections(bar_shift=1).apply(analysis_of("C G C"))
    assert with_pickup.report()["downbeats"] == [1, 5, 9]
    assert Corrections(bar_shift=-1).apply(with_pickup).report()["downbeats"] == [0, 4, 8]


def test_a_new_key_respells_and_renumbers_and_a_new_meter_rebars():
    report = Corrections(key=Key.parse("E major"), meter=Meter(3, 4)).apply(analysis_of("Abm B E")).report()
    assert [(chord["symbol"], chord["numeral"]) for chord in report["chords"]] == [
        ("G#m", "iii"),
        ("B", "V"),
        ("E", "I"),
    ]
    assert report["downbeats"] == [0, 3, 6, 9]
