from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

from benchmarks.chord_accuracy import chord_accuracy
from generation.corpus import Tune
from generation.ml.recognition import training
from generation.ml.recognition.curriculum import is_for_evaluation
from generation.ml.recognition.examples import ARRANGED, CHORD, UNKNOWN, joined, random_frames, song_frames
from generation.ml.recognition.features import FEATURES, SOUNDING
from generation.ml.recognition.labelled import Label, LabelledSong
from generation.ml.recognition.network import forward, listen, load_weights, save_weights
from generation.ml.recognition.rendering import TEXTURES
from generation.ml.recognition.tables import Choice, MarkedSong, fit_choices, fit_sections
from generation.ml.recognition.top_line import top_line
from generation.ml.recognition.top_line_training import rendered, train_top_line
from generation.music.charts import read_chart
from generation.music.progression import MelodyNote
from generation.music.qualities import FAMILIES
from generation.music.structure import LONGEST, best_edges
from tests.midi_files import blocks, midi

TUNE = read_chart("| C | Am7 | Dm7 G7 | C/E | F | Bm7b5 E7 | Am | G |")


@pytest.mark.parametrize("texture", [*TEXTURES, ARRANGED])
def test_rendered_notes_mostly_belong_to_the_chord_that_they_are_labelled_with(texture):
    rng = Random(0)
    features, answers = joined(random_frames([TUNE], texture, rng) for _ in range(20))
    tones = np.array(
        [[(n - root) % 12 in family for n in range(12)] for root in range(12) for family in FAMILIES.values()]
    )
    named = (answers[:, CHORD] >= 0) & (answers[:, CHORD] < len(tones))
    sounding = features[named, :, SOUNDING].astype(float)
    assert (sounding * tones[answers[named, CHORD]]).sum() > 0.72 * sounding.sum()


def test_torch_and_numpy_run_the_same_network():
    weights, features = load_weights(), np.random.default_rng(0).random((40, 12, FEATURES), np.float32)
    ours = forward(np, weights, features)
    theirs = forward(torch, {name: torch.tensor(weight) for name, weight in weights.items()}, torch.tensor(features))
    for one, other in zip(ours, theirs, strict=True):
        assert one == pytest.approx(other.numpy(), abs=1e-2)


def test_training_learns_a_song_and_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_CHECKPOINT_EVERY", 40)
    monkeypatch.setattr(training, "_WARM_UP", 5)
    labels = [Label(2.4 * n, 2.4 * n + 2.4, label) for n, label in enumerate(["C:maj", "A:min", "X", "G:maj"] * 4)]
    frames = song_frames(LabelledSong("song", midi(blocks("C Am F G " * 4)), labels, []))
    checkpoint = tmp_path / "run.checkpoint"
    weights = training.train([(frames, 1)], 40, checkpoint)
    known = frames.answers[:, CHORD] != UNKNOWN
    assert known.sum() == 12 * 8
    found = listen(weights, frames.features / np.float32(255)).chord.argmax(axis=1)
    assert np.mean(found[known] == frames.answers[known, CHORD]) > 0.9
    assert np.array_equal(training.train([(frames, 1)], 40, checkpoint, seed=1)["head"], weights["head"])


def test_the_top_line_is_learned_from_tunes_over_accompaniments(tmp_path):
    rng = Random(0)
    melody = tuple(MelodyNote(beat / 2, 0.5, rng.choice((72, 74, 76))) for beat in range(64) if beat % 16 < 10)
    examples = list(rendered([replace(TUNE, melody=melody)], 100, rng))
    save_weights(train_top_line(examples[20:], 300), tmp_path / "line.safetensors")
    found = np.concatenate([top_line(notes, tmp_path / "line.safetensors") for notes in examples[:20]])
    assert found["track"].sum() > 0.8 * max(len(found), np.concatenate(examples[:20])["track"].sum())


def test_other_transcriptions_of_the_evaluation_sets_are_kept_out_of_training():
    assert is_for_evaluation(Tune(TUNE, "marl-rwc-pop", "N001"))
    assert is_for_evaluation(Tune(TUNE, "when-in-rome", "Piano_Sonatas/Mozart,_Wolfgang_Amadeus/K279/1"))
    assert not is_for_evaluation(Tune(TUNE, "ireal", "jazz/Solar"))


def test_accuracy_is_weighted_by_duration_and_gaps_count_as_no_chord():
    reference = [Label(0, 6, "C:maj7"), Label(6, 8, "G:maj/3"), Label(8, 10, "A:min")]
    estimate = [Label(0, 6, "C:maj"), Label(6, 8, "G:maj/3")]
    assert chord_accuracy([(reference, estimate)]) == {"root": 80, "majmin": 80, "triads": 80, "sevenths_inv": 20}


def test_fitting_choices_finds_the_weights_that_made_them():
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(2000, 6, 3))
    right = (evidence @ [2, -1, 0] + rng.gumbel(size=(2000, 6))).argmax(axis=1)
    assert fit_choices(list(map(Choice, evidence, right)), 1) == pytest.approx([2, -1, 0], abs=0.15)


def test_fitting_sections_learns_which_evidence_marks_a_start():
    rng = np.random.default_rng(0)

    def song():
        edges = [0, *np.cumsum(rng.choice([4, 6, 8], 5)).tolist()]
        starts = np.column_stack([np.isin(np.arange(edges[-1]), edges), rng.random(edges[-1])])
        return MarkedSong(starts, np.zeros((edges[-1], LONGEST + 1, 1)), edges)

    at_a_start, _, by_length = fit_sections([song() for _ in range(10)], Random(0))
    unseen = song()
    assert best_edges((unseen.starts @ at_a_start)[:, None] + by_length) == unseen.edges
