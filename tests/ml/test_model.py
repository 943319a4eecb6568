import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from generation.ml.config import WINDOW, ModelConfig
from generation.ml.encoding import BOUNDARY, END, VALID, Conditioning, decode_chord, encode, encode_chord, timeline
from generation.ml.readout import HiddenStates
from generation.ml.sampling import sample_lead_ins
from generation.ml.suggesting import read_chords, suggest
from generation.ml.training import torch_operations
from generation.ml.transformer import ChordTransformer, KVCache
from generation.ml.weights import base_model
from generation.music.charts import read_chart
from generation.music.chords import Chord, merge_repeats
from generation.music.keys import KEYS
from generation.music.progression import Meter, Progression, Span
from generation.music.prompts import Prompt
from generation.music.symbols import to_symbol


def chords_of(text):
    return read_chart(text).chords


def random_chords(rng, count):
    """From a small stock, so that there are repeats to recall."""
    stock = chords_of("C Am7 F/A G7 Bb13 F#m7b5 Ebdim7 D9sus4 E7alt")
    return merge_repeats(rng.choices(stock, k=2 * count))[:count]


def test_every_chord_has_exactly_one_encoding():
    for mask in range(1, 4096):
        chord = Chord.from_pitch_classes(mask % 12, (mask % 12 + t for t in range(12) if mask >> t & 1), mask % 7)
        row = encode_chord(chord, anchor=5)
        assert decode_chord(row, anchor=5) == chord
        assert VALID[row[0] % 16, row[1], row[2]]
    assert VALID.sum() == 4095


def test_a_pickup_ends_its_bar_and_rests_lengthen_the_chord_before():
    c, g = chords_of("C G")
    piece = Progression((Span(g, 1), Span(c, 3), Span(None, 3), Span(g, 3)), meter=Meter(3, 4), bar_lengths=(1,))
    chords, onsets = timeline(piece)
    assert (chords, onsets.tolist()) == ([g, c, g], [4, 6, 18, 24])


@pytest.mark.parametrize("seed", range(8))
def test_transposing_the_input_transposes_the_output_exactly(seed):
    rng = random.Random(seed)
    chords, shift, key = random_chords(rng, rng.randint(1, 40)), rng.randint(1, 11), rng.choice([None, *KEYS[::9]])
    (plain,) = suggest(base_model(), chords, 10, prompt=Prompt(key))
    moved_prompt = Prompt(key and key.transposed(shift))
    (moved,) = suggest(base_model(), [chord.transposed(shift) for chord in chords], 10, prompt=moved_prompt)
    assert [each.probability for each in moved] == [each.probability for each in plain]
    assert all(one.chord.transposed(shift).sounds_like(other.chord) for one, other in zip(plain, moved, strict=True))


@pytest.mark.parametrize("timed", [False, True])
def test_cached_steps_agree_with_one_reading_well_past_the_window(timed):
    rng, model = random.Random(1), base_model()
    count = 2 * WINDOW + 30
    onsets = np.cumsum([0, *rng.choices([4, 8], k=count)]) if timed else None
    rows = np.stack([encode(random_chords(rng, count), 0, onsets) for _ in range(2)])
    kv_cache = KVCache.empty([Conditioning(Prompt(KEYS[0], measures=64), timed)] * 2)
    whole = model.read(rows, kv_cache)[0]
    steps = []
    for place in range(count + 1):
        states, kv_cache = model.read(rows[:, place : place + 1], kv_cache)
        steps.append(states)
    stepped = HiddenStates.join(steps).select(np.arange(2 * (count + 1)).reshape(-1, 2).T.ravel())
    following = np.roll(rows[..., :END], -1, 1).reshape(-1, 1, END)
    scores = [model.readout.field_scores(model.readout(states), following) for states in (whole, stepped)]
    np.testing.assert_allclose(*scores, atol=2e-3)


def test_the_model_gives_the_same_on_torch_and_numpy():
    model = base_model()
    weights = {name: torch.from_numpy(weight) for name, weight in model.weights.items()}
    twin = ChordTransformer(ModelConfig(**vars(model.config) | {"dropout": 0}), weights, torch_operations)
    rows = encode(random_chords(random.Random(2), 120), 0)
    following = np.roll(rows[:, None, :END], -1, 0)
    scores = [
        each.readout.field_scores(each.readout(each.read(rows[None], KVCache.empty([Conditioning()]))[0]), following)
        for each in (model, twin)
    ]
    np.testing.assert_allclose(scores[0], scores[1].numpy(), atol=2e-3)


def test_a_short_list_is_the_head_of_a_long_one_and_probabilities_add_up():
    for seed in range(5):
        chords = random_chords(random.Random(seed), 3 + seed)
        (short,), (long,) = (suggest(base_model(), chords, top) for top in (5, 400))
        assert [each.chord for each in short] == [each.chord for each in long[:5]]
        assert len({each.chord for each in long}) == 400
        assert 0.8 < sum(each.probability for each in long) <= 1


@pytest.mark.parametrize(
    ("heard", "root"), [("Cmaj7 Am7 Dm7", "G"), ("Em7b5", "A"), ("C F G7", "C"), ("C Eb F# Bm C Eb F#", "B")]
)
def test_the_shipped_model_knows_common_changes_and_recalls_strange_ones(heard, root):
    assert str(suggest(base_model(), chords_of(heard), 1)[0][0].chord.root) == root


def test_a_rare_chord_that_the_piece_has_used_is_suggested_whole():
    chords = chords_of("C F#13sus4(b9)/Eb " * 4 + "C")
    assert any(each.chord.sounds_like(chords[1]) for each in suggest(base_model(), chords, 3)[0])


def test_the_genre_changes_what_is_suggested():
    jazz, folk = (suggest(base_model(), [], 1, prompt=Prompt(KEYS[0], genre=genre))[0][0] for genre in ("jazz", "folk"))
    assert jazz.chord != folk.chord or jazz.probability < folk.probability - 0.2


def test_run_backwards_it_finds_what_comes_before():
    target = chords_of("G7 Cmaj7")
    assert to_symbol(suggest(base_model(), target, 1, backwards=True)[0][0].chord) == "Dm7"
    lead_ins = sample_lead_ins(base_model(), target, 3, 30, seed=0)
    assert len({tuple(chords) for chords in lead_ins}) > 15
    assert sum(str(chords[-1].root) == "D" for chords in lead_ins) > 15


def test_a_piece_is_likelier_to_end_after_a_cadence_than_on_its_dominant():
    states = read_chords(base_model(), chords_of("C Am F G C F C G Am F Dm G7 " * 3 + "C"), Conditioning())
    on_dominant, on_tonic = base_model().readout(states).classes[-2:, BOUNDARY]
    assert on_tonic > on_dominant


def test_suggesting_does_not_import_torch():
    script = "import sys, generation.management.commands.suggest; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
