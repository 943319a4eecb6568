from dataclasses import replace

import pytest
from django.urls import reverse

from generation.composer.models import Composition, Take
from generation.library.services import save_progression
from generation.music.clashes import find_clashes
from generation.music.symbols import to_symbol
from tests.harmony.tunes import TWINKLE, chart, tune, twinkle_with_chords
from tests.styles.made import make_style


@pytest.fixture
def client(alice, client_for):
    return client_for(alice)


def ask(client, piece, **form):
    return client.post(reverse("harmonise", args=[piece.pk]), {"source": "chords", "distance": 50, "takes": 2, **form})


@pytest.fixture
def take_of(client, alice, run_jobs):
    """A take that has been given back the piece's own chords."""

    def make(music):
        ask(client, save_progression(alice, music), takes=1)
        run_jobs()
        take = Take.objects.get()
        take.draft_data = replace(take.draft, progression=music).to_dict()
        take.save()
        return take

    return make


def get(client, name, take, **query):
    return client.get(reverse(f"harmony_{name}", args=[take.pk]), query).json()


def post(client, name, take, **form):
    return client.post(reverse(name, args=[take.pk]), {"revision": take.revision, **form})


def test_a_tune_is_harmonised_into_a_composition_that_keeps_its_title_tempo_and_melody(client, alice, run_jobs):
    piece = save_progression(alice, replace(tune(TWINKLE), tempo=84), "Star")
    assert "<h1>Harmonise</h1>" in client.get(reverse("harmonise", args=[piece.pk])).text
    response = ask(client, piece, source="melody", distance="", genre="jazz", style=make_style(alice).pk)
    run_jobs()
    composition = Composition.objects.get()
    assert response.url == composition.get_absolute_url() and client.get(response.url).status_code == 200
    first, second = (take.draft.progression for take in composition.takes.all())
    assert (first.title, first.tempo, first.melody) == ("Star", 84, piece.progression.melody)
    assert first.chords != second.chords and composition.brief.genre == "jazz"


def test_what_cannot_be_done_is_refused_with_its_cause(client, alice, bob):
    chords, long = save_progression(alice, chart("| C | G |")), save_progression(alice, tune("C4:4 " * 513))
    for response, cause in (
        (ask(client, chords, source="melody"), "The piece has changed"),
        (ask(client, chords, style=make_style(bob).pk), "no longer there"),
        (ask(client, chords, distance=101), "100"),
        (ask(client, long, source="melody"), "up to 512 bars"),
    ):
        assert response.status_code == 400 and cause in response.text
    assert not Composition.objects.exists()


def test_a_piece_deleted_meanwhile_fails_the_job_with_its_cause(client, alice, run_jobs):
    ask(client, piece := save_progression(alice, chart("| C | G | C |")))
    piece.delete()
    run_jobs()
    assert "was deleted" in Composition.objects.get().job.status()["message"]


def test_a_clash_is_named_and_alternatives_and_regenerate_avoid_it(client, take_of, run_jobs):
    take = take_of(chart("| D | Am7 | D | D |", "F#4:4 C#5:4 D5:8", "D major"))
    assert get(client, "review", take)["clashes"] == [
        {"index": 1, "note": "C#", "said": "The melody holds C#, a semitone from this chord's C."}
    ]
    offered = client.get(reverse("take_alternatives", args=[take.pk]), {"index": 1}).json()["chords"]
    assert len(offered) >= 5
    for chord in offered:
        assert not find_clashes(chart(f"| D | {chord['symbol']} | D | D |", "F#4:4 C#5:4 D5:8", "D major"))
    post(client, "take_regenerate", take)
    run_jobs()
    assert get(client, "review", take)["clashes"] == []


def test_a_move_is_offered_heard_made_once_and_compared(client, take_of):
    take = take_of(chart("| C | Am | Dm7 | G7 | C |"))
    fits = {move["name"] for move in get(client, "review", take)["moves"] if move["fits"]}
    assert "tritone" in fits and "diminished" not in fits
    (offer,) = get(client, "offers", take, move="tritone")["offers"]
    which = {name: offer[name] for name in ("move", "index", "number")}
    heard = get(client, "preview", take, **which)
    assert offer["bar"] == 4 and heard["before"]["score"]["notes"] != heard["after"]["score"]["notes"]

    assert post(client, "harmony_move", take, **which).json()["said"] == offer["said"]
    assert post(client, "harmony_move", take, **which).status_code == 409
    take.refresh_from_db()
    assert offer["symbols"][-1] == to_symbol(take.draft.progression.chords[-2])

    post(client, "take_edit", take, action="transpose", semitones=2)
    for earlier in ("original", "previous"):
        before = get(client, "before", take, **{"with": earlier})["comparison"]["before"]
        assert before["changed"] == [3] and before["score"]["bars"][3]["cells"][0]["symbol"] == "A7"


@pytest.mark.parametrize("form", [{}, {"move": "nothing"}, {"index": 99}, {"move": "tritone", "index": 0, "number": 0}])
def test_a_move_that_is_not_on_offer_changes_nothing(client, take_of, form):
    take = take_of(chart("| C | Am |"))
    assert post(client, "harmony_move", take, **form).status_code == 400
    assert Take.objects.get().revision == take.revision


def test_reharmonising_a_take_can_be_undone_and_never_overwrites_an_edit(client, take_of, run_jobs):
    take = take_of(music := twinkle_with_chords())
    post(client, "harmony_reharmonise", take, distance=80)
    run_jobs()
    take.refresh_from_db()
    assert take.draft.progression.chords != music.chords
    post(client, "harmony_reharmonise", take, distance=80)
    post(client, "take_edit", take, action="undo")
    run_jobs()
    assert Take.objects.get().draft.progression.chords == music.chords
