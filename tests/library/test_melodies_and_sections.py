import json

import pytest
from django.urls import reverse

from generation.library import melodies
from generation.library.models import Piece
from generation.library.services import add_text
from generation.music.midi.lines import NO_MELODY, OWN_MELODY
from tests.library.steps import cells, correct, state_of
from tests.midi_files import ODE, blocks, line, meta, midi

HIGH = [(pitch + 12, 0.5) for pitch in (60, 64, 67, 72) * 8]
SONG = midi(blocks("C G Am C"), line(ODE, channel=1), line(HIGH, channel=2))


def send(client, name, body, *args):
    return client.post(reverse(name, args=args), body, content_type="application/json")


def edit(client, piece, notes, **fields):
    state = client.get(reverse("piece_melody", args=[piece.pk])).context["state"]
    body = {"notes": notes, "origin": state["origin"], "based_on": state["revision"], **fields}
    return send(client, "piece_melody_save", body, piece.pk)


def music(piece):
    return Piece.objects.get(pk=piece.pk).progression


def pitches(piece):
    return [note.pitch for note in music(piece).melody]


def sections(piece):
    return [(section.name, section.start, section.end, section.repeats) for section in music(piece).sections]


@pytest.fixture
def song(upload):
    upload({"song.mid": SONG})
    return Piece.objects.get()


def test_a_tune_alone_is_offered_harmonising_and_stays_out_of_what_needs_chords(upload, client):
    page = upload({"hook.mid": midi(line(ODE))}).text
    piece = Piece.objects.get()
    assert ">Harmonise</a>" in page
    assert "Drill it" not in page
    assert (piece.key, piece.bars, list(Piece.objects.with_chords())) == ("C major", 4, [])
    assert "A tune with no chords yet" in client.get(reverse("library")).text
    upload({"again.mid": client.get(reverse("piece_export", args=[piece.pk, "mid"])).content})
    assert music(Piece.objects.first()).melody == music(piece).melody
    assert cells(correct(client, piece, "split", beat=4).json())[1] == ["N.C."]
    assert correct(client, piece, "chord", beat=4, text="G7").json()["has_chords"]


def test_another_track_or_none_can_be_the_melody(client, song, run_jobs):
    assert pitches(song) == [pitch for pitch, _ in ODE]
    for source, expected in ((2, HIGH), (NO_MELODY, []), ("", ODE)):
        assert "job" in correct(client, song, "melody", track=source).json()
        run_jobs()
        assert pitches(song) == [pitch for pitch, _ in expected]
    assert correct(client, song, "melody", track=9).status_code == 400
    assert correct(client, song, "melody", track=OWN_MELODY).status_code == 400


def test_an_edited_melody_outlasts_corrections_analysis_and_trying_another_track(client, song, run_jobs):
    notes = [[0, 1 / 3, 70], [1 / 3, 2 / 3, 72], [6.5, 3, 74]]
    assert edit(client, song, notes).status_code == 200
    correct(client, song, "chord", beat=4, text="Em")
    correct(client, song, "meter", text="3/4")
    correct(client, song, "leave_out", track=2)
    client.post(reverse("piece_analyze", args=[song.pk]))
    run_jobs()
    assert list(map(list, music(song).melody)) == notes
    for source in (2, OWN_MELODY):
        correct(client, song, "melody", track=source)
        run_jobs()
    assert list(map(list, music(song).melody)) == notes


def test_notes_before_and_after_a_chart_give_it_a_pickup_and_more_bars(client, alice):
    (piece,) = add_text(alice.pk, "Verse:\n| C | G |")
    edit(client, piece, [[-1, 1, 67], [0, 4, 72], [9, 1, 74]])
    assert music(piece).bar_lines == (0, 1, 5, 9, 13)
    assert cells(state_of(client, piece)) == [["N.C."], ["C"], ["G"], ["N.C."]]
    assert sections(piece) == [("Verse", 1, 9, None)]
    assert cells(correct(client, piece, "chord", beat=9, text="F").json()) == [["N.C."], ["C"], ["G"], ["F"]]
    edit(client, piece, [[1, 4, 72]])
    assert (music(piece).melody[0].start, cells(state_of(client, piece))[:2]) == (0, [["C"], ["G"]])


def test_a_recording_becomes_a_piece_with_a_key_and_its_pickup_can_be_set(client):
    starts = [sum(beats for _, beats in ODE[:place]) for place in range(len(ODE))]
    played = [[4 + start + 0.05, 0.9 * beats, pitch + 2] for start, (pitch, beats) in zip(starts, ODE, strict=True)]
    notes = send(client, "melody_write_down", {"notes": played}).json()["notes"]
    assert [note[0] - 4 for note in notes] == starts
    send(client, "melody_create", {"notes": notes, "title": "Joy", "tempo": 120})
    piece = Piece.objects.get()
    assert (piece.title, piece.key, piece.bars, piece.is_tune, music(piece).tempo) == ("Joy", "D major", 4, True, 120)
    for pickup, lines in ((1, (0, 1, 5)), (0.5, (0, 0.5, 4.5)), (0, (0, 4, 8))):
        state = edit(client, piece, list(map(list, music(piece).melody)), pickup=pickup).json()["state"]
        assert (tuple(state["bar_lines"][:3]), state["notes"][0][0], len(state["notes"])) == (lines, 0, len(ODE))


def test_a_stale_page_cannot_overwrite_a_melody_unless_it_insists(client, song):
    edit(client, song, [[0, 1, 60]])
    stale = send(client, "piece_melody_save", {"notes": [[0, 1, 65]]}, song.pk)
    assert (stale.status_code, pitches(song)) == (409, [60])
    assert send(client, "piece_melody_save", {"notes": [[0, 1, 60]]}, song.pk).status_code == 200
    send(client, "piece_melody_save", {"notes": [[0, 1, 65]], "based_on": stale.json()["revision"]}, song.pk)
    assert pitches(song) == [65]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"notes": []}, "at least one note"),
        ({"notes": [[n / 2, 0.5, 60] for n in range(melodies.MAX_NOTES + 1)]}, "limit of 5,000 notes"),
        ({"notes": [[0, 1, 60], [9000, 1, 60]]}, "4,000 beats"),
        ({"notes": [[-9000, 1, 60]]}, "4,000 beats"),
        ({"notes": [[0, 1, 200]]}, "cannot be read"),
        ({"notes": [[0, 1, 60]], "meter": "1/32"}, "meters"),
    ],
)
def test_an_unusable_melody_is_refused_with_its_cause(client, body, cause):
    response = send(client, "melody_create", body)
    assert (response.status_code, Piece.objects.count()) == (400, 0)
    assert cause in response.json()["error"]


def test_sections_can_be_named_and_outlast_a_new_analysis_and_an_export(client, upload, run_jobs):
    upload({"song.mid": midi([meta(0, "marker", text="Intro")], blocks("F G C Am C Am"))})
    piece = Piece.objects.get()
    assert sections(piece) == [("Intro", 0, 24, None)]
    marks = [[4.9, "Verse\n1"], [9.6, "Verse 2"], [0, ""]]
    assert correct(client, piece, "sections", sections=json.dumps(marks)).json()["settings"]["named_sections"]
    client.post(reverse("piece_analyze", args=[piece.pk]))
    run_jobs()
    assert sections(piece) == [("Verse 1", 8, 16, None), ("Verse 2", 16, 24, 0)]
    upload({"again.mid": client.get(reverse("piece_export", args=[piece.pk, "mid"])).content})
    assert (sections(Piece.objects.first()), Piece.objects.first().opening) == (sections(piece), "F G C Am C Am")
    assert correct(client, piece, "sections", sections=json.dumps([[0, "x" * 61]])).status_code == 400
    correct(client, piece, "sections", sections="")
    assert sections(piece) == [("Intro", 0, 24, None)]


def test_a_piece_from_the_first_release_gets_its_melody_and_sections_and_keeps_its_chords(client, song, run_jobs):
    (typed,) = add_text(song.owner_id, "Chorus:\n| C | G |")
    for piece in (song, typed):
        stored = piece.analysis_data["progression"]
        stored["spans"][0][0] = "E:7"
        for document, names in ((stored, ("melody", "sections")), (piece.analysis_data, ("melody_from",))):
            document["version"] = 1
            for name in names:
                del document[name]
        piece.packed_notes = b""
        piece.save()
        assert "Looking for its melody" in client.get(piece.get_absolute_url()).text
        run_jobs()
        assert "Looking for its melody" not in client.get(piece.get_absolute_url()).text
        assert cells(state_of(client, piece))[0] == ["E7"]
    assert pitches(song) == [pitch for pitch, _ in ODE]
    assert sections(typed) == [("Chorus", 0, 8, None)]


def test_a_melody_that_could_not_be_saved_is_refused_before_it_is_edited(song, client, monkeypatch):
    monkeypatch.setattr(melodies, "MAX_NOTES", 5)
    assert "too long to edit" in client.get(reverse("piece_melody", args=[song.pk]), follow=True).text
