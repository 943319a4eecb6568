import json
import subprocess
import sys
from pathlib import Path

from tests.midi_files import AWKWARD, ODE, line, midi

MANAGE = Path(__file__).parents[2] / "manage.py"


def analyze(*arguments, python=()):
    return subprocess.run(
        [sys.executable, *python, MANAGE, "analyze", *arguments], capture_output=True, encoding="utf-8"
    )


def test_each_file_gets_a_line_in_order_and_a_bad_one_stops_no_other(tmp_path):
    chart = tmp_path / "chart.txt"
    chart.write_text("| Dm7b5 G7b9 | Cm6 |")
    files = [str(path) for path in (AWKWARD / "audio.mid", AWKWARD / "plain.mid", tmp_path / "missing.mid", chart)]
    finished = analyze(*files, "--json")
    audio, plain, missing, typed = lines = [json.loads(line) for line in finished.stdout.splitlines()]
    assert [line["file"] for line in lines] == files
    assert "WAV audio" in audio["error"]
    assert "No such file" in missing["error"]
    assert list(plain) == ["file", "key", "meter", "downbeats", "chords"]
    assert plain["chords"][1] == {"start": 2.4, "end": 4.8, "harte": "A:min", "symbol": "Am", "numeral": "vi"}
    assert typed["key"] == "C minor"
    assert (finished.returncode, len(finished.stderr.splitlines())) == (1, 1)


def test_people_get_a_chart_without_waiting_for_heavy_libraries():
    finished = analyze(AWKWARD / "plain.mid", python=["-X", "importtime"])
    assert finished.returncode == 0
    assert "C major, 4/4, 100 bpm\n   1 | C | Am | F  | G |\n       I   vi   IV   V" in finished.stdout
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "music21", "scipy"}


def test_a_tune_alone_has_a_key_and_points_to_harmonize(tmp_path):
    (tmp_path / "hook.mid").write_bytes(midi(line(ODE)))
    found = json.loads(analyze(str(tmp_path / "hook.mid"), "--json").stdout)
    assert (found["key"], found["chords"], len(found["downbeats"])) == ("C major", [], 4)
    assert "chordsite harmonize" in found["notices"][0]
