import pytest

from generation.music.charts import (
    PASTE,
    TYPED,
    OverBudgetError,
    interpret_chart,
    read_chart,
    read_chart_file,
    split_playlist,
)
from generation.music.charts.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.symbols import parse_symbol
from tests.music.chart_samples import (
    LAB,
    bars_of,
    harmony,
    ireal_link,
    ireal_song,
    jams,
    musicxml,
    mxl,
    rest,
    sections_of,
)

C, F, G7 = harmony("C", "major"), harmony("F", "major"), harmony("G", "dominant")


def uploaded(content, name="song"):
    return read_chart_file(name, content if isinstance(content, bytes) else content.encode()).progression


@pytest.mark.parametrize(
    ("music", "bars"),
    [
        ("[T44C^7   |A-7 D7 |Bh7 sE7b9,Eb7,| x  Z", "Cmaj7 | Am7:2 D7:2 | Bm7b5:2 E7b9:1 Eb7:1 | Bm7b5:2 E7b9:1 Eb7:1"),
        ("[T34C G |F   Z", "C:2 G:1 | F"),
        ("[C   |F   |   r|    |n   Z", "C | F | C | F | N.C."),
        ("[*AC(A7) W/E |ppG7 |D*m7* <a remark>  Z", "C:2 C/E:2 | ~:2 G7:2 | Dm7"),
        ("{C   |N1G7   }        |N2F   Z", "C | G7 | C | F"),
        ("{C   |<3x>G7   }F   Z", "C | G7 | C | G7 | C | G7 | F"),
        ("{C |N1D }N2E }N3F Z", "C | D | C | E | C | F"),
        ("[D ]{SC |F Q][<D.S. al Coda>G |A ][QC Z", "D | C | F | G | A | C | F | C"),
        ("{C |N1D }N2E<Fine> ][F <D.C. al 2nd ending>]", "C | D | C | E | F | C | E"),
        ("{C |N1D }N2E ][F <D.C. al 3rd ending>]N3G Z", "C | D | C | E | F | C | G"),
        ("[C Q|G ][QF Z", "C | G | C | F"),
        ("[T44C   |T24G |T44F   Z", "C | G:2 | F"),
    ],
)
def test_ireal_charts_are_played_out(music, bars):
    assert bars_of(read_chart(ireal_link(ireal_song(music)))) == bars


def test_a_long_ireal_chart_is_unscrambled():
    roots = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"] * 2
    music = "[" + "|".join(f"{root}7   " for root in roots) + "Z"
    chart = read_chart(ireal_link(ireal_song(music, title="Round & Round", key="Bb-", tempo=132)))
    assert bars_of(chart) == " | ".join(f"{root}7" for root in roots)
    assert (chart.title, str(chart.key), chart.tempo) == ("Round & Round", "Bb minor", 132)


def test_the_open_ireal_link():
    assert bars_of(read_chart("irealbook://Tune=Anon=Bossa=C=n=[T44C^7   |D-7 G7 Z")) == "Cmaj7 | Dm7:2 G7:2"


def test_a_playlist_splits_into_its_songs():
    link = ireal_link(ireal_song("[C |G Z", "One"), ireal_song("[D |A Z", "Two"))
    page = f'<!DOCTYPE html><html><a href="{link}">My list</a></html>'.encode()
    songs = [(title, bars_of(read_chart(song))) for title, song in split_playlist(page)]
    assert songs == [("One", "C | G"), ("Two", "D | A")]
    assert "2 songs. Only the first" in read_chart_file("list.html", page).notes[0]
    assert split_playlist(b"C G") == []


@pytest.mark.parametrize(
    "text",
    [LAB, "start,end,chord\n" + LAB.replace("\t", ","), LAB.replace(".", ",").replace("\t", ";"), "\ufeff" + LAB],
)
def test_lab_keeps_its_seconds(text):
    chart, notes = read_chart_file("Low Tide.lab", text.encode())
    assert (bars_of(chart), chart.tempo, chart.title) == ("C | Am7 | F:2 G7(b9,#11):2 | C", 120, "Low Tide")
    assert "estimated" in notes[0]


def test_an_annotated_flat_fifth_replaces_the_fifth():
    assert bars_of(uploaded(jams([(1.1, 4, "G:min7(b5)"), (2.1, 4, "C:7(b9,#5)")], "score"))) == "Gm7b5 | C7(#5,b9)"


def test_labels_without_a_colon():
    assert bars_of(read_chart("0 2 F/3\n2 4 G/b7\n4 6 X\n6 8 Am7")) == "F/A | G/F | N.C. | Am7"


def test_loose_timing_after_a_silence_still_makes_bars():
    chart = read_chart("0.61 3.02 C\n3.02 5.39 F\n5.39 6.6 C\n6.6 7.83 G\n7.83 10.2 C")
    assert bars_of(chart) == "N.C.:1 | C | F | C:2 G:2 | C"


def test_jams_audio_follows_its_beats_and_keys():
    beats = [(index / 2, 0, (index - 1) % 3 + 1) for index in range(13)]
    chords = [(0, 0.52, "G:7"), (0.52, 1.45, "C"), (1.97, 1.03, "F"), (3, 3.5, "D:min")]
    chart = uploaded(jams(chords, beat=beats, key_mode=[(0, 3.5, "C"), (3.5, 3, "D:dorian")]))
    assert bars_of(chart) == "G7:1 | C | F:2 Dm:1 | ~ | ~"
    assert (str(chart.meter), chart.tempo, chart.key_changes) == ("3/4", 120, ((7, Key.parse("D dorian")),))


@pytest.mark.parametrize("times", [(1.1, 3.1, 3.3, 4.1), (0.0, 2.0, 2.2, 3.0)])
def test_jams_scores_count_bars_from_one_or_zero(times):
    chords = list(zip(times, (6, 2, 1, 3), ("C:maj", "F:(3,5,b7)", "G:7", "C:maj"), strict=True))
    assert bars_of(uploaded(jams(chords, "score"))) == "C | ~ | F7:2 G7:1 | C"


def test_jams_scores_count_dotted_beats_in_six_eight():
    six_eight = [(1.1, 4, {"numerator": 6, "denominator": 8})]
    chart = uploaded(jams([(1.1, 2, "D"), (2.1, 1, "G"), (2.2, 1, "A")], "score", timesig=six_eight))
    assert (str(chart.meter), bars_of(chart)) == ("6/8", "D | G:1.5 A:1.5")


def degree(number, alter, action):
    parts = {"value": number, "alter": alter, "type": action}
    return "<degree>" + "".join(f"<degree-{name}>{part}</degree-{name}>" for name, part in parts.items()) + "</degree>"


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        (harmony("B", "minor-seventh", -1), "Bbm7"),
        (harmony("C", "major", more="<bass><bass-step>E</bass-step></bass>"), "C/E"),
        (harmony("G", "dominant", more=degree(9, -1, "add")), "G7b9"),
        (harmony("G", "dominant", more=degree(5, 1, "alter")), "G7#5"),
        (harmony("B", "minor-seventh", more=degree(5, -1, "alter")), "Bm7b5"),
        (harmony("G", "suspended-fourth", more=degree(7, 0, "add")), "G7sus4"),
        (harmony("G", "suspended-fourth", text="7sus4"), "G7sus4"),
        (harmony("D", "minor-seventh", text="7"), "Dm7"),
        (harmony("G", "other", text="7alt"), "G7alt"),
        (harmony("C", "none"), "N.C."),
    ],
)
def test_musicxml_chord_symbols(symbol, expected):
    assert bars_of(uploaded(musicxml(symbol + rest(4), C + rest(4)))) == f"{expected} | C"


def test_musicxml_places_symbols_by_the_notes():
    late = harmony("G", "dominant", more="<offset>6</offset>")
    second_voice = "<backup><duration>8</duration></backup>" + rest(4)
    score = musicxml(G7 + rest(1), C + rest(1) + F + rest(3) + second_voice, C + late + rest(4), F + C + rest(4))
    assert bars_of(uploaded(score)) == "G7:1 | C:1 F:3 | C:3 G7:1 | F:2 C:2"


def test_compressed_musicxml_with_endings_and_a_da_capo():
    first = '<barline><ending number="1" type="start"/></barline><barline><repeat direction="backward"/></barline>'
    second = '<barline><ending number="2" type="start"/></barline><sound fine="yes"/>'
    bar = rest(4)
    score = musicxml(
        '<sound tempo="84"/>' + C + bar, G7 + bar + first, C + bar + second, F + bar + '<sound dacapo="yes"/>'
    )
    chart = uploaded(mxl(score))
    assert (bars_of(chart), chart.title, chart.tempo) == ("C | G7 | C | C | F | C | C", "Low Tide", 84)
    assert interpret_chart(score).progression == chart


def test_musicxml_keys_are_checked_against_the_chords():
    minor = [harmony(*chord) + rest(4) for chord in (("E", "minor"), ("B", "dominant"), ("E", "minor"))]
    assert str(uploaded(musicxml(*minor, key="<fifths>1</fifths>")).key) == "E minor"
    unsigned = [chord + rest(4) for chord in (F, harmony("B", "major", -1), C, F)]
    assert str(uploaded(musicxml(*unsigned)).key) == "F major"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7 ...", "a PDF"),
        (rb"{\rtf1 C G}", "rich text"),
        (b"<!DOCTYPE html><html>C G</html>", "a web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not a text chart"),
        (b"irealb://Tune=Anon", "holds no chart"),
        (ireal_link(ireal_song("[C |G Z")).encode()[:-22], "cut short"),
        (b"0 2 C:maj\n2 4 C:mja", "Line 2: Cannot read “C:mja”"),
        (b"n/a 2 C:maj\n2 4 G:maj", "Line 1"),
        (b"0 2 C:maj\n4 3 G:maj", "ends before it starts"),
        (b"0 99999999 C:maj", "outside the limits"),
        (b'{"annotations": []}', "no chord annotation"),
        (b'{"annotations": [', "not valid JSON"),
        (b'{"annotations": ' + b"[" * 100_000, "nested too deeply"),
        (jams([(1.1, 1e9, "C")], "score").encode(), "limit of 5,000 bars"),
        (musicxml(rest(4)).encode(), "no chord symbols"),
        (musicxml(C + rest(4), harmony("H", "major")).encode(), "Bar 2: .*“H”"),
        (musicxml(C + rest(4)).encode()[:-9], "damaged"),
        (b'<?xml version="1.0"?><svg/>', "not MusicXML"),
        (b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (musicxml("<a>" * 60 + "</a>" * 60).encode(), "limit of 50 levels"),
        (mxl(musicxml(C))[:-30], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(MusicError, match=cause):
        uploaded(content)


def test_size_limits():
    with pytest.raises(MusicError, match="limit of 10,000,000 bytes"):
        uploaded(b" " * (MAX_FILE_BYTES + 1))
    with pytest.raises(MusicError, match="when unpacked"):
        uploaded(mxl(" " * (MAX_UNPACKED_BYTES + 1)))


@pytest.mark.parametrize(
    "quality",
    [
        "min13",
        "min^11",
        "min^13",
        "maj13#11",
        "maj7b5",
        "maj7#9",
        "min7b6",
        "min9b6",
        "maj(add4)",
        "min(add4)",
        "7(add13)",
    ],
)
def test_ireal_qualities_that_are_spelled_out(quality):
    chart = read_chart(ireal_link(ireal_song(f"[D{quality}   |Bh   Z")))
    assert [span.chord for span in chart.spans] == [parse_symbol(f"D{quality}"), parse_symbol("Bm7b5")]


def test_ireal_letters_name_the_sections():
    eight = "C |F |C |G |C |F |"
    chart = read_chart(ireal_link(ireal_song(f"{{*iG |G }}{{*A{eight}N1G |G }}N2C |C ][*BF |F ][*A{eight}C |C Z")))
    assert sections_of(chart) == "Intro:4, A:8, A:8=1, B:2, A:8=1"


def test_an_ireal_song_is_read_in_the_key_that_it_was_transposed_to():
    chart = read_chart(ireal_link(ireal_song("[C |G7 Z").replace("=C==", "=C=3=")))
    assert (bars_of(chart), str(chart.key)) == ("Eb | Bb7", "Eb major")
    minor = interpret_chart(ireal_link(ireal_song("[E- |B7 Z", key="E-").replace("=E-==", "=E-=5=")))
    assert bars_of(minor.progression) == "Dm | A7" and "written in Em" in minor.notes[0]


def test_jams_segments_and_beat_positions():
    beats = [(index / 2, 0, {"position": index % 3 + 1, "measure": index // 3}) for index in range(13)]
    segments = [(0, 0.1, "silence"), (0.1, 2.9, "verse"), (2.9, 3.1, "verse")]
    chords = [(0, 1.5, "C"), (1.5, 1.5, "G"), (3, 1.5, "C"), (4.5, 1.5, "G")]
    chart = uploaded(jams(chords, beat_position=beats, segment_open=segments))
    assert (str(chart.meter), sections_of(chart)) == ("3/4", "Verse:2, Verse:2=0")


@pytest.mark.parametrize(
    "opening", [b"ID3\4\0", b"RIFF\0\0\1\0WAVEfmt ", b"fLaC\0", b"\0\0\0 ftypM4A ", b"\xff\xfb\x90"]
)
def test_audio_is_told_what_can_be_read(opening):
    with pytest.raises(MusicError, match=r"audio.*MIDI.*MusicXML"):
        uploaded(opening + bytes(100))


def test_a_budget_counts_what_is_played():
    assert len(read_chart("|: C G :| x100", budget=TYPED).spans) == 200
    with pytest.raises(OverBudgetError, match="limit of 256 bars"):
        read_chart("|: C G F :| x100", budget=TYPED)


def test_a_playlist_is_counted_as_a_whole_before_any_song_is_built(monkeypatch):
    monkeypatch.setattr("generation.music.charts.ireal.assemble", None)
    song = ireal_song("{C |F |G |<100x>C }")
    assert len(split_playlist(ireal_link(*[song] * 3).encode(), PASTE)) == 3
    with pytest.raises(OverBudgetError, match="limit of 1,500 bars"):
        split_playlist(ireal_link(*[song] * 4).encode(), PASTE)
    with pytest.raises(OverBudgetError, match="limit of 200,000 bars"):
        split_playlist(ireal_link(*[song] * 3000).encode())
