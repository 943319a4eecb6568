from urllib.parse import quote

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from generation.core.models import Job
from generation.library import tasks
from generation.library.models import Piece
from generation.library.services import save_progression
from generation.library.views.listing import PAGE_SIZE
from generation.music.charts import read_chart
from generation.music.midi.events import MAX_BYTES
from generation.music.midi.performance import read_midi
from tests.library.steps import cells, correct, state_of
from tests.midi_files import AWKWARD, blocks, meta, midi

SONG = midi(blocks("C Am F G"))
CLASHING = midi([meta(0, "track_name", name="Keys"), *blocks("C Am F G")], blocks("F# F# F# F#", channel=1))


@pytest.fixture
def piece(upload):
    upload({"song.mid": SONG})
    return Piece.objects.get()


def test_an_upload_is_read_and_kept_untouched(client, piece):
    assert (piece.title, piece.key, piece.bars, piece.opening) == ("song", "C major", 4, "C Am F G")
    correct(client, piece, "chord", beat=0, text="E7")
    response = client.get(reverse("piece_original", args=[piece.pk]))
    assert response.content == SONG
    assert "song.mid" in response["Content-Disposition"]


def test_bad_files_say_why_and_spare_the_rest_of_their_batch(upload):
    files = {
        "good.mid": SONG,
        "audio.mid": (AWKWARD / "audio.mid").read_bytes(),
        "empty.mid": b"",
        "huge.mid": SONG + bytes(MAX_BYTES),
        "chart.cho": b"{title: Lullaby}\n[G]Hush [D7]now [G]baby",
    }
    page = upload(files).text
    assert sorted(Piece.objects.ready().values_list("title", flat=True)) == ["Lullaby", "good"]
    assert all(cause in page for cause in ("WAV audio", "The file is empty", "limit of 2 MB"))
    assert not Piece.objects.filter(title="huge").exists()


def test_a_reader_that_crashes_fails_only_its_own_job(upload, monkeypatch):
    monkeypatch.setattr(tasks, "read_midi", lambda data: read_midi(data) if data == SONG else 1 / 0)
    page = upload({"cursed.mid": CLASHING, "fine.mid": SONG}).text
    assert [piece.title for piece in Piece.objects.ready()] == ["fine"]
    assert "Something went wrong" in page


def test_a_full_library_refuses_more(upload, settings):
    settings.STORAGE_QUOTA_BYTES = len(SONG) - 1
    assert "of storage" in upload({"song.mid": SONG}).text
    assert not Piece.objects.exists()


def test_a_playlist_becomes_a_piece_for_each_song(upload, client):
    songs = ["One=A B=Swing=C=n=T44[C^7   |G7   Z", "Two=A B=Swing=F=n=T44[F^7   |C7   Z"]
    upload({"gig.html": f'<a href="irealbook://{quote("=".join(songs))}">gig</a>'.encode()})
    assert {piece.title: piece.opening for piece in Piece.objects.all()} == {"One": "Cmaj7 G7", "Two": "Fmaj7 C7"}


def playlist(count, chart="T44[C^7   |G7   Z"):
    return "irealbook://" + quote("=".join(f"Song {number}=A B=Swing=C=n={chart}" for number in range(count)))


def test_a_long_pasted_playlist_is_added_in_turns_that_give_way_to_other_members(client, bob, run_jobs, monkeypatch):
    monkeypatch.setattr(tasks, "BARS_A_TURN", 640)
    client.post(reverse("piece_type"), {"text": playlist(60)})
    assert Piece.objects.ready().count() == 0
    theirs = tasks.add_file(bob.pk, "song.mid", ContentFile(SONG))
    run_jobs()
    assert Piece.objects.exclude(owner=bob).ready().count() == 60
    turns = list(Job.objects.order_by("started").values_list("kind", "owner"))
    assert [kind for kind, _ in turns] == ["analyze", "analyze", "playlist", "playlist", "playlist"]
    assert turns[1][1] == theirs.owner_id


def test_a_playlist_that_plays_out_past_the_limit_is_refused_and_kept(client, run_jobs):
    text = playlist(800, "T44{C   |F   |G   |<100x>C   }")
    response = client.post(reverse("piece_type"), {"text": text})
    run_jobs()
    assert "limit of 200,000 bars" in client.get(response.url).text
    assert Piece.objects.get().read_original().decode() == text


@pytest.mark.parametrize(
    ("name", "opening"),
    [("a.wav", b"RIFF\0\0\0\0WAVE"), ("a.mid", b"ID3\3"), ("a.mp3", b"\xff\xfb\x90"), ("a", b"\0\0\0 ftypM4A ")],
)
def test_a_recording_is_called_audio_at_any_size_and_is_not_kept(upload, name, opening):
    page = upload({name: opening + bytes(11_000_000)}).text
    assert all(words in page for words in ("audio", "a MIDI file, MusicXML"))
    assert not Piece.objects.exists()


def test_files_that_the_page_held_back_are_named_with_their_limit(upload):
    page = upload({"song.mid": SONG}, too_many="last.mid", too_large="big.mid\nlive.flac").text
    assert all(words in page for words in ("“last.mid”. The limit is 200 files", "“big.mid”. The limit is 31", "FLAC"))


def test_lines_that_were_passed_over_are_shown_beside_the_text(client):
    client.post(reverse("piece_type"), {"text": "Chords: G C D\nVerse:\n| G | D |\n<b>la</b> la la"})
    response = client.get(reverse("piece_lines", args=[Piece.objects.get().pk]))
    assert [line.number for line in response.context["lines"] if line.remark][:1] == [1]
    assert all(words in response.text for words in ("Chords: G C D", "passed over or guessed at", "&lt;b&gt;la"))


def test_the_chords_download_on_the_originals_tempo_map(client, upload):
    original = (AWKWARD / "tempo-change.mid").read_bytes()
    upload({"song.mid": original})
    exported = client.get(reverse("piece_export", args=[Piece.objects.get().pk, "mid"])).content
    ours, theirs = (sorted(set(read_midi(data).notes["start"].round(3))) for data in (exported, original))
    assert ours == theirs


def test_next_after_a_typing_mistake_turns_the_page(client, alice):
    for number in range(PAGE_SIZE + 1):
        save_progression(alice, read_chart("C G"), f"Piece {number}")
    assert 'href="?page=2"' in client.post(reverse("piece_type"), {"text": "C Fxyz G"}).text
    assert client.get(reverse("piece_type") + "?page=2", follow=True).context["page"].number == 2


def test_typed_chords_are_ready_at_once_and_ambiguous_ones_are_shown_back(client):
    page = client.post(reverse("piece_type"), {"text": "| Dm7b5 G7b9 | Cm6 | C2 |"}, follow=True).text
    assert Piece.objects.get().key == "C minor"
    assert "“C2” is read as" in page


def test_numerals_are_read_in_the_chosen_key(client):
    client.post(reverse("piece_type"), {"text": "ii7 V7 I", "key": "Eb major", "title": "Cadence"})
    assert Piece.objects.get(title="Cadence").opening == "Fm7 Bb7 Eb"


def test_a_typing_mistake_is_named_and_the_form_keeps_its_text(client):
    response = client.post(reverse("piece_type"), {"text": "C Am Fxyz G", "title": "My tune"})
    assert response.status_code == 400
    assert all(text in response.text for text in ("“Fxyz”", "C Am Fxyz G</textarea>", 'value="My tune"'))
    assert not Piece.objects.exists()


def test_a_chord_can_be_changed_split_merged_and_restored(client, piece):
    assert cells(correct(client, piece, "chord", beat=4, text="vi7").json()) == [["C"], ["Am7"], ["F"], ["G"]]
    correct(client, piece, "split", beat=12)
    state = correct(client, piece, "chord", beat=14, text="G7").json()
    assert cells(state) == [["C"], ["Am7"], ["F"], ["G", "G7"]]
    assert state["edited"] == [1, 3, 4]
    assert cells(correct(client, piece, "merge", beat=4).json()) == [["C"], ["Am7"], ["Am7"], ["G", "G7"]]
    assert cells(correct(client, piece, "restore", beat=4).json()) == [["C"], ["Am"], ["F"], ["G", "G7"]]
    assert Piece.objects.get().opening == "C Am F G G7"


def test_the_key_and_bar_lines_can_be_set(client, piece):
    correct(client, piece, "key", text="A minor")
    bars = correct(client, piece, "shift", beat=1).json()["score"]["bars"]
    assert [bar["start"] for bar in bars] == pytest.approx([0, 0.6, 3, 5.4, 7.8])
    assert bars[1]["cells"][1]["numeral"] == "i"
    assert correct(client, piece, "key", text="").json()["key"] == "C major"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "chord", "beat": 0, "text": "Hm7x"}, "Hm7x"),
        ({"action": "chord", "beat": 99, "text": "C"}, "no chord there"),
        ({"action": "chord", "beat": "nan", "text": "C"}, "not a correction"),
        ({"action": "merge", "beat": 12}, "last chord"),
        ({"action": "key", "text": "X major"}, "X major"),
        ({"action": "leave_out", "track": 0}, "must stay in"),
        ({"action": "leave_out", "track": 7}, "no such track"),
        ({"action": "shift"}, "not a correction"),
    ],
)
def test_a_bad_correction_says_why_and_changes_nothing(client, piece, fields, cause):
    response = correct(client, piece, **fields)
    assert response.status_code == 400
    assert cause in response.json()["error"]
    assert Piece.objects.get().corrections_data == {}


def test_corrections_survive_leaving_a_track_out_and_a_new_analysis(client, upload, run_jobs):
    upload({"clash.mid": CLASHING})
    piece = Piece.objects.get()
    assert piece.opening != "C Am F G"
    correct(client, piece, "leave_out", track=1)
    run_jobs()
    correct(client, piece, "chord", beat=8, text="Dm7")
    correct(client, piece, "key", text="A minor")
    client.post(reverse("piece_analyze", args=[piece.pk]))
    run_jobs()
    state = state_of(client, piece)
    assert (cells(state), state["key"]) == ([["C"], ["Am"], ["Dm7"], ["G"]], "A minor")
    assert client.get(reverse("piece_notes", args=[piece.pk])).json()["tracks"][0]["name"] == "Keys"


def test_the_chords_keep_time_with_the_originals_tempo_changes(client, upload):
    upload({"song.mid": (AWKWARD / "tempo-change.mid").read_bytes()})
    score = state_of(client, Piece.objects.get())["score"]
    assert [bar["start"] for bar in score["bars"]] == sorted({note[0] for note in score["notes"]}) == [0, 2.4, 4.8, 6.4]


def test_corrected_chords_download_as_midi_that_reads_back(client, piece, upload):
    correct(client, piece, "chord", beat=12, text="G13")
    upload({"again.mid": client.get(reverse("piece_export", args=[piece.pk, "mid"])).content})
    assert Piece.objects.first().opening == "C Am F G13"


def test_search_finds_titles_keys_and_runs_of_chords_and_only_ones_own(client, alice, bob):
    save_progression(alice, read_chart("Dm7 G7 Cmaj7"), "Autumn walk")
    save_progression(alice, read_chart("Eb Cm Ab Bb"), "Loop")
    save_progression(bob, read_chart("Dm7 G7 Cmaj7"), "Autumn secret")

    def found(query):
        return [piece.title for piece in client.get(reverse("library"), {"q": query}).context["page"]]

    assert found("walk autumn") == found("D-7 G7") == ["Autumn walk"]
    assert found("E flat major") == ["Loop"]
    save_progression(alice, read_chart("| C | C | C | C7 | Cm7 | F7 | Bbm | Ebm |"), "Étude d'Été")
    for query in ("C C C C7", "Cm7 | F7", "|: Cm7 - F7 :|", "Cm7, F7", "A#m D#m", "été", "ETUDE", "e\u0301te\u0301"):
        assert found(query) == ["Étude d'Été"], query
    assert found("G7 Dm7") == found("100%\0") == []


def test_a_long_library_is_paged_with_few_queries(client, alice, django_assert_max_num_queries):
    for number in range(PAGE_SIZE + 2):
        save_progression(alice, read_chart("C G"), f"Piece {number}")
    with django_assert_max_num_queries(6):
        assert len(client.get(reverse("library")).context["page"]) == PAGE_SIZE
    assert [piece.title for piece in client.get(reverse("library"), {"page": 2}).context["page"]] == [
        "Piece 1",
        "Piece 0",
    ]


def test_a_new_name_stays_text(client, piece):
    page = client.post(reverse("piece_rename", args=[piece.pk]), {"title": '<b>"Hi"\n🎹'}, follow=True).text
    assert "&lt;b&gt;&quot;Hi&quot; 🎹" in page
    assert '<b>"Hi"' not in page


def test_deleting_removes_the_file(client, piece, django_capture_on_commit_callbacks):
    storage, name = piece.original.storage, piece.original.name
    with django_capture_on_commit_callbacks(execute=True):
        client.post(reverse("piece_delete", args=[piece.pk]))
    assert not Piece.objects.exists()
    assert not storage.exists(name)
