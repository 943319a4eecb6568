"""MusicXML as a lead sheet: its melody, its form and the parts of the standard that programs really write."""

import re

import pytest

from generation.music.charts import interpret_chart, read_chart
from tests.music.chart_samples import bars_of, harmony, musicxml, rest, sections_of

C, D, E, F, G, A = (harmony(step, "major") + rest(4) for step in "CDEFGA")
OPEN, CLOSE = (
    '<barline location="left"><repeat direction="forward"/></barline>',
    '<barline><repeat direction="backward"/></barline>',
)
TWO_BARS_AGAIN = (
    '<attributes><measure-style><measure-repeat type="start">2</measure-repeat></measure-style></attributes>'
)
TIE = '<tie type="start"/>'


def note(name, quarters, more="", alter=0):
    pitch = f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[1]}</octave></pitch>"
    return f"<note>{pitch}<duration>{2 * quarters}</duration>{more}</note>"


def sign(content):
    return f"<direction><direction-type>{content}</direction-type></direction>"


def words(text):
    return sign(f"<words>{text}</words>")


def ending(numbers):
    return f'<barline location="left"><ending number="{numbers}" type="start"/></barline>'


def test_the_melody_goes_through_a_pickup_ties_and_endings():
    chord = harmony("C", "major")
    score = musicxml(
        note("G4", 1),
        OPEN + chord + note("C5", 2) + note("E5", 2, TIE),
        ending("1") + note("E5", 3) + note("G4", 1) + CLOSE,
        ending("2") + note("E5", 1) + note("C5", 1, alter=-1) + rest(2),
    )
    chart = read_chart(score)
    assert chart.bar_lengths == (1,)
    assert chart.melody == ((0, 1, 67), (1, 2, 72), (3, 5, 76), (8, 1, 67), (9, 2, 72), (11, 3, 76), (14, 1, 71))


def test_only_the_top_of_the_first_voice_is_the_melody():
    grace = "<note><grace/><pitch><step>B</step><octave>5</octave></pitch></note>"
    alto = "<backup><duration>8</duration></backup>" + note("A5", 4, "<voice>2</voice>")
    first = harmony("C", "major") + grace + note("C4", 2) + note("E4", 2, "<chord/>") + note("D4", 2) + alto
    chart = read_chart(musicxml(first, note("B4", 2, "<notehead>slash</notehead>") + note("F4", 2, "<cue/>")))
    assert chart.melody == ((0, 2, 64), (2, 2, 62))


def test_the_tune_is_taken_from_the_sung_part():
    sung = musicxml(note("E4", 4, "<lyric><text>la</text></lyric>"))
    piano = musicxml(harmony("C", "major") + note("G5", 4)).partition('<part id="P1">')[2]
    chart = read_chart(sung.replace("</score-partwise>", f'<part id="P2">{piano}'))
    assert (bars_of(chart), chart.melody) == ("C", ((0, 4, 64),))


def test_a_tune_alone_has_no_chords_and_is_in_the_key_of_its_notes():
    tune = [note("E4", 2) + note("G4", 2), note("B4", 2) + note("D4", 2, alter=1), note("E4", 4)]
    chart, notes = interpret_chart(musicxml(*tune, key="<fifths>1</fifths><mode>major</mode>"))
    assert (bars_of(chart), len(chart.melody), str(chart.key)) == ("N.C. | ~ | ~", 5, "E minor")
    assert "only its melody" in notes[-1]


def test_a_major_tune_that_opens_on_its_relative_minor_stays_major():
    minor = harmony("A", "minor") + rest(4)
    assert str(read_chart(musicxml(minor, minor, F, G, harmony("C", "major") + note("C5", 4))).key) == "C major"


@pytest.mark.parametrize(
    ("measures", "bars"),
    [
        ((C, ending("1, 2") + D + CLOSE, ending("3") + E), "C D C D C E"),
        ((C, ending("1") + D + CLOSE, ending("2,3") + E + CLOSE, ending("4") + F), "C D C E C E C F"),
        ((C, ending("1, 2") + D + CLOSE, E), "C D C D C E"),
        ((C, ending("1") + D + CLOSE, ending("3") + E), "C D C D C E"),
        ((C, ending("1") + D + words("D.C."), ending("2") + E), "C D C E"),
        ((harmony("G", "major") + rest(1), C, D + CLOSE), "G:1 C D C D"),
        ((C, D + words("Play 3 times") + CLOSE), "C D C D C D"),
        ((C + CLOSE, D + words("(fine)"), E + words("Da Capo al Fine")), "C C D E C D"),
        ((C + CLOSE.replace("/>", ' after-jump="yes"/>'), D + words("Fine"), E + words("D.C.")), "C C D E C C D"),
        ((C, '<barline location="left"><segno/></barline>' + D + words("Fine"), E + words("D. S. al fine")), "C D E D"),
        ((C + words("To Coda"), D + words("D.C. al Coda"), words("Coda") + E), "C D C E"),
        ((C + words("al Coda"), D + words("D.C.alCoda"), E), "C D C E"),
        ((C, sign("<coda/>") + D, E + words("D.C. al Coda"), sign("<coda/>") + F), "C D E C F"),
        (
            (sign("<segno/>") + C + sign("<coda/>"), D + sign("<words>D.S. al</words><coda/>"), sign("<coda/>") + E),
            "C D C E",
        ),
        (
            (
                C,
                D,
                TWO_BARS_AGAIN + rest(4),
                rest(4),
            ),
            "C D C D",
        ),
        ((C, words("A DC-10 flies") + D, words("G7(b9)") + rest(4), words("B") + rest(4)), "C D G7b9 ~"),
    ],
)
def test_the_form_is_played_out(measures, bars):
    assert bars_of(read_chart(musicxml(*measures))) == bars.replace(" ", " | ")


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        ("<function>V</function><kind>dominant</kind>", "G7"),
        ("<function>ii7</function><kind>none</kind>", "Dm7"),
        ("<function>V</function><kind>dominant</kind><function>V</function><kind>major</kind>", "D7"),
        ("<numeral><numeral-root>7</numeral-root><numeral-alter>-1</numeral-alter></numeral><kind>major</kind>", "Bb"),
        (
            "<numeral><numeral-root>7</numeral-root><numeral-key><numeral-fifths>1</numeral-fifths>"
            "<numeral-mode>harmonic minor</numeral-mode></numeral-key></numeral><kind>diminished</kind>",
            "D#dim",
        ),
        ("<root><root-step>G</root-step></root><kind>dominant</kind><inversion>3</inversion>", "G7/F"),
        ("<root><root-step>F</root-step></root><kind>maj69</kind>", "F6/9"),
    ],
)
def test_each_way_to_name_a_chord(inside, expected):
    alternate = harmony("A", "minor").replace("<harmony>", '<harmony type="alternate">')
    assert (
        bars_of(read_chart(musicxml(f"<harmony>{inside}</harmony>{alternate}{rest(4)}", C, C))) == f"{expected} | C | C"
    )


def test_a_metronome_mark_and_a_composite_meter():
    time = "<beats>2</beats><beat-type>4</beat-type><beats>3</beats><beat-type>8</beat-type>"
    mark = sign("<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute></metronome>")
    chart = read_chart(musicxml(f"<attributes><time>{time}</time></attributes>{mark}{harmony('C', 'major')}"))
    assert (str(chart.meter), chart.tempo) == ("7/8", 90)


def test_rehearsal_marks_and_words_name_the_sections():
    a, b = sign("<rehearsal>A</rehearsal>"), words("CHORUS:")
    score = musicxml(a + C, D + words("To Coda"), b + F, G + words("D.C. al Coda"), sign("<coda/>") + A)
    assert sections_of(read_chart(score)) == "A:2, Chorus:2, A:2=0, Coda:1"


def test_a_score_with_no_time_signature_takes_the_length_of_its_bars():
    waltz = musicxml(*[harmony("C", "major") + rest(3)] * 3)
    chart = read_chart(re.sub("<time>.*</time>", "", waltz))
    assert (str(chart.meter), chart.bar_lengths) == ("3/4", ())
