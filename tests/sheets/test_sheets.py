import random
from dataclasses import replace

import pytest
from django.urls import reverse

from generation.music.charts import read_chart
from generation.music.charts.bars import WrittenBar
from generation.music.charts.repeats import playing_order
from generation.music.export.notation import staff_bars
from generation.music.keys import Key
from generation.music.melodies import tidy
from generation.music.progression import MelodyNote
from generation.music.symbols import parse_symbol, to_symbol
from generation.sheets import engraving
from generation.sheets.engraver import engrave
from generation.sheets.folding import fold
from generation.sheets.orders import SheetOptions
from generation.sheets.parts import nashville_number, part_for
from tests.music.songs import random_song

SIX = "| C | Am | Dm | G | Em | A7 |"
AABA = (
    f"Key: C\n[A]\n{SIX} Dm | G |\n[A]\n{SIX} G | C |\n[B]\n| F | Fm | C | C7 | F | D7 | G | G7 |\n[A]\n{SIX} G | C |"
)


def written(text):
    """Each note as its name, sign and value: `F#:8~`, or `r:4`."""
    bars = staff_bars(read_chart(text))
    return " | ".join(
        " ".join(
            f"{note.name.letter if note.name else 'r'}{ {None: '', 0: 'n', 1: '#', -1: 'b'}[note.sign] }:"
            f"{note.value.denominator}{'.' * note.value.is_dotted}"
            f"{'t' * (note.value.triplet is not None)}{'~' * note.tied_on}"
            for note in bar.notes
        )
        for bar in bars
    )


def elements(nodes, kind):
    for node in nodes:
        if not isinstance(node, str):
            yield from [node] * (kind in node.attributes.get("class", "").split())
            yield from elements(node.children, kind)


@pytest.mark.parametrize(
    ("chart", "notes"),
    [
        ("| C |\nMelody: | C4:3/2 D4 E4:3/2 |", "C:4. D:8~ D:8 E:4."),
        ("| C |\nMelody: | C4:1/2 D4 E4:1/2 F4:2 |", "C:8 D:4 E:8 F:2"),
        ("| C |\nMelody: | C4:2/3 D4:2/3 E4:2/3 F4:1/3 r:1/3 G4:1/3 |", "C:4t D:4t E:4t F:8t r:8t G:8t r:4"),
        ("| C |\nMelody: | C4 |", "C:4 r:4 r:2"),
        ("| 6/8 C |\nMelody: | C4 D4 E4 |", "C:4 D:8~ D:8 E:4"),
        ("Key: F\n| G7 | F |\nMelody: | B4 B4 Bb4 B4~ | B4 B4 Bb4:2 |", "Bn:4 B:4 Bb:4 Bn:4~ | B:4 Bn:4 Bb:2"),
        ("Key: C\n| C | E7 |\nMelody: | Eb4 E4 D#4 D4 | Ab4:4 |", "D#:4 E:4 Eb:4 Dn:4 | G#:1"),
    ],
)
def test_notes_are_written_as_a_copyist_would(chart, notes):
    assert written(chart) == notes


def test_loosely_played_notes_are_written_on_the_beat():
    melody = tidy([0.03, 0.98, 1.53], [0.83, 1.39, 3.95], [60, 62, 64])
    (bar,) = staff_bars(replace(read_chart("C"), melody=melody))
    assert [(note.value.start, note.value.ticks) for note in bar.notes] == [(0, 24), (24, 12), (36, 12), (48, 48)]


def test_a_sheet_has_no_sixteenth_rest_before_a_longer_one():
    (bar,) = staff_bars(read_chart("| C |\nMelody: | C4:3/4 r:5/4 D4:1/4 r:7/4 |"), shortest_rest=0.3)
    assert [note.value.ticks for note in bar.notes] == [24, 24, 12, 12, 24]


def test_a_quintuplet_keeps_its_five_notes():
    melody = tuple(MelodyNote(place / 5, 1 / 5, 60 + place) for place in range(5))
    (bar,) = staff_bars(replace(read_chart("C"), melody=melody))
    assert sum(bool(note.name) and not note.tied_back for note in bar.notes) == 5
    assert sum(note.value.ticks for note in bar.notes) == bar.ticks


def test_a_second_chorus_is_written_with_endings():
    bars, order = fold(staff_bars(read_chart(AABA)))
    assert [bar.ending for bar in bars[:11]] == [0] * 6 + [1, 1, 2, 2, 0]
    assert [(place, bar.section) for place, bar in enumerate(bars) if bar.section] == [(0, "A"), (10, "B"), (18, "A")]
    assert order == [*range(8), *range(6), *range(8, 26)]


@pytest.mark.parametrize("seed", range(40))
def test_a_player_who_follows_the_signs_plays_the_song(seed):
    chance = random.Random(seed)
    phrases = ["| C | F | G | C |", "| C | F | G | G |", f"{SIX} D | G |", f"{SIX} G | C |", "| Bb |"]
    lines = [chance.choice(["", "", "[Verse]\n", "[Chorus]\n"]) + chance.choice(phrases) for _ in range(12)]
    played = staff_bars(read_chart("\n".join(lines)))
    bars, order = fold(played)
    signs = [
        WrittenBar(
            bar.music.meter,
            repeat_start=bar.opens_repeat,
            times=bar.times,
            ending=bar.ending * (bar.ending != before.ending),
        )
        for before, bar in zip([replace(bars[0], ending=0), *bars], bars, strict=False)
    ]
    assert list(playing_order(signs)) == order
    assert [bars[place].music.bar.cells[0].chord for place in order] == [bar.bar.cells[0].chord for bar in played]


@pytest.mark.parametrize(
    ("options", "key", "chords", "pitch", "name"),
    [
        ({}, "Bb major", "Bb Gm7 F7/A", 70, "Concert pitch"),
        ({"part": "b-flat"}, "C major", "C Am7 G7/B", 72, "B♭ instruments · sounds in B♭ major"),
        ({"part": "e-flat", "capo": 2}, "G major", "G Em7 D7/F#", 67, "E♭ instruments · sounds in B♭ major"),
        ({"capo": 3}, "G major", "G Em7 D7/F#", 67, "Capo 3 · sounds in B♭ major"),
    ],
)
def test_each_player_reads_their_own_key_and_the_same_numbers(options, key, chords, pitch, name):
    song = read_chart("Key: Bb\n| Bb | Gm7 | F7/A |\nMelody: | Bb4:4 | r | r |")
    part = part_for(song, SheetOptions(figures="nashville", **options))
    assert (str(part.music.key), " ".join(map(to_symbol, part.music.chords))) == (key, chords)
    assert (part.music.melody[0].pitch, part.name, part.figures) == (pitch, name, ["1", "6m7", "57/7"])


def test_nashville_numbers_in_a_minor_key_count_from_its_tonic():
    assert [nashville_number(parse_symbol(each), Key.parse("Am")) for each in ("Am", "F", "G/B")] == [
        "1m",
        "b6",
        "b7/2",
    ]


def test_a_low_tune_gets_an_octave_clef():
    part = part_for(read_chart("| C |\nMelody: | C3:2 G3:2 |"), SheetOptions())
    assert (part.octaves, [note.pitch for note in part.music.melody]) == (-1, [60, 67])


@pytest.mark.parametrize("seed", range(6))
def test_every_bar_note_and_chord_is_engraved(seed):
    song = random_song(seed)
    sheet = engrave(song, SheetOptions(figures="numerals", width=("page", "phone")[seed % 2]))
    assert len(list(elements(sheet.lines, "measure"))) == len(song.bars()) == len(sheet.order)
    assert len(list(elements(sheet.lines, "note"))) >= len(song.melody)
    assert len(list(elements(sheet.lines, "harm"))) == 2 * len(song.spans)
    assert len(sheet.lines) == len(sheet.readings) > 1


def test_there_are_slashes_where_there_is_no_melody():
    sheet = engrave(read_chart("| C | F | G | C | F |\nMelody: | r | r | G4:4 | r | A4:4 |"), SheetOptions())
    assert [len(list(elements([bar], "slash"))) for bar in elements(sheet.lines, "measure")] == [4, 4, 0, 0, 0]


def test_a_sheet_is_engraved_once_for_its_music(client_for, monkeypatch):
    address, client = reverse("sheet_engraved"), client_for(None)
    sheet = client.get(address, {"chords": AABA, "in_key": "Eb major"}).json()
    assert sheet["readings"][0] == "A, repeat from here, Eb | Cm | Fm | Bb"
    monkeypatch.setattr(engraving, "write_apart", None)
    assert client.get(address, {"chords": AABA, "in_key": "Eb major", "part": "concert"}).json() == sheet


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"chords": "C Xm7"}, "Xm7"),
        ({"chords": "C", "capo": "40"}, "capo"),
        ({"chords": "Key: C\nC", "in_key": "Q"}, "key"),
    ],
)
def test_a_bad_request_is_told_why(client_for, query, cause):
    response = client_for(None).get(reverse("sheet_engraved"), query)
    assert response.status_code == 400 and cause in response.json()["error"]


def test_a_piece_past_the_limit_is_refused_by_name():
    with pytest.raises(ValueError, match="at most 400 bars, and this has 500"):
        engraving.packed_sheet(read_chart("|: C F G D A :| x100"), SheetOptions())
