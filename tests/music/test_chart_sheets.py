"""Song sheets as people have them: OnSong, Ultimate Guitar, cifras, songbooks and ChordPro."""

import json
from pathlib import Path

import pytest

from generation.music.charts import chart_text, interpret_chart, read_chart, read_chart_file, report_lines
from generation.music.chords import merge_repeats
from generation.music.errors import MusicError
from generation.music.harte import parse_harte
from generation.music.keys import Key
from generation.music.symbols import parse_symbol, to_symbol
from tests.music.chart_samples import bars_of, sections_of

FOLDER = Path(__file__).parents[1] / "data" / "charts"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
VERSE = "G           C\nLamps along the towpath\nD            G\nlead me to the gate\n"
INLINE = "[G]Lamps along the [C]towpath\n[D]lead me to the [G]gate\n"


def chords_of(text, key=None):
    return " ".join(map(to_symbol, read_chart(text, key).chords))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_chart_that_is_easy_to_misread(name):
    expected, chart = EXPECTED[name], read_chart_file(name, (FOLDER / name).read_bytes()).progression
    assert merge_repeats(chart.chords) == list(map(parse_harte, expected["chords"]))
    assert len(chart.bars()) == expected.get("bars", len(chart.bars()))
    assert str(chart.key) == expected.get("key", str(chart.key))


@pytest.mark.parametrize("song", [VERSE, "[Verse]\n" + VERSE, "Verse 1:\n" + INLINE], ids=["bare", "named", "inline"])
@pytest.mark.parametrize(
    "header",
    [
        "Chords used: Am, F, E7",
        "Chords:\nAm F\nE7",
        "[Chords]\nAm F E7",
        "CHORDS\nAm F E7",
        "Acordes: Am F",
        "Chords needed - Am F E7",
        "Chords:\n\nAm F E7",
        "Open G (D G D G B D)",
        "G C E A tuning",
        "B D B D U",
        "Verse strum: D DU",
        "Q  E E  H",
        "Bb trumpet",
        "Tuning: D A D G A D",
        "Tuning (half step down): Eb Ab Db Gb Bb Eb",
        "Standard tuning\nE A D G B e",
        "E A D G B E",
        "Afinação: E A D G B E",
        "Ukulele tuning: G C E A",
        "Flow: V1 C V2 C B C",
        "Order: A A B A",
        "Male key: A\nFemale key: Eb",
        "Notes: starts on [Em], key of Bb on the record",
        "Singer's range: A - E",
        "Harmonica: C",
        "Second key:\nBook:",
        "Key: []\nTempo: 0\nTime: 3:45",
        "Key: unknown",
        "Strumming: D D U U D U",
        "Strumming pattern:\nD D D D",
        "D-DU-UDU\n1 & 2 & 3 & 4 &",
        "↓ ↓↑ ↑↓↑",
        "Am  x02210\nF: 1-3-3-2-1-1\nD = x x 12 14 15 14",
        "Am7 (x02010)   Bm [x24432] barred\nE7 - 1202",
        "Am      F\nx02210  133211",
        "D/F# 2x0232 (use the thumb)\nCadd9 x-3-2-0-3-3",
        "e|--3--2--|\nB|3-3-3-3-| x2\nG:--0h2p0-\nD ---------\nEb|--1--|",
        "|--x--x--|\nHH|x-x-x-x-|",
        "#-----------PLEASE NOTE-----------#\n#A file of the author's own work #",
        "| I think A is right, but I am not sure |",
        "Tabbed by A. Smith (a@example.com)\nhttps://example.com/A/B",
        "The G and the C are played with a pick",
        "1 2 And go",
        "[E][A][D][G][B][E]",
        "[M]",
    ],
)
def test_what_only_describes_the_song_is_not_played(header, song):
    assert chords_of(f"Lantern Row\n{header}\n\n{song}") == "G C D G"


@pytest.mark.parametrize("text", ["Chords: G C D G", "Chords:\nG C\nD G", "Loop: G C\nThen: D G", "Chords:\n" + VERSE])
def test_a_list_is_played_if_it_is_all_that_there_is(text):
    assert chords_of(text) == "G C D G"


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("Key: [G]", "G major"),
        ("Original Key: Bb\nKey: [G]", "G major"),
        ("Key: G\nOriginal key: [D]", "G major"),
        ("Original Key: G", "G major"),
        ("Original Key: Bb", "None"),
        ("Key: A\nCapo 2", "G major"),
        ("Capo on the 5th fret\nKey: C", "G major"),
        ("Key: G\nCapo: 5", "G major"),
        ("Key: Ab (capo I)", "G major"),
        ("{key: B}\n{capo: 4}", "G major"),
        ("Tom: Bb (forma dos acordes no tom de G)\nCapotraste na 3ª casa", "G major"),
        ("Artist: Anon   Key: G   Tempo: 80", "G major"),
        ("**Key:** G", "G major"),
        ("Tono: Sol", "G major"),
        ("Tonalidad: Mi menor", "E minor"),
        ("Tonart: e-Moll", "E minor"),
        ("Tonalité: G", "G major"),
        ("Key: Db", "None"),
        ("Em: 022000", "None"),
    ],
)
def test_the_key_is_that_of_the_chords(header, key):
    chart = read_chart(f"Lantern Row\n{header}\n\n{VERSE}")
    assert (bars_of(chart), str(chart.key)) == ("G | C | D | G", key)


@pytest.mark.parametrize(
    "line",
    [
        "G*          C*",
        "G↓↓↑        C~",
        "G!  C†",
        "G(III)      C(V)",
        "G(hold)     C (let ring)",
        "G           C   N.B. softly here",
        "G  C  - play a fill",
        "G  riff 1   C",
        "Riff     G     C",
        "G   [stop]   C",
        "G-------- C--------",
        "<b>G</b>    <b>C</b>",
        "[tab][ch]G[/ch]  [ch]C[/ch]",
        "(G)   C",
        "G/    C/",
        "G-stop    C-hold",
    ],
)
def test_marks_and_remarks_beside_chords(line):
    assert chords_of(f"Lantern Row\n\n{line}\nLamps along the towpath\nD   G\nlead me on") == "G C D G"


@pytest.mark.parametrize(
    "words",
    [
        *(
            "Ah",
            "Eh eh",
            "Ah-ah-ah",
            "Go",
            "Do do do",
            "I",
            "Mm",
            "Hmm",
            "La la la",
            "II",
            "a-a-a-men",
            "Em cada canto",
        ),
        *(
            "E a vida",
            "A  long   way",
            "[All] Lamps on",
            "[Girls]: la la",
            "Ben: lamps",
            "(Both) again",
            "B-I-N-G-O was",
        ),
    ],
)
def test_sung_words_are_not_chords(words):
    assert chords_of(f"G   C\n{words}\n\nD   G\nlead me to the gate") == "G C D G"


@pytest.mark.parametrize(
    ("text", "chords"),
    [
        ("[G]Lamps [Both]along [Echo] the [*Coda][C]way [Guitar solo]", "G C"),
        ("[G]Lamps\n([C]all along) (the [D]way)", "G C D"),
        ("[G]Lamps [/F#]a[Em]long [C - D]the [(G)]way", "G G/F# Em C D G"),
        ("[G]Lamps [Emma][C]on\nTitle: [D]of my life\nNotes: [Em] la", "G C D Em"),
        ("[Intro] [ch]G[/ch]\n[ch]D[/ch]Lamps [ch]C[/ch]on", "G D C"),
        ("V1\nG C\nLamps\n\nR:\nD\nOh\nCmon", "G C D"),
        ("Break [G]every chain\nBridge [C]over", "G C"),
        ("Intro [G] [C] x2\n[D]Lamps (x2)", "G C G C D"),
        ("[A2]\nLamps\n[B2]\nalong the [E]way", "Aadd9 Badd9 E"),
        ("Row\n(G)Lamps a(C)long (slowly)\nthe (D7) way (G)", "G C D7 G"),
        ("G.....C.....D\nLamps\nG/C/D  Em/Am7", "G C D G C D Em Am7"),
        ("G///C///\nDx2", "G C D D"),
        ("DO    SOL7\nLuces del río\nLAm   FA/DO  Sib\nLa la la\nMi\nMi amor", "C G7 Am F/C Bb E"),
        ("Ré  Fa#m  Sol  La7", "D F#m G A7"),
        ("do lam fa sol", "C Am F G"),
        ("Do7 G7 C", "Ddim7 G7 C"),
        ("Em  Am  H7  Em", "Em Am B7 Em"),
        ("D  Hm  B  A\nDer Weg und ich\nfis  G/H  Es", "D Bm Bb A F#m G/B Eb"),
        ("C a d G H7 e Bb", "C Am Dm G B7 Em Bb"),
        ("Key: D\n1 5/7 6- 2m7\n4maj7 57 b7 1/3 x2", "D A/C# Bm Em7 Gmaj7 A7 C D/F# Gmaj7 A7 C D/F#"),
        ("Key: C\n1 4 b7\n1", "C F Bb C"),
        ("Key: A\n\nVerse 1\n1      4\nLamps along\n1\nI go", "A D A"),
        ("Key: E\n[1]Lamps a[4]long the [6m]way", "E A C#m"),
        ("C  G\nLa la la la\nF\nDo do do\nC\nSi, si, si\nthe end of it", "C G F C"),
        ("Do   Sol\nSi tú\nFa   Do\nSol naciente\nLam\nvuelves a casa", "C G F C Am"),
        ("G   Hm\nEs geht\nH7   Em\nüber den Fluss", "G Bm B7 Em"),
        ("d  A  d\nÜber den Fluss\ng  d\nund nach Haus", "Dm A Dm Gm Dm"),
        ("d  A  d\nOver the river\ng  d\nand home", "D A D G D"),
        ("Do M   Sol 7\nOuvre la porte\nLa m   Fa\nlaisse entrer", "C G7 Am F"),
        ("A m   D 7\nLamps along\nG\nA 7 mile way", "Am D7 G"),
        ("Rem  Do97  Mim75b  La75+", "Dm C9 Em7b5 A7#5"),
        ("Вступление: \u0410m \u0421\n\u0415m  D\n\u0421 тобой иду я", "Am C Em D"),
        ("G\\B  C(onD)  AmonE\nLamps along", "G/B C/D Am/E"),
        ("(C)↓Roll the (G7///)barrel\n(Am - once)down (A long way) the (F-stop)hill", "C G7 Am F"),
        ("Lamps along the towpath     G C\nlead me to the gate\tD Em", "G C D Em"),
        ("Idę dziś przez las     a d\ni wracam do domu    E a", "Am Dm E Am"),
        ("[Br]\nG\nLamps\n[Ch2]\nC\nalong", "G C"),
        ("Vorspiel: Em C\n\nG\nÜber den Fluss", "Em C G"),
        ("Introd.: Em C (2 vezes)\n\nG  D (bis)\nLuz na rua", "Em C Em C G D G D"),
        ("Intro (2x): Em C\nG\nLamps", "Em C Em C G"),
        (VERSE + "* F = 133211\n\nE A D G B E", "G C D G"),
        ("Samba do Avião\n| C9 | F7+ |", "C9 F7#5"),
        ("| C7M C9 | F7+ |", "Cmaj7 C9 F7#5"),
        ("C9  F7+  G7+5\nNão vá, meu coração", "Cadd9 Fmaj7 G7#5"),
        ("Key: C\nG 320003\n\nIV\nLamps along\nV\nthe way", "F G"),
        ("Tom: C\nC9  F7+  G7/4\nLuz na rua", "Cadd9 Fmaj7 G7sus4"),
    ],
)
def test_each_way_of_writing_chords(text, chords):
    assert chords_of(text) == chords


def test_numbers_need_a_key():
    assert chords_of("1 4 5", Key.parse("F")) == "F Bb C"
    with pytest.raises(MusicError, match="needs a key"):
        read_chart("1 4 5 1")


@pytest.mark.parametrize(
    ("brazilian", "usual"),
    [
        *(("Am(7M)", "Am(maj7)"), ("Am7M(9)", "Am(maj9)"), ("Am(7M/9)", "Am(maj9)"), ("Am(7+)", "Am(maj7)")),
        *(("D7/4", "D7sus4"), ("D4/7", "D7sus4"), ("D7(4)", "D7sus4"), ("D47", "D7sus4"), ("D4(7/9)", "D9sus4")),
        *(("D7/4(9)", "D9sus4"), ("G7/13", "G7(13)"), ("G7/9-", "G7b9"), ("G7/5+", "G7#5"), ("G7(9/13)", "G13")),
        *(("Bm7/5-", "Bm7b5"), ("Bm5-/7", "Bm7b5"), ("Bm7/b5", "Bm7b5"), ("C5+", "Caug"), ("C5-", "C(b5)")),
        *(
            ("C7M/9", "Cmaj9"),
            ("C6(7M)", "Cmaj7(13)"),
            ("Am7/11", "Am7(11)"),
            ("G79", "G9"),
            ("D7/4/A", "D7sus4/A"),
            ("C9/6", "C6/9"),
        ),
    ],
)
def test_brazilian_spellings(brazilian, usual):
    assert read_chart(f"E7 {brazilian} D7").chords[1] == parse_symbol(usual)


@pytest.mark.parametrize(
    ("text", "bars"),
    [
        ("{sog}\n| C . | % . | %% . | . . | G . |.\n{eog}", "C | C | C | C | G"),
        ("{sog}\n| C~G . Am F |\n{eog}", "C:0.5 G:1.5 Am:1 F:1"),
        ("{sog}\nCoda |: C . | G . :| repeat 3 times\n| F | A tempo\n{eog}", "C | G | C | G | C | G | F"),
        ("{sog}\n|: C |1 G :|2> F |\n|S d u d u |\n{eog}", "C | G | C | F"),
        ("{soc}\n[C]a\n{c: Solo}\n[G]b\n{eoc}\n[F]c\n{chorus}", "C | G | F | C | G"),
        ("{soc}\n[C]a\n{eoc}\n{c: Chorus}\n{soc}\n[G]b\n{eoc}", "C | G"),
        ("{soc}\n[C]a\n{eoc}\n[F]c\n{chorus}\n{c: Chorus}", "C | F | C"),
        ("{soc}\n[C]a\n{eoc}\n[F]c\n{c: Chorus is sung softly}", "C | F"),
        ("{soc}\n[C]a\n{eoc}\n[F]c\n{comment: Repeat chorus x2}", "C | F | C | C"),
        ('{start_of_chorus: label="Refrão"}\n[C]a\n{end_of_chorus}\n[F]c\n{chorus: Final}', "C | F | C"),
        ("{sot}\nE A\n{c: riff}\nD G\n{eot}\n[C]a", "C"),
    ],
)
def test_chordpro_as_its_documents_give_it(text, bars):
    assert bars_of(read_chart(text)) == bars


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("[Verse 1]\nC G\n[Chorus]\nF G\n[Verse 2]\nC G\n[Chorus 2]", "Verse 1:2, Chorus:2, Verse 2:2=0, Chorus 2:2=1"),
        ("Verse 1: C G\nVerse 2: F Bb", "Verse 1:2, Verse 2:2"),
        ("Intro: C G\n\n" + VERSE + "\nChorus x2\nF G\nla la", "Intro:2, Chorus:2, Chorus:2=1"),
        ("[V1]\n" + VERSE + "[Coro2]\nF\nla\n[Estrofa1]\nF\nla", "V1:4, Coro2:1, Estrofa1:1"),
        ("[V2]\n" + INLINE + "[C1]\n[F]la", "V2:4, C1:1"),
        ("A: |: C | C | F | C | G | F |1. C | G :|2. C | C |\nB: |: F :| G |", "A:8, A:8=0, B:3"),
        ("{sov: Verse 1}\n[C]a\n{eov}\n[D]b\n{soc}\n[F]c\n{eoc}\n{chorus}", "Verse 1:1, Chorus:1, Chorus:1=1"),
        ("{sog}\nA | C | G |\nB | F |\n{eog}", "A:2, B:1"),
        ("[Verse]\nC\nla\n[Solo]\ne|--3--2--|\n[Outro]\nG", "Verse:1, Outro:1"),
    ],
)
def test_sections_are_kept(text, sections):
    assert sections_of(read_chart(text)) == sections


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Blues in A\nA7 D7 A7 E7 D7", "A major"),
        ("Key: G\nG C D G\nLamps along\nAb Db Eb Ab Db Eb Ab Db Eb Ab\nthe towpath", "G major"),
    ],
)
def test_a_stated_key_holds_where_the_song_starts_in_it(text, key):
    assert str(read_chart(text).key) == key


FLOWING = "Intro: Am\n\nVerse 1:\n[G]a\n\nPre-Chorus:\n[D]b\n\nChorus:\n[C]c\n\nVerse 2:\n[Em]d\n\nVerse 3:\nonly words"


@pytest.mark.parametrize(
    ("flow", "chords", "note"),
    [
        ("Flow: I V1 PC C V2 C C", "Am G D C Em C C", "gives the order"),
        ("Flow: Intro Verse 1 PC Cx2 v2 C x2 V3", "Am G D C C Em C C", "no chords, which is left out"),
        ("{flow: Chorus, (Repeat 2x), ----, Verse 2, Chorus 1}", "C C Em C", "the flow leaves out"),
        ("Flow: V1, (Softly), C, B, V2", "G C Em", "“(Softly)”, which is no section"),
        ("Flow: slow and steady", "Am G D C Em", "played as written"),
    ],
)
def test_a_flow_gives_the_order_of_the_sections(flow, chords, note):
    text = f"Lantern Row\n{flow}\n\n{FLOWING}"
    assert chords_of(text) == chords
    assert note in " ".join(interpret_chart(text).notes)


def test_a_flow_keeps_names_and_bars_without_one():
    chart = read_chart("{flow: C V C}\n[F]a\n{sov}\n[G]b\n{eov}\n[D]c\n{c: Chorus}\n{soc}\n[C]d\n{eoc}")
    assert (bars_of(chart), sections_of(chart)) == ("F | C | G | D | C", "Chorus:1, Verse:2, Chorus:1=0")
    with pytest.raises(MusicError, match="bars"):
        read_chart("Flow: " + "V x100 " * 60 + "\nVerse: C G")


def test_words_after_a_typed_ireal_link_are_not_chords():
    assert chords_of("irealbook://Tune=Anon=Bossa=C=n=[C   |G7   Z  Enjoy, Ed") == "C G7"


def test_every_line_says_what_it_was_taken_for():
    text = "Lantern Row\nKey: A\nCapo 2\nChords: G C D\n\n[Verse]\nG   C   Riff\nLamps\ne|--3--2--|\nD G\n[Bridge]"
    lines = report_lines(text.encode("utf-16"))
    assert [line.text for line in lines] == text.splitlines()
    roles = "header header header header blank section chords words tablature chords section"
    assert [line.role for line in lines] == roles.split()
    remarks = {line.number: line.remark for line in lines if line.remark}
    assert set(remarks) == {2, 3, 4, 7, 9, 11}
    assert "G major" in remarks[2] and "“Riff”" in remarks[7] and "left out" in remarks[11]
    assert "Line 7 has “Riff”" in " ".join(interpret_chart(text).notes)


def test_a_refused_chart_is_reported_at_the_line_at_fault():
    assert [bool(line.remark) for line in report_lines("C G\nF Xm7\nC")] == [False, True, False]
    assert report_lines("irealbook://Tune=Anon=Bossa=C=n=[C |G Z") == ()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, "utf-8")
            for text in ("CΔ Bø E♭° F♯", "Bø", "Cº", "C↓ G↓↑ 𝄆 D 𝄇", "茉莉花\nC G", "é\nC", "C → G – D…")
        ),
        *((text, "cp1252") for text in ("Bø E7", "C C#° Dm", "Canção\nCº G", "Für Élise – “live”\nAm E", "C – G – D")),
        ("C G\nAm F", "utf-16-le"),
        ("C G\nAm F", "utf-16"),
        ("Harbour Lights\nC G\nAm F", "utf-8-sig"),
    ],
)
def test_the_encoding_is_found(text, encoding):
    assert chart_text(text.encode(encoding)) == text


def test_words_in_another_old_encoding_leave_the_chords_whole():
    assert bars_of(read_chart_file("song", "Am Dm\nОй, мороз, мороз".encode("cp1251")).progression) == "Am | Dm"
