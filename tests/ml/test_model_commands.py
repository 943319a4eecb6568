import json
import random
import subprocess
from itertools import islice

import mir_eval
import numpy as np
import pytest

from benchmarks.live_site import CHORDSITE
from generation.corpus import Tune
from generation.ml.config import ModelConfig
from generation.ml.features import PROMPT_OFFSETS
from generation.ml.suggesting import suggest
from generation.ml.training.baselines import CountingBaseline
from generation.ml.training.scoring import Predictions, predict, scored_pieces, subsets, summarise
from generation.ml.training.trainer import Schedule, Trainer, untrained_model
from generation.ml.weights import base_model, load_model, save_model
from generation.music.charts import read_chart
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.harte import to_harte
from generation.music.prompts import Prompt


def chordsite(*arguments, text=None):
    return subprocess.run([*CHORDSITE, *map(str, arguments)], input=text, capture_output=True, encoding="utf-8")


def test_suggest_takes_any_line_ending_and_is_not_failed_by_a_blank_line():
    done = chordsite("suggest", "--json", text="Dm7 G7\rC F\n \n")
    answers = [json.loads(line).get("chords") for line in done.stdout.splitlines()]
    assert (done.returncode, answers) == (0, [["D:min7", "G:7"], ["C:maj", "F:maj"], None])


def test_suggest_answers_every_line_in_order_and_goes_on_after_a_bad_one():
    lines = "\ufeffDm7 G7\r\nC Xm7\nC C N.C. bVII7\n"
    done = chordsite("suggest", "--each", "--top", "3", "--key", "C major", "--json", text=lines)
    first, bad, last = map(json.loads, done.stdout.splitlines())
    assert first["chords"] == ["D:min7", "G:7"] and [len(ranked) for ranked in first["next"]] == [3, 3]
    assert mir_eval.chord.encode(first["next"][0][0]["harte"])[0] == 7
    assert "Xm7" in bad["error"] and done.returncode and done.stderr.splitlines()[-1].startswith("Line 2")
    assert last["chords"] == ["C:maj", "C:maj", "N", "Bb:7"] and last["next"][0] == last["next"][2] != last["next"][3]


def test_suggest_spells_for_the_key_and_shows_an_ambiguous_reading():
    done = chordsite("suggest", "E C#m7 F#m7 B2", "--top", "20")
    assert "G#m" in done.stdout and "Abm" not in done.stdout and "is read as Badd9" in done.stderr


def test_a_failure_is_one_line():
    done = chordsite("suggest", "C", "--style", "missing.safetensors")
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "missing.safetensors: No such file or directory\n")


@pytest.mark.parametrize("options", [[], ["--full"]])
def test_finetune_writes_a_style_that_suggest_uses(tmp_path, options):
    (tmp_path / "piece.txt").write_text("C F Dm Am F#m7b5 Dm7b5/F Em Am")
    out = tmp_path / "style.safetensors"
    trained = chordsite("finetune", tmp_path / "piece.txt", "--target", "F#m7b5 Dm7b5/F", "--out", out, *options)
    assert trained.returncode == 0, trained.stderr
    answer = json.loads(chordsite("suggest", "Bb Gm Em7b5", "--style", out, "--json").stdout)
    assert answer["next"][0][0]["harte"] == "C:hdim7/b3"


def test_train_learns_a_rule_that_evaluate_then_finds_on_unseen_tunes(tmp_path, monkeypatch):
    """In these tunes the root always rises a major third after a minor chord, and a tone after any other."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    rng, folder = random.Random(0), tmp_path / "data" / "made-up"
    folder.mkdir(parents=True)
    for number in range(120):
        root, rows = rng.randrange(12), []
        for beat in range(30):
            family = rng.choice(["maj", "min", "7"])
            rows.append(f"{beat}\t{beat + 1}\t{to_harte(Chord.plain(root, family))}\n")
            root += 4 if family == "min" else 2
        (folder / f"tune {''.join(rng.choices('abcdefghij', k=9))}{number}.lab").write_text("".join(rows))
    out = tmp_path / "tiny.safetensors"
    shape = ["--layers", "1", "--width", "32", "--heads", "2"]
    trained = chordsite("train", folder.parent, "--out", out, *shape, "--steps", "200", "--batch", "256")
    assert "step 200, validation" in trained.stdout, trained.stderr
    assert load_model(out).config.width == 32 and not out.with_suffix(".checkpoint").exists()
    overall = json.loads(chordsite("evaluate", folder.parent, "--weights", out, "--json").stdout)["figures"]["overall"]
    assert overall["model"]["hits@3"] > 80 and overall["4-gram"]["hits@3"] > 80
    assert overall["model"]["hits@1"] < 50, "the quality is random, so more would mean that the answer leaks"


def test_training_resumes_where_it_stopped_but_not_under_other_settings(tmp_path):
    tunes, path = [Tune(read_chart("C Am F G " * 4))], tmp_path / "run.checkpoint"

    def trainer(steps):
        return Trainer(untrained_model(ModelConfig(1, 16, 2), seed=0), Schedule(steps, 64, 1e-2, 0.1, seed=0))

    first, second = trainer(9), trainer(9)
    list(islice(first.run(tunes), 5))
    first.save(path, "train")
    second.resume(path, "train")
    assert len(list(first.run(tunes))) == len(list(second.run(tunes))) == 4
    for name, weight in first.averaged().weights.items():
        np.testing.assert_array_equal(weight, second.averaged().weights[name])
    with pytest.raises(MusicError, match="other settings"):
        trainer(10).resume(path, "train")


def test_weights_from_before_the_newer_prompts_load_and_ignore_them(tmp_path):
    model, path = untrained_model(ModelConfig(1, 16, 2), seed=0), tmp_path / "old.safetensors"
    model.weights["tokens"] = model.weights["tokens"][: PROMPT_OFFSETS[-6]]
    save_model(model, path, "train")
    chords, old = read_chart("C G").chords, load_model(path)
    assert suggest(old, chords, 3, prompt=Prompt(section="bridge", shade="dark")) == suggest(old, chords, 3)
    assert suggest(old, chords, 3, prompt=Prompt(genre="jazz")) != suggest(old, chords, 3)


def test_a_pupil_learns_from_its_teacher_what_its_own_data_never_shows():
    tunes, config = [Tune(read_chart("C F C Dm7 G7"))], ModelConfig(1, 16, 2, dropout=0)
    unseen = scored_pieces([Tune(read_chart("C G"))])
    losses = []
    for teachers in ([], [base_model()]):
        trainer = Trainer(untrained_model(config, seed=0), Schedule(80, 32, 3e-2, 0, seed=0), teachers)
        list(trainer.run(tunes))
        losses.append(predict(trainer.averaged(), unseen).losses.item())
    assert losses[1] < losses[0] - 1


def test_scoring_tells_new_changes_from_repeats_and_the_baseline_recalls_them():
    pieces = scored_pieces([Tune(read_chart("C C Eb F# C Eb F# C9 Eb F# C Eb"))])
    chosen = subsets(pieces)
    assert chosen["new changes"].tolist() == [True, True, True, False, False, True, True, False, False, False]
    assert chosen["openings"].sum() == 7
    baseline = CountingBaseline([Tune(read_chart("C F G C"))])
    plain, recalling = (baseline.predict(pieces, repeats=repeats).ranks for repeats in (False, True))
    assert recalling[-1] == 0 < plain[-1]


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    figures = summarise(Predictions(np.array([0, 0, 2, 7]), np.ones(4), np.full(4, 0.9)))
    assert (figures["hits@1"], figures["hits@3"], figures["calibration error"]) == (50, 75, pytest.approx(40))
