from dataclasses import replace
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generation.music.analysis import Analysis
from generation.music.charts import read_chart
from generation.music.corrected_melody import timed
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.midi.clock import Clock
from generation.music.midi.lines import OWN_MELODY
from generation.music.progression import MelodyNote, Meter, Progression, Span
from generation.music.symbols import parse_symbol

SONG = read_chart("Verse:\n| C | Am | F G | C |")
PIECES = [SONG, replace(SONG, bar_lengths=(1.5,)), Progression((Span(None, 3),), meter=Meter(6, 8))]
CLOCK = Clock.through([0, 8, 16], [1, 5.8, 9])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    piece=st.sampled_from(PIECES),
    first=st.integers(-20, 40),
    steps=st.lists(st.sampled_from([0.25, 1 / 3, 0.5, 1, 7]), min_size=1, max_size=8),
    meter=st.sampled_from([None, Meter(3, 4), Meter(7, 8)]),
    shift=st.sampled_from([0, 0.5, -1, 2.25]),
    with_chord=st.booleans(),
    marks=st.none() | st.lists(st.tuples(st.floats(-5, 30), st.sampled_from(["", "A"])), max_size=4).map(tuple),
)
def test_an_own_melody_keeps_every_note_at_its_second_whatever_else_is_corrected(
    piece, first, steps, meter, shift, with_chord, marks
):
    starts = accumulate(steps, initial=first / 2)
    notes = timed([MelodyNote(start, beats, 60) for start, beats in zip(starts, steps, strict=False)], CLOCK)
    corrections = Corrections(meter=meter, bar_shift=shift, melody_from=OWN_MELODY, melody=notes, sections=marks)
    if with_chord:
        corrections = corrections.with_edit(1, 2.2, parse_symbol("D7"))
    read = replace(Analysis.of_progression(piece), clock=CLOCK)
    result = Analysis.from_dict(Corrections.from_dict(corrections.to_dict()).apply(read).to_dict())
    progression = result.progression
    assert sum(timed(progression.melody, result.clock), ()) == pytest.approx(sum(notes, ()), abs=1e-3)
    assert progression.melody[-1].end <= progression.beats + 1e-3
    assert len(result.confidence) == len(progression.spans)
    assert all(0 < end - start <= 4.01 for start, end in pairwise(progression.bar_lines))
    assert progression.chords[-1:] == (piece.chords[-1:] or [parse_symbol("D7")] * with_chord)


def test_a_stored_melody_that_is_out_of_order_or_endless_is_refused():
    with pytest.raises(MusicError, match="out of order"):
        Corrections.from_dict(Corrections().to_dict() | {"melody": [[5, 6, 60], [1, 2, 60]]})
    with pytest.raises(MusicError, match="limit of 50,000 beats"):
        Corrections(melody_from=OWN_MELODY, melody=((0, 99_000, 60),)).apply(Analysis.of_progression(SONG))
