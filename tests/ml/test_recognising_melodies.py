from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generation.ml.recognition.files import analyze_file, analyze_melody
from generation.music.arrangement import Arrangement, default_band
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.export.midi import to_midi
from generation.music.grooves import GROOVES
from generation.music.melodies import BY_HAND, tidy
from generation.music.midi.lines import NO_MELODY, TOP_LINE
from tests.harmony.tunes import TWINKLE, notes
from tests.midi_files import ODE, blocks, line, meta, midi, voiced

HIGH_ODE = [(pitch + 12, beats) for pitch, beats in ODE]
GREENSLEEVES = [(69, 1), *[(72, 2), (74, 1), (76, 1.5), (77, 0.5), (76, 1), (74, 2), (71, 1), (67, 1.5), (69, 0.5)]]
GREENSLEEVES += [(71, 1), (72, 1.5), (71, 0.5), (69, 1), (68, 1.5), (66, 0.5), (68, 1), (69, 3), (69, 3)]


def read(*tracks, **options):
    return analyze_file(midi(*tracks), "song.mid", **options)


def notes_of(analysis):
    return [(note.pitch, note.beats) for note in analysis.progression.melody]


def test_a_tune_alone_has_a_key_and_bars_but_no_chords():
    analysis = read(line([(pitch + 3, beats) for pitch, beats in ODE], gate=0.9))
    assert [(pitch - 3, beats) for pitch, beats in notes_of(analysis)][:-1] == ODE[:-1]
    assert analysis.progression.chords == []
    assert (str(analysis.key), analysis.progression.bar_lines) == ("Eb major", (0, 4, 8, 12, 16))
    assert analysis.report()["chords"] == []


def test_a_waltz_with_no_time_signature_gets_its_meter_and_pickup():
    progression = read(line(GREENSLEEVES)).progression
    assert (str(progression.key), str(progression.meter), progression.bar_lines[:3]) == ("A minor", "3/4", (0, 1, 4))


@pytest.mark.parametrize("text", [TWINKLE, "C4 D4 E4 C4 " * 2 + "E4 F4 G4:2 " * 2 + "C4 G3 C4:2 " * 2])
def test_a_plain_tune_with_its_long_notes_on_the_third_beat_keeps_its_bars(text):
    analysis = read(line([(each.pitch, each.beats) for each in notes(text)]))
    assert (analysis.progression.bar_lines[:3], analysis.notices) == ((0, 4, 8), ())


def test_a_syncopated_tune_keeps_the_files_bars_and_seconds():
    analysis = read([meta(0, "time_signature")], line(ODE * 2, start=7.5))
    assert analysis.progression.melody[0].start == 3.5
    assert analysis.report()["downbeats"][:2] == pytest.approx([2.4, 4.8])
    assert analysis.notices == ()


def test_the_track_that_is_like_a_tune_is_the_melody_and_another_can_be_chosen():
    arpeggio = [(pitch + 24, 0.5) for symbol in ["C", "G", "Am", "C"] for pitch in voiced(symbol) * 2]
    tracks = blocks("C G Am C"), line(arpeggio, channel=1), line(ODE, channel=2)
    found = read(*tracks)
    assert (found.melody_from, notes_of(found)) == (2, ODE)
    assert notes_of(read(*tracks, melody_from=1)) == arpeggio
    assert notes_of(read(*tracks, melody_from=NO_MELODY)) == []
    assert notes_of(read(*tracks, left_out=frozenset({2}))) == ODE


def test_a_track_that_is_named_as_the_melody_is_believed():
    other = line(HIGH_ODE, channel=2)
    assert (
        read(blocks("C G Am C"), [meta(0, "track_name", name="Vocal"), *line(ODE, channel=1)], other).melody_from == 1
    )


def test_a_piano_part_gives_its_top_line():
    found = read(blocks("C G Am C") + line(HIGH_ODE))
    assert (found.melody_from, notes_of(found)) == (TOP_LINE, HIGH_ODE)
    assert len(found.progression.chords) == 4


def test_an_accompaniment_has_no_melody_unless_one_is_asked_for(tmp_path):
    arpeggio = [(pitch + 12, 0.5) for symbol in ["C", "Am", "F", "G"] for pitch in voiced(symbol) * 2]
    for events in (blocks("C Dm Em F G F Em Dm"), line(arpeggio)):
        found = read(events)
        assert (found.progression.melody, len(found.progression.chords) > 3) == ((), True)
    (tmp_path / "hook.mid").write_bytes(midi(line(arpeggio)))
    assert notes_of(analyze_melody(tmp_path / "hook.mid")) == arpeggio
    (tmp_path / "chart.txt").write_text("C G")
    with pytest.raises(MusicError, match="no melody"):
        analyze_melody(tmp_path / "chart.txt")


@pytest.mark.parametrize("groove", GROOVES)
def test_the_sites_own_band_gives_back_its_melody_and_invents_none(groove):
    chords = read_chart("| C | G | Am Em | F G7 |" * 2)
    sung = replace(chords, melody=read(line(ODE * 2)).progression.melody)
    for band in (default_band(groove=groove), Arrangement(groove)):
        for written in (chords, sung):
            found = analyze_file(to_midi(written, band), "take.mid").progression.melody
            assert [note.pitch for note in found] == [note.pitch for note in written.melody]


def test_loose_playing_is_written_as_it_was_meant():
    rng, meant = Random(1), [0, 1, 1.5, 2, 3, 3 + 1 / 3, 3 + 2 / 3, 4, 5, 5.25, 5.5, 5.75, 6]
    for _ in range(20):
        starts = [start + rng.uniform(-0.03, 0.03) for start in meant]
        melody = tidy(starts, [*starts[1:], 7.9], [60] * len(meant), BY_HAND)
        assert [note.start for note in melody] == pytest.approx(meant)
        assert melody[-1].end == 8


def test_taps_are_joined_up_but_written_rests_are_kept():
    starts = [0, 1, 1.5, 2, 4]
    assert [note.beats for note in tidy(starts, [at + 0.16 for at in starts], [60] * 5)] == [1, 0.5, 0.5, 0.25, 0.25]
    assert {note.beats for note in tidy(starts, [at + 0.25 for at in starts], [60] * 5)} == {0.25}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-4, 12), st.floats(0, 5), st.integers(0, 127)), min_size=1, max_size=30))
def test_any_notes_become_one_line(notes):
    starts, lengths, pitches = zip(*notes, strict=True)
    melody = tidy(starts, [sum(pair) for pair in zip(starts, lengths, strict=True)], pitches)
    assert melody
    assert all(note.beats > 0.02 for note in melody)
    assert all(one.end <= other.start + 1e-9 for one, other in pairwise(melody))
