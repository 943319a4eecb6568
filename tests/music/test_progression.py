import json
import random

import pytest

from generation.music.harte import to_harte
from generation.music.keys import KEYS, Key
from generation.music.numerals import read_chord
from generation.music.progression import Meter, Progression, Span


def random_progression(rng):
    chords = [read_chord(symbol) for symbol in ["C", "F#m7b5", "Bb13", "Dm/F", "N.C."]]
    spans = tuple(Span(rng.choice(chords), rng.choice([1, 4 / 3, 2, 4, 9])) for _ in range(rng.randint(1, 30)))
    meter = rng.choice([Meter(), Meter(3, 4), Meter(6, 8)])
    return Progression(spans, rng.choice(KEYS), meter, 92.5, (1.0,), ((8.0, rng.choice(KEYS)),), "Étude")


@pytest.mark.parametrize("seed", range(20))
def test_progressions_survive_storage_and_bars_hold_every_beat_once(seed):
    progression = random_progression(random.Random(seed))
    assert Progression.from_dict(json.loads(json.dumps(progression.to_dict()))) == progression
    cells = [cell for bar in progression.bars() for cell in bar.cells]
    assert sum(cell.end - cell.start for cell in cells) == pytest.approx(progression.beats)
    assert [cell.span_index for cell in cells if not cell.held] == list(range(len(progression.spans)))
    assert progression.merged().beats == pytest.approx(progression.beats)


def test_transposing_respells_for_the_new_key():
    progression = Progression.of_chords(map(read_chord, ["C", "Bdim", "F"]), Key.parse("C major"))
    assert [to_harte(chord) for chord in progression.transposed(4).chords] == ["E:maj", "D#:dim", "A:maj"]
