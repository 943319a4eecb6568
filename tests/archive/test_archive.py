"""Archives that are odd, damaged or too large. tests/system/test_moving_data.py takes a whole one to another site."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.musician import song
from generation.archive.models import ArchiveImport
from generation.archive.writing import archive_chunks
from generation.library.services import add_text
from generation.library.tasks import add_file
from generation.ml.styles.recipe import Recipe
from generation.music.charts import read_chart
from generation.practice.models import Drill
from generation.styles.models import Style
from generation.styles.services import save_style
from generation.styles.tasks import new_style

AWKWARD_NAME = '../<b>"Naïve"\n🎹'


def entries_of(member):
    with zipfile.ZipFile(io.BytesIO(b"".join(archive_chunks(member)))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture
def send(client_for, bob, run_jobs):
    """Import as bob, and return the page that he then sees."""

    def send(content, run=True):
        client = client_for(bob)
        page = client.post("/accounts/import/", {"archive": SimpleUploadedFile("archive.zip", content)})
        if run:
            run_jobs()
        return client.get(page.url).text if page.status_code == 302 else page.text

    return send


@pytest.fixture
def two_pieces(alice):
    return [add_text(alice.pk, "Dm7 G7 C", title)[0] for title in ("First", "Second")]


def test_an_archive_holds_nothing_of_other_members(two_pieces, bob):
    assert list(entries_of(bob)) == ["archive.json"]


def test_awkward_names_stay_text_and_inside_their_folder(alice, bob, send, run_jobs):
    piece = add_file(alice.pk, "song.mid", SimpleUploadedFile("song.mid", song(4)))
    run_jobs()
    alice.pieces.update(title=AWKWARD_NAME, filename=f"{AWKWARD_NAME}.mid")
    entries = entries_of(alice)
    assert f"pieces/{piece.pk}/b Naïve 🎹.mid" in entries
    send(zipped(entries))
    assert (bob.pieces.get().title, bob.pieces.get().read_original()) == (AWKWARD_NAME, song(4))
    assert not ArchiveImport.objects.get().file


def test_a_public_style_arrives_private_with_no_likes(alice, bob, send):
    style = new_style(alice, "Mine", Recipe((read_chart("Dm7 G7 C"),)))
    style.visibility, style.like_count = "public", 7
    save_style(style)
    entries = entries_of(alice)
    name = f"styles/{style.pk}.json"
    entries[name] = json.dumps(json.loads(entries[name]) | {"visibility": "public", "like_count": 7, "owner": alice.pk})
    send(zipped(entries))
    copy = Style.objects.get(owner=bob)
    assert (copy.visibility, copy.like_count, copy.trained) == ("private", 0, True) and copy.token != style.token


def test_results_for_chords_that_i_already_drill_join_my_drill(alice, bob, send):
    numbers = {"tonic": 0, "change": 0, "tries": 1, "right": 1, "seconds": 1, "fluency": 0.5, "hint": 0}
    for member, day in ((alice, "2025-01-01"), (bob, "2025-01-02")):
        drill = Drill.objects.create(owner=member, title="ii-V", progression_data=read_chart("Dm7 G7 C").to_dict())
        drill.results.create(day=day, **numbers)
    send(zipped(entries_of(alice)))
    assert bob.drills.get().results.count() == 2


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        ('"title": "First"', '"title": ' + json.dumps("x" * 500)),
        ('"title": "First"', '"name": "First"'),
        ('["G:7", 4.0]', '["G:7", 1e15]'),
        ('["G:7", 4.0]', '["G:7", NaN]'),
        ('["G:7", 4.0]', '["G:7", -4]'),
        ('["G:7", 4.0]', '["H:9000", 4.0]'),
        ('"confidence": [', '"confidence": [1, '),
        ('"version": ', '"version": 99'),
        ('"created": "', '"created": "some day'),
        ("{", "[" * 100_000),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_row_is_reported_and_spoils_no_other(alice, bob, two_pieces, send, sound, damaged):
    entries, name = entries_of(alice), f"pieces/{two_pieces[0].pk}.json"
    assert sound in entries[name].decode()
    entries[name] = entries[name].decode().replace(sound, damaged)
    page = send(zipped(entries))
    assert "1 could not be imported" in page and name in page
    assert [piece.title for piece in bob.pieces.all()] == ["Second"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"MThd", "not an archive"),
        (zipped({"notes.txt": "C F G"}), "not an archive"),
        (zipped({"archive.json": '{"version": 2, "bio": ""}'}), "newer release"),
        (zipped({"archive.json": '{"version": 1, "bio": ""}', "pieces/1.json": " " * 3_000_000}), "far more than"),
    ],
    ids=["not a zip", "another zip", "newer", "unpacks to too much"],
)
def test_what_is_no_usable_archive_is_refused_at_once(send, settings, content, words):
    settings.STORAGE_QUOTA_BYTES = 1_000_000
    assert words in send(content, run=False)
    assert not ArchiveImport.objects.exists()


def test_an_import_stops_at_the_quota_and_carries_on_when_there_is_room(alice, bob, send, settings):
    pieces = [add_text(alice.pk, "Dm7 G7 C", title)[0] for title in ("First", "Second")]
    kept = add_text(bob.pk, "C F G", "Kept")[0]
    room = pieces[0].stored_bytes * 3 // 2
    bob.pieces.filter(pk=kept.pk).update(stored_bytes=settings.STORAGE_QUOTA_BYTES - room)
    content = zipped(entries_of(alice))
    assert "storage is full" in send(content) and bob.pieces.count() == 2
    kept.delete()
    assert "1 item was here already" in send(content) and bob.pieces.count() == 2
