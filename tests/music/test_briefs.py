import pytest

from generation.music.briefs import Brief
from generation.music.characters import GENRES, MOODS
from generation.music.errors import MusicError
from generation.music.grooves import GROOVES
from generation.music.song_forms import MAX_BARS, parse_form, song_of_length, write_form


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"genre": "pop", "ending": "loop", "drums": True}),
        ({"genre": "soul"}, {"groove": "soul"}),
        ({"genre": "blues"}, {"measures": 12, "groove": "shuffle"}),
        ({"groove": "waltz"}, {"meter": "3/4"}),
        ({"mood": "dark", "groove": "trap"}, {"key": "C minor", "genre": "hip-hop", "tempo": 126}),
        ({"mood": "sad", "tonic": "E"}, {"key": "E minor", "groove": "ballad", "tempo": 58}),
        ({"mood": "sad", "key": "E", "tempo": 99, "genre": "jazz"}, {"key": "E major", "groove": "swing", "tempo": 99}),
        ({"form": "twelve-bar"}, {"genre": "blues", "measures": 12, "ending": "resolve"}),
        ({"form": "song", "measures": 8}, {"measures": 64}),
    ],
)
def test_what_is_left_open_is_filled_in(given, expected):
    brief = Brief.filled(**given)
    assert {name: getattr(brief, name) for name in expected} == expected


def test_every_genre_has_a_song_and_no_two_moods_are_the_same():
    assert all(len(Brief.filled(genre=genre, form="song").parts) > 3 for genre in GENRES)
    briefs = [Brief.filled(mood=mood) for mood in MOODS]
    assert len({(brief.key, brief.groove, brief.tempo, brief.adventure) for brief in briefs}) == len(MOODS)
    assert all(groove in GROOVES for each in (*GENRES.values(), *MOODS.values()) for groove in each.grooves)


def test_every_genre_has_a_groove_of_its_own():
    assert len({Brief.filled(genre=genre).groove for genre in GENRES}) == len(GENRES)


def test_a_song_of_any_length_has_that_length_and_its_form_reads_back():
    for bars in range(16, MAX_BARS + 1):
        parts = parse_form(song_of_length(bars))
        assert sum(part.bars for part in parts) == bars and parse_form(write_form(parts)) == parts


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("a:8 a:8 b:8 a:8", "a:8 a:8 b:8 a:8"),
        ("A A B A", "A:8 A:8 B:8 A:8"),
        ("\ufeffVerse : 8,\u00a0CHORUS:4\r\nverse", "Verse:8 CHORUS:4 Verse:8"),
        ("Strophe:6 Refrão：８", "Strophe:6 Refrão:8"),
        ("12 bar blues", "Blues:12"),
    ],
)
def test_forms_as_they_are_typed(text, form):
    assert write_form(parse_form(text)) == form


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" , ", "Name the form's sections"),
        ("verse:-4", "Cannot read"),
        ("verse:2.5", "Cannot read"),
        ("verse:65", "from 1 to 64"),
        ("verse:1 x999999999999", "at most 64 sections"),
        ("verse " * 500, "at most 1,000 characters"),
    ],
)
def test_a_bad_form_names_its_cause(text, cause):
    with pytest.raises(MusicError, match=cause):
        parse_form(text)
