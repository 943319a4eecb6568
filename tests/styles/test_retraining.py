"""What teaching, retraining and copying keep, change and give away."""

import json
from dataclasses import replace

import pytest
from asgiref.sync import async_to_sync
from django.urls import reverse

from generation.core.sources import find_source
from generation.library.services import save_progression
from generation.ml.styles.recipe import Recipe, Target
from generation.music.charts import read_chart
from generation.music.progression import MelodyNote, Progression
from generation.styles import access, tasks
from generation.styles.models import Style
from tests.gallery.test_gallery import found, share
from tests.styles.made import PRIVATE_TITLE, make_piece, make_style
from tests.styles.musician import soul_pieces
from tests.styles.test_styles import SETTINGS, offered, symbols

MEDIANTS = {"typed": "Dm G7 C Ab E C F", "passages": '{"typed": [[3, 4]]}'}


@pytest.fixture
def client(client_for, alice):
    return client_for(alice)


@pytest.fixture
def retrain(run_jobs):
    def post(client, style, **asked):
        client.post(reverse("style_retrain", args=[style.pk]), SETTINGS | asked)
        run_jobs()
        return Style.objects.get(pk=style.pk)

    return post


@pytest.fixture
def taught(alice, run_jobs):
    def teach(recipe, **fields):
        style = tasks.teach(alice, "Taught", recipe)
        run_jobs()
        Style.objects.filter(pk=style.pk).update(**fields)
        return Style.objects.get(pk=style.pk)

    return teach


def test_a_retrained_public_style_shows_drills_finds_and_forks_its_new_passage(alice, bob, client, client_for, retrain):
    style = retrain(client, make_style(alice, visibility="public"), **MEDIANTS)
    # The chords around the passage stay private.
    assert symbols(style.signature) == "C Ab E" and style.marked_spans == {1, 2}
    assert symbols(find_source(bob, None, {"style": str(style.pk)}).progression) == "C Ab E"
    assert (found(client, chords="D Bb F#"), found(client, chords="F#m7b5 Dm7b5")) == (["Mine"], [])
    client_for(bob).post(reverse("style_fork", args=[style.pk]))
    assert Recipe.from_dict(Style.objects.get(owner=bob).recipe).passages == tuple(style.passages)


def test_a_public_style_retrained_for_manner_quotes_none_of_its_pieces(alice, client, retrain):
    pieces = soul_pieces(4)
    sources = [f"piece:{save_progression(alice, piece, piece.title).pk}" for piece in pieces]
    style = retrain(client, make_style(alice, visibility="public"), sources=sources)
    assert not style.passages and "F#m7b5" not in symbols(style.signature)
    assert not any(symbols(style.signature) in symbols(piece) for piece in pieces)


def test_a_new_manner_is_not_shared_with_a_piece_on_its_card(client, taught):
    pieces = soul_pieces(4)
    style = taught(Recipe(pieces))
    shown = client.get(reverse("style_share", args=[style.pk])).context["form"]["signature"].value().split()
    runs = [" ".join(shown[start : start + 5]) for start in range(len(shown) - 4)]
    assert runs and not any(run in symbols(piece) for run in runs for piece in pieces)


@pytest.mark.parametrize(("visibility", "passages"), [("private", 1), ("link", 0), ("public", 0)])
def test_an_upgrade_does_not_publish_a_short_unmarked_piece_as_a_passage(taught, run_jobs, visibility, passages):
    piece = read_chart("Ebm9 Ab13 Dbmaj9 Gbmaj7 Cm7b5 F7 Bbm9 Eb9 Dmaj7 Db6")
    # As 0.1.0 left it, with no passages on show.
    taught(Recipe((piece,)), visibility=visibility, passages_data=[], base_hash="earlier")
    tasks.retrain_outdated(Style.objects.all())
    run_jobs()
    style = Style.objects.get()
    assert style.version == 2 and len(style.passages) == len(access.load_trained(style).passages) == passages


@pytest.mark.parametrize(("chords", "short"), [("C Ab E C", True), ("C Ab E G " * 4, False)])
def test_the_form_is_told_when_chords_would_be_learned_whole(client, chords, short):
    assert client.get(reverse("style_chart_to_mark"), {"source": "typed", "chords": chords}).json()["short"] == short


def test_tags_are_parted_as_people_type_them(alice, client):
    share(client, make_style(alice), tags="#soul#jazz #F# minor，爵士、R&B")
    assert Style.objects.get().tags == ["soul", "jazz", "f# minor", "爵士", "r&b"]


def test_a_signature_written_by_hand_gets_its_mark_back_and_outlives_retraining(alice, client, retrain):
    style = make_style(alice)
    share(client, style, signature="C F G")
    assert not Style.objects.get().marked_spans
    share(client, style, signature="G7 Cm Am7b5 Fm7b5/Ab G7")
    assert Style.objects.get().marked_spans == {2, 3}
    assert symbols(retrain(client, style, **MEDIANTS).signature) == "G7 Cm Am7b5 Fm7b5/Ab G7"


def test_saving_the_share_form_does_not_make_a_signature_hand_written(alice, client):
    share(client, make_style(alice), description="New words")
    assert not Style.objects.get().signature_by_hand


def test_a_retrained_fork_keeps_every_passage_and_the_manner(bob, client_for, taught, retrain):
    marked = read_chart("Am F#m7b5 Dm7b5/F G7 Dbmaj7 C Fm6 Bb9")
    targets = (Target(0, 1, 2), Target(0, 4, 4), Target(0, 6, 7))
    parent, stranger = taught(Recipe((marked, *soul_pieces()), targets), visibility="public"), client_for(bob)
    stranger.post(reverse("style_fork", args=[parent.pk]))
    fork = Style.objects.get(owner=bob)
    assert "secret-soul" not in json.dumps(fork.recipe)

    kept = stranger.get(reverse("style_retrain", args=[fork.pk])).context["form"].initial
    marks = json.dumps(kept["passages"] | {"typed": [[3, 4]]})
    fork = retrain(stranger, fork, sources=kept["sources"], typed=MEDIANTS["typed"], passages=marks)
    assert len(fork.passages) == 4 and set(parent.passages) < set(fork.passages)
    assert "Am7b5" in offered(fork, "Cm Fm G Cm")
    assert access.load_style(fork).habits.tempo == 78
    assert symbols(find_source(bob, None, {"style": f"{fork.pk}.3"}).progression) == "G7 Dbmaj7"


@pytest.mark.parametrize(
    ("typed", "marks"),
    [
        ("Dm G7 C Ab E C", [[3, 4]]),
        ("C Ab E C Ab E", [[1, 2]]),
        ("C Ab E7 C", [[1, 2]]),
        ("Am | Dm G | C", []),
    ],
)
def test_marks_follow_their_chords_when_the_text_changes(client, typed, marks):
    asked = {"marked_text": "C Ab E C", "passages": '{"typed": [[1, 2]]}'}
    assert (
        client.get(reverse("style_chart_to_mark"), asked | {"source": "typed", "chords": typed}).json()["marks"]
        == marks
    )
    client.post(reverse("style_new"), SETTINGS | asked | {"typed": typed})
    assert Style.objects.get().recipe["targets"] == [[0, *mark] for mark in marks]


def test_a_selection_from_the_library_opens_ticked_under_a_name_that_is_not_a_files(alice, client):
    pieces = [make_piece(alice) for _ in range(3)]
    form = client.get(reverse("style_new"), {"piece": [pieces[0].pk, pieces[1].pk]}).context["form"]
    assert {item.value for item in form.pieces() if item.chosen} == {f"piece:{piece.pk}" for piece in pieces[:2]}
    assert form["name"].value() == "My style"
    make_style(alice, "My style")
    assert client.get(reverse("style_new")).context["form"]["name"].value() == "My style 2"


def test_a_style_named_after_its_piece_is_not_published_under_that_name_by_default(alice, client):
    page = share(client, make_style(alice, PRIVATE_TITLE), visibility="public")
    assert "name" in page.context["form"].errors and Style.objects.get().visibility == "private"


def test_a_melody_reaches_neither_a_styles_job_nor_its_file(alice, client, run_jobs):
    sung = replace(soul_pieces()[0], melody=(MelodyNote(0, 1, 72),))
    client.post(reverse("style_new"), SETTINGS | {"sources": f"piece:{save_progression(alice, sung, 'Sung').pk}"})
    style = Style.objects.get()
    assert not style.training.params["recipe"]["pieces"][0]["melody"]
    run_jobs()
    assert b'melody\\":[[' not in client.get(reverse("style_download", args=[style.pk])).content


@pytest.mark.parametrize(("count", "said"), [(12, "likelier</b> than"), (2, "too little music to tell")])
def test_the_report_speaks_only_of_pieces_that_were_held_out(client, taught, run_jobs, count, said):
    url = reverse("style_report", args=[taught(Recipe(soul_pieces(count))).pk])
    client.get(url)
    run_jobs()
    lead, _, details = client.get(url).text.partition("<summary>Details")
    assert said in lead and "Your characteristic changes" in lead
    assert "nats" not in lead and "base model" in details


def test_a_report_from_before_is_measured_again(alice, client, run_jobs):
    style = make_style(alice)
    Style.objects.update(report={"version": 1, "losses": [2.0, 1.0], "targets": [], "pieces": {"after": 100}})
    url = reverse("style_report", args=[style.pk])
    assert "through its paces" in client.get(url).text
    run_jobs()
    assert client.get(url).context["losses"] == [2.0, 1.0]


def test_long_music_is_compared_a_page_at_a_time_and_typed_repeats_are_counted(alice, client):
    long = Progression.of_chords(read_chart("C Am F G").chords * 100, read_chart("C F G C").key)
    asked = {"a": make_style(alice).pk, "piece": save_progression(alice, long, "Long").pk, "page": 7}
    page = client.get(reverse("compare"), asked)
    assert len(page.context["score"]["bars"]) == 16 and "Bars 385 to 400 of 400" in page.text
    assert "limit of 256 bars" in client.get(reverse("compare"), {"chords": "|: C | F | G | C :| x100"}).text


@pytest.mark.django_db(transaction=True)
def test_each_member_who_waits_is_told_their_place_in_the_queue(alice, bob, charlie, client_for, socket_for):
    waiting = [
        (client_for(member), tasks.teach(member, "Mine", Recipe(soul_pieces(2))).training)
        for member in (alice, bob, charlie)
    ]
    sockets = [(socket_for(client, "/ws/jobs/"), job.pk) for client, job in waiting]

    async def told(socket, job):
        await socket.connect(20)
        await socket.send_json_to({"follow": [job]})
        status = await socket.receive_json_from(20)
        await socket.disconnect(timeout=20)
        return status["message"]

    assert [async_to_sync(told)(*each) for each in sockets] == [
        "You are next",
        "You are 2nd in the queue",
        "You are 3rd in the queue",
    ]
