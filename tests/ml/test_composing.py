"""These hold for any weights. How good the takes are is measured by the `prompts` benchmark."""

import json
import random
from itertools import pairwise

import mido
import mir_eval
import pytest
from django.core.management import CommandError, call_command

from generation.ml.composing.alternatives import alternatives
from generation.ml.composing.takes import rewrite, write_takes
from generation.music.arrangement import Arrangement
from generation.music.briefs import Brief
from generation.music.charts import read_chart
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.keys import KEYS, Key
from generation.music.prompts import ENDINGS, GENRES, LEVELS, is_tonic

METERS = ("4/4", "3/4", "6/8", "2/4", "2/2", "5/4", "7/8", "12/8", "3/8", "5/16")


def bars(draft):
    return [[(cell.chord, cell.start) for cell in bar.cells] for bar in draft.progression.bars()]


def drafted(chart, locked=()):
    return Draft(read_chart(chart, Key.parse("C")), Arrangement("pop", "medium"), frozenset(locked))


@pytest.mark.parametrize("seed", range(40))
def test_any_brief_is_obeyed(seed):
    choose = random.Random(seed).choice
    key = choose(KEYS)
    brief = Brief(
        key=str(key),
        meter=choose(METERS),
        measures=choose((1, 2, 3, 4, 7, 8, 12, 17, 24)),
        genre=choose(GENRES),
        energy=choose(LEVELS),
        complexity=choose(LEVELS),
        ending=choose(ENDINGS),
        adventure=choose((0, 50, 100)),
        seed=seed,
        takes=2,
    )
    for take in write_takes(brief):
        music, chords = take.progression, take.progression.chords
        assert music.beats == pytest.approx(brief.measures * music.meter.quarters) and music == music.spelled()
        if brief.ending == "resolve":
            assert is_tonic(chords[-1], key) and chords[-1].bass == 0
        elif brief.measures > 1:
            assert not is_tonic(chords[-1], key)
        if brief.complexity == "low":
            assert all(len(chord.intervals) == 3 and key.contains(chord) for chord in chords)
        if brief.complexity == "high":
            assert all(len(chord.intervals) > 3 for chord in chords)
        if music.meter.unit == 4:
            assert all(start % 1 == 0 for start in music.starts)


def test_another_key_gives_the_same_take_transposed():
    in_c, in_e_flat = (write_takes(Brief(key=key, genre="jazz", takes=1))[0] for key in ("C major", "Eb major"))
    assert in_c.progression.transposed(3) == in_e_flat.progression


def test_many_takes_are_all_different():
    assert len({take.progression for take in write_takes(Brief(complexity="low", takes=20))}) == 20


def test_a_twelve_bar_blues_keeps_the_form():
    for take in write_takes(Brief(key="A major", genre="blues", measures=24, ending="loop")):
        roots = [str(bar[0][0].root) for bar in bars(take)]
        assert [roots[bar] for bar in (0, 4, 6, 10, 12, 16, 18, 22)] == list("ADAA" * 2)


def test_bars_too_long_for_the_model_are_refused():
    with pytest.raises(MusicError, match="at most 16 quarter notes"):
        write_takes(Brief(meter="9/2"))


@pytest.mark.parametrize("seed", range(8))
def test_rewriting_keeps_locked_bars_whatever_the_bars_and_keys(seed):
    rng = random.Random(seed)
    chart = "| 1/4 G7 | 4/4 C | % | N.C. | F . . G | 2/4 E7 | 4/4 Am |\nKey: E major\n| E | C#m7 F#m7 | B7 | E |"
    draft = drafted(chart, rng.sample(range(11), rng.randint(0, 9)))
    new = rewrite(draft, Brief(seed=seed))
    assert new.progression.bar_lines == draft.progression.bar_lines and new.progression != draft.progression
    assert all(bars(new)[bar] == bars(draft)[bar] for bar in draft.locked)
    assert all(chord for bar, cells in enumerate(bars(new)) if bar not in draft.locked for chord, _ in cells)


def test_a_free_bar_leads_into_the_locked_one_after_it():
    def last_roots(goal):
        draft = drafted(f"| Cmaj7 | Fmaj7 | N.C. | {goal} | Dm7 G7 | Cmaj7 |", (0, 1, 3, 4, 5))
        return [str(bars(rewrite(draft, Brief(genre="jazz", seed=seed)))[2][-1][0].root) for seed in range(12)]

    assert last_roots("A7").count("E") > last_roots("Ebmaj7").count("E")
    assert last_roots("Ebmaj7").count("Bb") > last_roots("A7").count("Bb")


def test_alternatives_heed_the_chord_after():
    def offered(goal):
        found = alternatives(drafted(f"| Cmaj7 | F#7 | {goal} | G7 | Cmaj7 |"), 1, Brief(genre="jazz"))
        return [(str(chord.root), chord.family) for chord in found]

    for goal, dominant in (("Dm7", ("A", "7")), ("Em7", ("B", "7"))):
        assert dominant in offered(goal) and dominant not in offered("Fmaj7")


def test_the_command_writes_midi_and_json_that_agree(tmp_path, capsys):
    call_command("generate", "--key=Eb major", "--measures=6", "--groove=waltz", "--count=2", f"--out={tmp_path}/new")
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["1.json", "1.mid", "2.json", "2.mid"]
    report, file = json.loads((tmp_path / "new/2.json").read_text()), mido.MidiFile(tmp_path / "new/2.mid")
    chords = report["chords"]
    assert (report["key"], report["meter"], len(report["downbeats"])) == ("Eb major", "3/4", 6)
    assert [chord["symbol"] for chord in chords] == [m.text for m in file.tracks[0] if m.type == "marker"]
    assert all(a["end"] == b["start"] for a, b in pairwise(chords)) and chords[-1]["end"] == pytest.approx(file.length)
    assert mir_eval.chord.encode(chords[-1]["harte"])[0] == 3
    assert f"| {chords[0]['symbol']}" in capsys.readouterr().out


def test_the_command_continues_a_chart_in_its_key_and_meter(tmp_path):
    (tmp_path / "tune.txt").write_text("Key: F# minor\nTime: 6/8\n| F#m | D | Bm | C#7 |")
    call_command("generate", "--measures=4", f"--from={tmp_path}/tune.txt", "--with-piece", f"--out={tmp_path}")
    report = json.loads((tmp_path / "1.json").read_text())
    assert (report["key"], report["meter"], len(report["downbeats"])) == ("F# minor", "6/8", 8)
    assert [chord["symbol"] for chord in report["chords"][:4]] == ["F#m", "D", "Bm", "C#7"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--key=H", "--measures=4"], "Cannot read the key"),
        (["--key=C", "--measures=257"], "from 1 to 256"),
        (["--key=C"], "Give a length"),
        (["--key=C", "--measures=8", "--form=AABA"], "not both"),
        (["--key=C", "--form=verse:eight"], "Cannot read “verse:eight”"),
        (["--key=C", "--form=verse:64 x5"], "320 bars, and a song may have at most 256"),
        (["--measures=4"], "Give a key"),
        (["--measures=4", "--from=missing.mid"], "missing.mid"),
    ],
)
def test_the_command_names_what_is_wrong(tmp_path, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("generate", *arguments, f"--out={tmp_path}")
    assert not list(tmp_path.iterdir())
