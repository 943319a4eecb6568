import csv
from pathlib import Path

import pytest

from generation.music.charts import interpret_chart, read_chart, read_chart_file
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.numerals import read_chord
from tests.music.chart_samples import BAR_CHART, CHORDPRO, LYRIC_SHEET, bars_of

with (Path(__file__).parents[1] / "data" / "chord-spellings.tsv").open(encoding="utf-8") as table:
    SPELLINGS = list(csv.DictReader(table, delimiter="\t"))


@pytest.mark.parametrize(
    "text",
    [
        "C Am F G",
        "C, Am, F, G.",
        "C-Am-F-G",
        "C – Am – F – G",
        "C--Am--F--G",
        "C → Am -> F > G",
        "C / Am / F / G",
        "c am f g",
        "C\u00a0Am\tF\u200b G",
        "C major, A minor, F major, G major",
        "C:maj A:min F:maj G:maj",
        "|C|Am|F|G|",
        "C | Am\nF | G ||",
        "C / / / Am / / /\nF/// G///",
        "| C - - - | Am - - - | F . . . | G / / / |",
        "C\r\nAm\r\nF\r\nG\r\n",
        "Intro: C Am\nA: F G",
        "1. C Am\n2. F G",
        "- C Am\n- F G",
        "# My song\n\n```\n**C** **Am** **F** **G**\n```",
        "[C] [Am] [F] [G]",
        "[C]I [Am]am\n[F]A [G]",
        "C Am F [G]",
        "[A]\n| C | Am |\n[B]\n| F | G |",
        "I vi IV V in C",
        "C major: I-vi-IV-V",
        "Song in C\nI vi IV V",
        "[C]a\n[Am]long [F]way [G]home",
        "C Am  # slowly\nF G // louder",
        "Key of C\nI vi\nIV V",
    ],
)
def test_ways_to_type_one_progression(text):
    assert bars_of(read_chart(text)) == "C | Am | F | G"


@pytest.mark.parametrize(
    ("text", "bars"),
    [
        ("C C G", "C | C | G"),
        ("C- F-7 Bb-7-Eb7-Ab^7", "Cm | Fm7 | Bbm7 | Eb7 | Abmaj7"),
        ("B flat, G7(b9,#11), C7 (b9)", "Bb | G7(b9,#11) | C7b9"),
        ("| C G | % | Am . . F | N.C. |", "C:2 G:2 | C:2 G:2 | Am:3 F:1 | N.C."),
        ("C7 b9 F7 #9 #5 b7", "C7b9 | F7(#5,#9) | B7"),
        ("C G (repeat)", "C | G | C | G"),
        ("| C | F | %% |", "C | F | C | F"),
        ("| C | | . . G . |", "C | ~ | ~:2 G:2"),
        ("| C / G D |", "C:2 G:1 D:1"),
        ("| 1/4 G7 | 4/4 C | F |", "G7:1 | C | F"),
        ("|: C | F :| G", "C | F | C | F | G"),
        ("C | F :| G", "C | F | C | F | G"),
        ("|: C :|: G :| x3", "C | C | G | G | G"),
        ("|: C | G x3 :|", "C | G | C | G | C | G"),
        ("|: C |1. G :|2. F |", "C | G | C | F"),
        ("|: C\n[1 G :|\n[2 F", "C | G | C | F"),
        ("C G (x2)\nF", "C | G | C | G | F"),
        ("| C | G | x2", "C | G | C | G"),
        ("| C | G x2 | F | D |", "C | G | G | F | D"),
        ("Am (C G) x2 F", "Am | C | G | C | G | F"),
        ("D\n\nC\nG\n2x", "D | C | G | C | G"),
        ("[Chorus x2]\nC G\nVerse\nF", "C | G | C | G | F"),
        ("A\n| C | F |\nB\n| G |\nA", "C | F | G | C | F"),
        ("| C | F Fine | G | D.C. al Fine", "C | F | G | C | F"),
        ("| D | segno C | F to coda | G | D.S. al Coda\nCoda: | Am |", "D | C | F | G | C | F | Am"),
    ],
)
def test_bars_beats_and_repeats(text, bars):
    assert bars_of(read_chart(text)) == bars


@pytest.mark.parametrize("row", [row for row in SPELLINGS if row["root"][0].isupper()], ids=lambda row: row["typed"])
def test_every_spelling_survives_its_line(row):
    chord = read_chord(row["typed"])
    for text in (
        "E7 {} D7",
        "| E7 | {} | D7 |",
        "E7, {}, D7",
        "E7\nsome words\n{}\nmore words\nD7",
        "[E7]a [{}]b [D7]c",
    ):
        assert read_chart(text.format(row["typed"])).chords[1:-1] == [chord], text


def test_a_chart_with_a_title_and_headers():
    chart = read_chart(BAR_CHART)
    assert (chart.title, str(chart.key), str(chart.meter), chart.tempo) == ("Harbour Lights", "Eb major", "3/4", 96)
    assert bars_of(chart) == "Eb | Cm7:2 F7:1 | Bb7 | Eb | Cm7:2 F7:1 | Eb | Eb | Ab | F#dim | Ab | F#dim"


def test_chords_above_lyrics():
    chart, notes = interpret_chart(LYRIC_SHEET)
    assert chart.title == "A Long Way Home"
    assert bars_of(chart) == "G | D/F# | Em | C | C | D7 | G | C | D7 | G"
    assert any("capo 2" in note for note in notes)


def test_chordpro():
    chart = read_chart(CHORDPRO)
    assert (chart.title, str(chart.key), str(chart.meter)) == ("Low Tide", "G major", "6/8")
    assert bars_of(chart) == "G | D/F# | Em | C | D7 | Em | C"


def test_numerals_follow_each_key():
    chart = read_chart("ii7 V7\nKey: D dorian\ni", Key.parse("Eb"))
    assert bars_of(chart) == "Fm7 | Bb7 | Dm"
    assert (str(chart.key), chart.key_changes) == ("Eb major", ((8, Key.parse("D dorian")),))


def test_the_key_is_left_open_unless_given():
    assert read_chart("C F G").key is None
    assert read_chart("C F G", Key.parse("F")).key == Key.parse("F")


@pytest.mark.parametrize(
    "lyric", ["A day in the sun", "Am I the one", "Bridge over the river", "Break a leg", "Be", "Ah ah", "Add it up"]
)
def test_lyrics_that_resemble_chords_or_sections(lyric):
    assert bars_of(read_chart(f"C G\n{lyric}\nF\nsome more words")) == "C | G | F"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("C2 G", "“C2” is read as Cadd9"),
        ("C(2) G(2)", "“C(2)” is read as Cadd9"),
        ("Dm7 G7\nii7 V7", "both symbols and numerals"),
        ("C G\nla la\nVerse 2\nmore words", "Line 3 names a section with no chords"),
        ("C / G", "the one chord C/G"),
        ("| C F G |", "2 + 1 + 1 beats"),
        ("F Blues\nF7 Bb7", "Line 1 is read as the title"),
        ("C G\nthen hit the big G7 hard\nC", "Line 2 is read as words, so its G7"),
        ("C G\nla la la\nF", "each chord is given one bar"),
        ("Key: G\nI IV", "G major, which is used instead of C major"),
        ("[C]la\n{new_song}\n[D]la", "Only the first is read"),
    ],
)
def test_each_choice_is_shown_back(text, reading):
    assert reading in " ".join(interpret_chart(text, Key.parse("C")).notes)


def test_a_plain_chart_needs_no_notes():
    assert interpret_chart(BAR_CHART).notes == ()


@pytest.mark.parametrize("typo", ["Cmaj77", "Xm7", "H7", "Fx", "Cm7(b5", "C/X", "Gsuss", "Amn", "Fmja"])
@pytest.mark.parametrize("line", ["C {} G", "{}", "Am    {}", "| {} |", "[C]sing [{}]on"])
def test_a_typo_is_named_with_its_line(line, typo):
    with pytest.raises(MusicError) as error:
        read_chart(f"C G\nsome words\n{line.format(typo)}\nmore words")
    assert str(error.value).startswith(f"Line 3: Cannot read “{typo}”: ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no chords"),
        ("Chorus", "section name"),
        ("just some\nwords here", "only words"),
        ("C G and then some other words", "“and”"),
        ("C G\n| F | Gee | C |", "Line 2.*“Gee”"),
        ("% C", "needs a bar before"),
        ("ii V I", "needs a key"),
        ("Key: X\nC", "Line 1: Cannot read the key"),
        ("Time: 4/5\nC", "Line 1: Cannot read the meter"),
        ("Tempo: 9000\nC", "20 to 400"),
        ("C\n|: F | G |\nC", "Line 2: A repeat opens"),
        ("|: C |: F :| G :|", "inside another"),
        ("[C]sing [D on", r"“\[D”"),
        ("C x101", "limit of 100 repeats"),
        ("C " * 100 + "x100", "limit of 5,000 bars"),
        ("|: " + "C " * 100 + ":| x100", "limit of 5,000 bars"),
        ("| C F G D " * 2501, "limit of 10,000 chords"),
        ("C" + " " * 100_000, "limit of 100,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(MusicError, match=cause):
        read_chart(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_as_editors_save_it(encoding):
    saved = LYRIC_SHEET.replace("\n", "\r\n").encode(encoding)
    assert read_chart_file("sheet.txt", saved).progression == read_chart(LYRIC_SHEET)
