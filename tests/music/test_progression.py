import json
import random
from dataclasses import replace

import pytest

from generation.music.errors import MusicError
from generation.music.harte import to_harte
from generation.music.keys import KEYS, Key
from generation.music.numerals import read_chord
from generation.music.progression import MelodyNote, Meter, Progression, Section, Span
from generation.music.symbols import parse_symbol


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


def song():
    verse = Progression.of_chords(map(parse_symbol, ["C", "F"]), Key.parse("C major"))
    verse = replace(verse, sections=(Section("Verse", 0, 8),), melody=(MelodyNote(3, 2, 64),))
    both = verse.then(verse.transposed(2))
    return replace(both, sections=(both.sections[0], both.sections[1]._replace(repeats=0)))


def test_joining_moves_sections_melody_and_keys():
    assert song().melody == ((3, 2, 64), (11, 2, 66))
    assert song().key_changes == ((8, Key.parse("D major")),)
    assert song().section_at(8) == ("Verse", 8, 16, 0)
    assert song().section_at(16) is None


def test_a_part_is_cut_at_its_edges_and_opens_in_the_key_in_force():
    part = song().between(12, 16)
    assert (part.key, part.chords) == (Key.parse("D major"), [parse_symbol("G")])
    assert (part.sections, part.melody) == ((("Verse", 0, 4, None),), ((0, 1, 66),))


def test_sections_and_melody_are_stored_and_the_first_format_has_none():
    stored = song().to_dict()
    assert Progression.from_dict(stored) == song()
    first = {name: value for name, value in stored.items() if name not in ("sections", "melody")} | {"version": 1}
    assert Progression.from_dict(first) == replace(song(), sections=(), melody=())


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "newer Chordsite"), ({"spans": 3}, "damaged"), ({"sections": [["A", 0, 4, 0]]}, "damaged")],
)
def test_later_and_damaged_documents_are_told_apart(change, message):
    with pytest.raises(MusicError, match=message):
        Progression.from_dict(song().to_dict() | change)
