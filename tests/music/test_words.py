import pytest

from generation.music.errors import MusicError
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
        ("a slow waltz", {"tempo": 68, "groove": "waltz", "meter": "3/4"}),
        ("waltz in 6/8", {"groove": "waltz", "meter": "6/8"}),
        ("12-bar blues", {"measures": 12, "genre": "blues", "groove": "swing"}),
        ("jazz with a hip hop beat", {"genre": "jazz", "groove": "hip-hop"}),
        ("soul groove", {"groove": "soul", "genre": "soul"}),
        ("not too complex, slightly energetic", {"complexity": "low", "energy": "medium"}),
        ("not too much energy", {"energy": "low"}),
        ("with major sevenths", {"complexity": "medium"}),
        ("bass but no drums", {"bass": True, "drums": False}),
        ("without bass or drums", {"bass": False, "drums": False}),
        ("a loop, seed 7, 2 takes, 96bpm", {"ending": "loop", "seed": 7, "takes": 2, "tempo": 96}),
        ("open ending", {"ending": "open"}),
    ],
)
def test_phrases(text, settings):
    assert understand(text).settings == settings


def test_what_cannot_be_used_is_shown_back():
    understood = understand("not jazz, 8 bars like Radiohead, 16 bars, 4/5, 2.5 takes")
    assert understood.settings == {"measures": 8}
    assert understood.ignored == ["not jazz", "Radiohead"]
    assert len(understood.problems) == 3 and "“16 bars” disagrees with “8 bars”" in understood.problems[-1]


def test_a_long_text_is_refused():
    with pytest.raises(MusicError, match="at most 500"):
        understand("8 bars " * 100)
