import pytest

from generation.music.briefs import Brief
from generation.music.errors import MusicError
from generation.music.song_forms import parse_form, write_form
from generation.music.words import understand

EXAMPLE = {"measures": 8, "energy": "high", "complexity": "high", "tonic": "D", "mode": "major"}


@pytest.mark.parametrize(
    "text",
    [
        "8 bars, high energy, fairly complex, D major",
        "EIGHT BARS; HIGH-ENERGY; COMPLEX; D MAJOR.",
        "\ufeff８ bars,\u00a0high energy,\r\nfairly complex,\td maj",
        "bars: 8 energy: high complexity=high key: D major",
        "Please write an eight-bar progression in D major that is energetic and lush",
    ],
)
def test_one_request_however_it_is_typed(text):
    understood = understand(text)
    assert (understood.settings, understood.problems, understood.ignored) == (EXAMPLE, [], [])


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("B♭ minor", {"tonic": "Bb", "mode": "minor"}),
        ("BB MINOR", {"tonic": "Bb", "mode": "minor"}),
        ("f sharp minor", {"tonic": "F#", "mode": "minor"}),
        ("F#m", {"tonic": "F#", "mode": "minor"}),
        ("in E flat", {"tonic": "Eb"}),
        ("in a minor", {"tonic": "A", "mode": "minor"}),
        ("in a minor key", {"mode": "minor"}),
        ("I am in a hopeful mood", {"mood": "hopeful"}),
        ("thirty-two measures of 6/8 at 72", {"measures": 32, "meter": "6/8", "tempo": 72}),
        ("a slow waltz", {"tempo": 68, "groove": "waltz"}),
        ("waltz in 6/8", {"groove": "waltz", "meter": "6/8"}),
        ("12-bar blues", {"measures": 12, "genre": "blues"}),
        ("jazz with a hip hop beat", {"genre": "jazz", "groove": "hip-hop"}),
        ("soul groove", {"groove": "soul"}),
        ("not too complex, slightly energetic", {"complexity": "low", "energy": "medium"}),
        ("not too much energy", {"energy": "low"}),
        ("with major sevenths", {"complexity": "medium"}),
        ("bass but no drums", {"bass": True, "drums": False}),
        ("without bass or drums", {"bass": False, "drums": False}),
        ("a loop, seed 7, 2 takes, 96bpm", {"ending": "loop", "seed": 7, "takes": 2, "tempo": 96}),
        ("open ending", {"ending": "open"}),
        ("I don't want drums", {"drums": False}),
        ("I don’t need any bass or drums", {"bass": False, "drums": False}),
        ("leave out the drums", {"drums": False}),
        ("slow ballad at 60 bpm", {"groove": "ballad", "tempo": 60}),
        ("Eb soul", {"tonic": "Eb", "genre": "soul"}),
        ("soul, F#", {"tonic": "F#", "genre": "soul"}),
        ("G country", {"tonic": "G", "genre": "country"}),
        ("A sad R&B loop", {"mood": "sad", "genre": "soul", "ending": "loop"}),
        ("dark trap beat", {"mood": "dark", "groove": "trap"}),
        ("funk in E dorian", {"groove": "funk", "tonic": "E", "mode": "dorian"}),
        ("a mixolydian vamp", {"mode": "mixolydian", "ending": "loop"}),
        ("in a dorian", {"tonic": "A", "mode": "dorian"}),
        ("a pop song with a bridge", {"genre": "pop", "form": "song"}),
        ("a 64-bar rock song", {"measures": 64, "genre": "rock", "form": "song"}),
        ("Write a bridge for my song", {"form": "Bridge"}),
        ("32 bar AABA jazz", {"form": "AABA", "genre": "jazz"}),
        ("solo piano", {}),
        ("a twelve-bar in E", {"form": "twelve-bar", "tonic": "E"}),
        ("a B section for my tune", {"form": "Bridge"}),
    ],
)
def test_phrases(text, settings):
    assert understand(text).settings == settings


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("intro, verse, pre-chorus, chorus, bridge", "Intro:4 Verse:8 Pre-chorus:4 Chorus:8 Bridge:8"),
        ("A song with an intro, then a 16-bar verse and a chorus x2 in D", "Intro:4 Verse:16 Chorus:8 Chorus:8"),
        ("VERSE 1 / CHORUS / VERSE 2 / CHORUS at 90 bpm", "Verse:8 Chorus:8 Verse:8 Chorus:8"),
        ("intro:2 verse:12\npre chorus (2 bars) -> chorus 16", "Intro:2 Verse:12 Pre-chorus:2 Chorus:16"),
        ("intro-verse-pre-chorus-chorus", "Intro:4 Verse:8 Pre-chorus:4 Chorus:8"),
        ("verse-chorus form", "Intro:4 Verse:8 Chorus:8 Verse:8 Chorus:8 Outro:4"),
        ("a chorus in G, 16 bars", "Chorus:16"),
        ("blues: intro, verse, verse", "Intro:4 Verse:12 Verse:12"),
        ("a jazz song", "A:8 A:8 B:8 A:8"),
        ("a 52-bar song", "Intro:4 Verse:8 Chorus:8 Verse:8 Chorus:8 Bridge:8 Chorus:8"),
    ],
)
def test_forms(text, form):
    understood = understand(text)
    assert (Brief.filled(**understood.settings).form, understood.problems, understood.ignored) == (form, [], [])


def test_what_cannot_be_used_is_shown_back():
    understood = understand("not jazz, 8 bars like Radiohead, 16 bars, 4/5, 2.5 takes")
    assert understood.settings == {"measures": 8}
    assert understood.ignored == ["not jazz", "Radiohead"]
    assert len(understood.problems) == 3 and "“16 bars” disagrees with “8 bars”" in understood.problems[-1]


def test_a_long_text_is_refused():
    with pytest.raises(MusicError, match="at most 500"):
        understand("8 bars " * 100)


@pytest.mark.parametrize(
    "text",
    [
        "[Intro] [Verse 1: 16] [Chorus]",
        "[Intro][Verse:16][Chorus]",
        "1. Intro\r\n2. Verse 1 - 16 bars\r\n3. Chorus",
        "- intro\n- verse (16 bars)\n- chorus",
        "intro + verse:16 & chorus",
    ],
)
def test_sections_pasted_from_a_lyric_sheet_or_a_list_are_one_form_in_either_box(text):
    read = understand(text)
    assert (read.problems, read.ignored) == ([], [])
    for form in (text, read.settings["form"]):
        assert write_form(parse_form(form)).lower() == "intro:4 verse:16 chorus:8"


def test_a_guitar_solo_is_one_section():
    assert write_form(parse_form("chorus, guitar solo:4")) == "chorus:8 guitar-solo:4"


@pytest.mark.parametrize(
    ("text", "sections"), [("[Verse] [Chorus]", 2), ("verse chorus bridge", 3), ("verse-chorus", 6)]
)
def test_a_list_of_sections_is_not_taken_for_the_usual_form_of_that_name(text, sections):
    assert len(parse_form(text)) == len(parse_form(understand(text).settings["form"])) == sections
