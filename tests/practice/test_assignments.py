import csv
import io
import zipfile

import pytest

from generation.archive.reading import Importer
from generation.archive.writing import archive_chunks
from generation.practice.models import Assignment, Enrolment, PlayLog
from tests.styles.made import PRIVATE_TITLE, make_piece

ALONG, DRILL = "/ws/along/", "/ws/drill/"
TERMS = {"title": "Week 1", "mode": "along", "first": 2, "last": 4, "tempo": 90, "tonics": [0, 5], "groove": "swing"}
NEW = "/practice/assignments/new/?chords=C+Dm7+G7+Cmaj7+F"


def assign(client, url=NEW, **terms):
    assert client.post(url, TERMS | terms).status_code == 302
    return Assignment.objects.latest("pk")


def opening(assignment, **more):
    return {"type": "open", "source": {"assignment": assignment.token, **more}}


def chorus(token, marks=("on time", "late", "wrong"), **more):
    return {"type": "chorus", "first": 2, "last": 4, "tonic": 0, "tempo": 90, "marks": marks, "token": token} | more


def lines(client, assignment):
    content = client.get(f"{assignment.get_absolute_url()}csv/").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content)))


def test_the_teacher_sees_only_what_was_agreed_and_played_as_set(client_for, talk, alice, bob):
    teacher, student = client_for(alice), client_for(bob)
    assignment = assign(teacher)
    assert student.get(assignment.practice_url).url == assignment.link
    assert "<b>alice</b> will see" in student.get(assignment.link).text
    talk(ALONG, opening(assignment), chorus("unagreed"), member=bob)
    assert not lines(teacher, assignment)

    student.post(assignment.link, {"name": "Bob"})
    played = [chorus("a"), chorus("a"), chorus("slow", tempo=60), chorus("key", tonic=3), chorus("p", preview=True)]
    talk(ALONG, opening(assignment), *played, opening(assignment, alone=1), chorus("alone"), member=bob)
    found = [
        [line[name] for name in ("bar", "to", "tries", "right", "late", "wrong")] for line in lines(teacher, assignment)
    ]
    assert list(map(" ".join, found)) == ["2 Dm7 1 1 0 0", "3 G7 1 0 1 0", "4 Cmaj7 1 0 0 1"]
    assert "1 late" in teacher.get(assignment.get_absolute_url()).text

    student.post(f"/practice/enrolments/{bob.enrolments.get().pk}/withdraw/")
    assert not lines(teacher, assignment) and bob.playlogs.exists()


def test_an_assigned_drill_keeps_to_its_bars_and_keys(client_for, talk, alice, bob):
    assignment = assign(client_for(alice), mode="drill")
    client_for(bob).post(assignment.link, {"name": "Bob"})
    deal = {"type": "round", "order": "fifths", "seed": 0, "turn": 1}
    skip = {"type": "answer", "chord": "C:7", "tonic": 5, "change": 1, "gave_up": "skipped", "token": "a"}
    _, dealt, *_ = talk(DRILL, opening(assignment, first=3, tonic="E"), deal, skip, skip, member=bob)
    assert dealt["lap"] == [0, 5] and [step["symbol"] for step in dealt["steps"]] == ["Gm7", "C7", "Fmaj7"]
    assert [line["skipped"] for line in lines(client_for(alice), assignment)] == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1", "'=1+1"), ("007", "'007"), ("a;@b", "a;'@b"), ('Zoë "Z", jr', None)]
)
def test_names_stay_text(client_for, alice, bob, name, cell):
    assignment = assign(client_for(alice))
    client_for(bob).post(assignment.link, {"name": name})
    assert lines(client_for(alice), assignment)[0]["student"] == (cell or name)


def test_a_link_shows_neither_the_pieces_title_nor_its_melody_and_takes_no_visitor(client_for, alice):
    assignment = assign(client_for(alice), f"/practice/assignments/new/?piece={make_piece(alice).pk}")
    visitor = client_for(None)
    pages = [visitor.post(assignment.link, {"name": "Eve"}), visitor.get(f"{assignment.practice_url}&alone=1")]
    assert not any(PRIVATE_TITLE in page.text for page in pages) and not Enrolment.objects.exists()
    assert not assignment.progression.melody
    alice.is_active = False
    alice.save()
    assert visitor.get(assignment.link).status_code == 404


def test_bars_that_are_not_there_are_refused_and_nothing_typed_is_lost(client_for, alice):
    page = client_for(alice).post(NEW, TERMS | {"last": 9}).text
    assert "Choose bars from 1 to 5" in page and 'value="Week 1"' in page


def test_the_day_keeps_the_fastest_clean_tempo_for_members_and_visitors(talk, alice):
    start, clean = {"type": "open", "source": {"chords": "Dm7 G7 C"}}, ["on time"] * 3
    played = [chorus("a", clean, tempo=100), chorus("b", clean), chorus("b", clean), chorus("c", tempo=140)]
    for member in (None, alice):
        (stint,) = talk(ALONG, start, *played, member=member)[-1]["stints"]
        assert (stint["choruses"], stint["clean"], stint["tempo"]) == (3, 2, 100)
    assert talk(ALONG, start, member=alice)[0]["stints"] == [stint] and PlayLog.objects.count() == 1


def test_the_new_rows_travel_in_archives_and_go_with_their_owner(client_for, talk, alice, bob, charlie):
    assignment = assign(client_for(alice))
    client_for(bob).post(assignment.link, {"name": "Bobby Tables"})
    talk(ALONG, opening(assignment), chorus("a"), member=bob)
    for member in (alice, bob):
        archive = zipfile.ZipFile(io.BytesIO(b"".join(archive_chunks(member))))
        assert any(b"Bobby" in archive.read(name) for name in archive.namelist()) == (member == bob)
        importer = Importer(archive, charlie)
        for entry in importer.entries():
            importer.add(*entry)
        assert not importer.problems
    assert charlie.assignments.get().token != assignment.token and charlie.playlogs.get().log == bob.playlogs.get().log
    assert charlie.enrolments.get().summary == "1 of 3 changes right" and assignment.enrolments.count() == 1
    bob.delete()
    assert not assignment.enrolments.exists()


def test_a_teacher_who_is_signed_out_is_led_to_sign_in_for_the_table(client_for, alice):
    table = assign(client_for(alice)).get_absolute_url()
    assert client_for(None).get(table).url == f"/accounts/login/?next={table}"
