import json
from dataclasses import replace
from random import Random

import mir_eval
import numpy as np
import pytest

from generation.ml.recognition.decoding import chord_class, decode_chords
from generation.ml.recognition.features import frame_features
from generation.ml.recognition.grid import opening_grid
from generation.ml.recognition.network import listen, load_weights
from generation.ml.recognition.recogniser import recognise
from generation.music.analysis import DOUBTFUL, Analysis
from generation.music.arrangement import Arrangement
from generation.music.errors import MusicError
from generation.music.export.midi import to_midi
from generation.music.midi.lines import NO_MELODY
from generation.music.midi.performance import read_midi
from generation.music.progression import Progression
from generation.music.symbols import parse_symbol
from tests.midi_files import AWKWARD, ODE, blocks, line, meta, midi, note, voiced

EXPECTED = json.loads((AWKWARD / "expected.json").read_text("utf-8"))
CAUSES = {
    "zero-bytes.mid": "empty",
    "web-page.mid": "web page",
    "audio.mid": "WAV audio",
    "cut-before-notes.mid": "cut off before the first note",
    "no-notes.mid": "no notes",
    "drums-only.mid": "only drums",
    "division-zero.mid": "0 ticks a beat",
}


def report(data, **options):
    return recognise(read_midi(data), **options).report()


def symbols(data, **options):
    return " ".join(chord["symbol"] for chord in report(data, **options)["chords"])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "chords" in EXPECTED[name]])
def test_an_awkward_file_gives_its_chords_key_and_bars(name):
    expected, found = EXPECTED[name], report((AWKWARD / name).read_bytes())
    assert [chord["harte"] for chord in found["chords"]] == [label for *_, label in expected["chords"]]
    times = np.array([(chord["start"], chord["end"]) for chord in found["chords"]])
    assert times == pytest.approx(np.array([chord[:2] for chord in expected["chords"]]), abs=0.05)
    assert found["key"] == expected["key"]
    assert found["downbeats"] == pytest.approx(expected.get("downbeats", times[:, 0]), abs=0.05)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "refuse" in EXPECTED[name]])
def test_a_file_with_nothing_to_analyse_is_refused_with_its_cause(name):
    with pytest.raises(MusicError, match=CAUSES[name]):
        report((AWKWARD / name).read_bytes())


@pytest.mark.parametrize(
    "text",
    [
        "Dm7b5 G7b9 Cm6",
        "Cmaj9 Am11 Dm9 G13 C6/9",
        "C G/B Am Am7/G F C/E Dm7 F/G",
        "Cadd9 Caug F Fm6 Gsus4 G7 C",
        "Fmaj7 F#dim7 Gm7 C7#9 Fmaj7#11",
        "C Cmaj7 C7 C9 F",
    ],
)
def test_block_chords_are_named_exactly(text):
    assert symbols(midi(blocks(text))) == text


def test_passing_notes_in_a_tune_do_not_become_chords():
    scale = [72, 74, 76, 77, 79, 77, 76, 74] * 4
    tune = [event for n, pitch in enumerate(scale) for event in note(n / 2, 0.5, pitch, channel=1)]
    assert symbols(midi(blocks("C Am F G"), tune)) == "C Am F G"


def test_transposing_the_file_transposes_the_chords():
    performance = read_midi(midi(blocks("C Em/B Am7 D7 Gsus4 G")))
    chords = recognise(performance).progression.chords
    for semitones in range(-5, 7):
        notes = performance.notes.copy()
        notes["pitch"] += semitones
        moved = recognise(replace(performance, notes=notes)).progression.chords
        assert all(one.transposed(semitones).sounds_like(other) for one, other in zip(chords, moved, strict=True))


def test_a_change_of_key_is_found():
    found = report(midi(blocks("C Am F G7 " * 6 + "Eb Cm Ab Bb7 " * 4 + "Eb")))
    assert found["key"] == "C major"
    assert [(key["key"], round(key["start"] / 2.4)) for key in found["keys"]] == [("C major", 0), ("Eb major", 24)]
    assert found["chords"][-1]["numeral"] == "I"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("C7 F7 " * 8 + "Gm F7 Eb F7 " * 2 + "C7 F7 " * 4 + "C7", "C major"),
        ("B7 " + "E7 A7 E7 E7 A7 A7 E7 E7 B7 A7 E7 B7 " * 3, "E major"),
        ("D7 G7 C7 F7 Bb Gm Cm F7 " * 3 + "Bb", "Bb major"),
    ],
)
def test_a_blues_stays_at_home_and_a_chain_of_dominants_leads_there(text, key):
    found = report(midi(blocks(text)))
    assert (found["key"], "keys" in found) == (key, False)


def test_sections_are_found_from_what_repeats_and_a_loop_has_none():
    verse, chorus = "C Am F G C Am Dm G ", "F G Em Am F G C C "
    sung = [*ODE, *ODE], [(pitch + 5 if pitch != 65 else 71, beats) for pitch, beats in ODE[::-1] * 2]
    tune = line([*sung[0], *sung[1]] * 2, start=16, channel=1)
    found = report(midi(blocks("Am Em Dm E " + (verse + chorus) * 2), tune))["sections"]
    names = {round(section["start"] / 2.4): section["name"] for section in found}
    assert [names[bar] for bar in (0, 4, 12, 20, 28)] == ["Intro", "A", "B", "A", "B"]
    assert "sections" not in report(midi(blocks("C Am F G " * 8)))


def test_markers_name_sections_beside_those_that_name_chords():
    markers = [(0, "[Part one]"), (0, "C6"), (4, "Chorus 2"), (6, "fix this"), (8, "[]")]
    found = report(midi([meta(beat, "marker", text=text) for beat, text in markers], blocks("C6 F G")))
    assert [tuple(section.values()) for section in found["sections"]] == [("Part one", 0, 2.4), ("Chorus 2", 2.4, 4.8)]
    assert [chord["symbol"] for chord in found["chords"]] == ["C6", "F", "G"]


def test_a_waltz_with_no_time_signature_gets_bars_of_three():
    chords = enumerate(map(voiced, ["C", "G7", "G7", "C", "F", "C", "G7", "C"]))
    events = [
        e
        for n, (bass, *upper) in chords
        for b, ps in enumerate(([bass], upper, upper))
        for p in ps
        for e in note(3 * n + b, 0.9, p)
    ]
    found = report(midi(events))
    assert found["meter"] == "3/4"
    assert found["downbeats"] == pytest.approx([1.8 * bar for bar in range(8)])


@pytest.mark.parametrize("tempo", [71, 90, 104, 133])
def test_free_playing_gets_its_own_bars(tempo):
    rng, text = Random(tempo), "C Am Dm7 G7 Em Am F G"
    beats = np.cumsum([0.41] + [120 / tempo * (1 + 0.06 * np.sin(n / 5) + rng.gauss(0, 0.015)) for n in range(32)])
    events = []
    for bar, (bass, *upper) in enumerate(map(voiced, text.split())):
        events += note(beats[4 * bar], beats[4 * bar + 4] - beats[4 * bar] - 0.05, bass)
        events += [e for n in range(4) for p in upper for e in note(beats[4 * bar + n] + rng.uniform(0, 0.04), 0.6, p)]
    found = report(midi(events, tempo=120))
    assert " ".join(chord["symbol"] for chord in found["chords"]) == text
    assert found["downbeats"] == pytest.approx(beats[:-1:4] / 2, abs=0.05)


def test_a_steady_part_that_starts_off_the_grid_keeps_its_tempo():
    events = [
        e
        for n, s in enumerate(["C", "Am", "F", "G"])
        for b in range(4)
        for p in voiced(s)
        for e in note(0.37 + 4 * n + b, 0.95, p)
    ]
    analysis = recognise(read_midi(midi(events)))
    assert analysis.progression.tempo == 100
    assert analysis.report()["downbeats"] == pytest.approx([0.222 + 2.4 * bar for bar in range(4)], abs=0.01)


def test_a_track_that_is_left_out_is_not_heard():
    data = midi(blocks("C Am F G"), blocks("F# F# F# F#", channel=1))
    assert symbols(data, left_out=frozenset({1})) == "C Am F G"
    assert symbols(data, left_out=frozenset({0})) == "F#"


def test_chords_under_a_single_line_that_is_no_melody_are_marked_as_guesses():
    scale = [event for n, pitch in enumerate((60, 62, 64, 65, 67, 69, 71, 72)) for event in note(n, 1, pitch)]
    analysis = recognise(read_midi(midi(scale)), melody_from=NO_MELODY)
    assert analysis.progression.chords
    assert max(analysis.confidence) < DOUBTFUL
    assert "No chords are played" in analysis.notices[0]
    assert min(recognise(read_midi(midi(blocks("C Am F G")))).confidence) > DOUBTFUL


@pytest.mark.parametrize("groove", ["sustained", "bossa", "arpeggio"])
def test_an_export_comes_back_with_its_own_names(groove):
    text = "C6 Am7/C Dm11 G7alt Db13#11 Cmaj9"
    progression = Progression.of_chords(map(parse_symbol, text.split()))
    assert symbols(to_midi(progression, Arrangement(groove, "medium", bass=True, drums=True))) == text


def test_markers_that_the_notes_do_not_bear_out_are_ignored():
    sections = [meta(4 * n, "marker", text=text) for n, text in enumerate(("Intro", "A", "B", "C"))]
    assert symbols(midi(sections, blocks("C Am F G"))) == "C Am F G"


@pytest.mark.parametrize("seed", range(4))
def test_mutated_files_are_read_soundly_or_refused_with_a_message(seed):
    rng = Random(seed)
    files = [path.read_bytes() for path in sorted(AWKWARD.glob("*.mid")) if "chords" in EXPECTED[path.name]]
    read = 0
    for _ in range(100):
        data = bytearray(rng.choice(files))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice((0, 1, 1, 1, 1, 5))] = rng.randbytes(rng.choice((0, 1, 1, 1, 1, 3)))
        try:
            analysis = recognise(read_midi(bytes(data)))
        except MusicError as error:
            assert str(error).endswith(".")
            continue
        read += 1
        found = Analysis.from_dict(json.loads(json.dumps(analysis.to_dict(), allow_nan=False))).report()
        assert found["chords"] or analysis.progression.melody
        assert found["downbeats"] == sorted(found["downbeats"])
        for chord in found["chords"]:
            assert 0 <= chord["start"] <= chord["end"]
            mir_eval.chord.encode(chord["harte"])
    assert read > 10


def test_a_band_names_a_chord_from_its_bass_where_a_piano_may_keep_the_inversion():
    performance = read_midi(midi(blocks("G6")))
    grid = opening_grid(performance)
    features = frame_features(performance.notes, grid.clock.to_seconds(grid.edges), NO_MELODY)
    logits = listen(load_weights(), features)
    logits.chord[:] = -20
    logits.chord[:, [chord_class(parse_symbol(symbol)) for symbol in ("Em7", "G6")]] = 1, 0
    logits.bass[:] = 0
    logits.bass[:, 4, 3] = logits.bass[:, 7, 0] = 20
    named = [[run.chord for run in decode_chords(logits, features, grid, band=band)] for band in (False, True)]
    assert named == [[parse_symbol("Em7/G")], [parse_symbol("G6")]]
