from dataclasses import replace

import numpy as np

from generation.corpus import Tune
from generation.ml.harmonising.examples import CLASS, MelodyExample, MelodyWindows
from generation.ml.harmonising.grid import BeatGrid
from generation.ml.harmonising.hearing import hear, load_networks, save_networks
from generation.ml.harmonising.splicing import Splicer
from generation.ml.harmonising.training import train
from generation.music.clashes import find_clashes
from tests.harmony.tunes import chart, twinkle_with_chords


def test_what_torch_learnt_is_served_by_numpy_in_any_key(tmp_path):
    music = twinkle_with_chords()
    network = train(MelodyWindows([Tune(music, "tunes")]), 24, tmp_path / "checkpoint", seed=0)
    save_networks([network], tmp_path / "weights", "train")
    moved = music.transposed(3)
    heard = hear(BeatGrid.of(moved), load_networks(tmp_path / "weights")).classes.argmax(1)
    assert np.mean(heard == MelodyExample.of(moved).answers[:, CLASS]) > 0.7


def test_a_spliced_melody_suits_its_chart():
    other = chart("| Eb | Eb Ab | Eb Bb | Bb7 Eb |", key="Eb major")
    spliced = Splicer([twinkle_with_chords()]).with_melody(other, np.random.default_rng(0))
    assert replace(spliced, melody=()) == other and len(spliced.melody) >= 12
    assert {note.pitch % 12 for note in spliced.melody} <= other.key.pitch_classes and not find_clashes(spliced)
