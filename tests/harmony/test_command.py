import json

import pytest
from django.core.management import CommandError, call_command

from generation.ml.recognition.files import analyze_path
from generation.music.arrangement import Arrangement
from generation.music.export.musicxml import to_musicxml
from tests.harmony.tunes import AMAZING_GRACE, SAINTS, TWINKLE, notes, tune
from tests.midi_files import meta, midi, note


def melody_file(path, text, start=0, tempo=100, gate=1, before=()):
    played = [event for each in notes(text) for event in note(start + each.start, gate * each.beats, each.pitch)]
    path.write_bytes(midi([*before, *played], tempo=tempo))
    return str(path)


def harmonize(capsys, *arguments):
    call_command("harmonize", "--json", *map(str, arguments))
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_chords_come_in_the_files_own_seconds_however_it_was_played(tmp_path, capsys):
    plain, late = harmonize(
        capsys,
        melody_file(tmp_path / "plain.mid", TWINKLE, tempo=60),
        melody_file(tmp_path / "late.mid", TWINKLE, start=8, tempo=120, gate=0.7),
    )
    assert (plain["key"], plain["meter"], plain["chords"][0]["harte"]) == ("C major", "4/4", "C:maj")
    assert (plain["chords"][0]["start"], plain["chords"][-1]["end"]) == (0, 48)
    assert [(chord["harte"], 4 + chord["start"] / 2) for chord in plain["chords"]] == [
        (chord["harte"], chord["start"]) for chord in late["chords"]
    ]


@pytest.mark.parametrize(("text", "meter", "first_line"), [(AMAZING_GRACE, "3/4", 1), (SAINTS, "4/4", 3)])
@pytest.mark.parametrize("stated", [[], [meta(0, "time_signature", numerator=4, denominator=4)]])
def test_a_pickup_and_a_waltz_are_heard_in_a_file_that_states_neither(
    tmp_path, capsys, text, meter, first_line, stated
):
    (report,) = harmonize(capsys, melody_file(tmp_path / "tune.mid", f"{text} {text}", tempo=60, before=stated))
    assert report["meter"] == meter and first_line in report["downbeats"]


def test_musicxml_without_symbols_keeps_its_bars_and_its_takes_keep_the_melody(tmp_path, capsys):
    music = tune(AMAZING_GRACE, "G major", "3/4", pickup=1)
    (path := tmp_path / "grace.musicxml").write_bytes(to_musicxml(music, Arrangement()))
    (report,) = harmonize(capsys, path, "--count=2", "--seed=1", "--key=G major", f"--out={tmp_path}/takes")
    assert report["downbeats"][:2] == [0.6, 2.4] and report["chords"][0]["start"] == 0.6
    assert report["takes"] == [f"{tmp_path}/takes/{number}.mid" for number in (1, 2)]
    written = analyze_path(tmp_path / "takes/2.mid").progression
    assert [each.pitch for each in written.melody] == [each.pitch for each in music.melody]
    assert json.loads((tmp_path / "takes/2.json").read_text())["downbeats"] == report["downbeats"]


def test_a_bad_file_does_not_stop_the_others_and_each_has_its_folder(tmp_path, capsys):
    (tmp_path / "other").mkdir()
    (chart := tmp_path / "chart.txt").write_text("| C | G |")
    first, second = (melody_file(tmp_path / name, TWINKLE) for name in ("song.mid", "other/song.mid"))
    with pytest.raises(CommandError, match=r"no melody.*1 more"):
        call_command("harmonize", first, str(chart), "missing.mid", second, "--json", f"--out={tmp_path}/out")
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert ["error" in line for line in lines] == [False, True, True, False]
    assert sorted(path.parent.name for path in tmp_path.glob("out/*/1.mid")) == ["song", "song-2"]


@pytest.mark.parametrize("text", [TWINKLE, AMAZING_GRACE, SAINTS])
def test_the_command_has_the_bars_that_an_upload_gets(tmp_path, capsys, text):
    (report,) = harmonize(capsys, melody_file(path := tmp_path / "tune.mid", text))
    uploaded = analyze_path(path).report()
    assert (report["meter"], report["downbeats"]) == (uploaded["meter"], uploaded["downbeats"])
