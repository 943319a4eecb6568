import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from safetensors.numpy import load

from generation.core.jobs import worker
from generation.core.models import Job, Queue
from generation.ml.listening import Listener
from generation.ml.styles.files import TrainedStyle, foundation
from generation.ml.styles.recipe import Recipe, Target
from generation.ml.weights import base_model
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.symbols import to_symbol
from generation.styles import access, startup
from generation.styles.examples import EXAMPLES
from generation.styles.models import Style
from tests.styles.made import PRIVATE_TITLE, make_piece, make_style, trained_reference

SETTINGS = {"name": "Mine", "strategy": "generated", "depth": 4, "seed": 0}


@pytest.fixture
def client(client_for, alice):
    return client_for(alice)


def offered(style, chords):
    ideas = Listener(base_model(), read_chart(chords).chords).ideas(3, style and access.load_style(style))
    return [to_symbol(idea.chord) for idea in ideas.ranked]


def symbols(progression):
    return " ".join(map(to_symbol, progression.chords))


def upload(client, data, name="copy.safetensors"):
    return client.post(reverse("style_upload"), {"file": SimpleUploadedFile(name, data)}, follow=True)


def test_a_marked_passage_is_learned_and_offered_in_another_key(client, alice, run_jobs):
    source = f"piece:{make_piece(alice).pk}"
    client.post(reverse("style_new"), SETTINGS | {"sources": source, "passages": json.dumps({source: [[8, 9]]})})
    assert not access.usable_styles(alice, None).exists()
    run_jobs()

    style = access.usable_styles(alice, None).get()
    assert style.visibility == "private"
    assert symbols(style.signature) == "Em7 Am F#m7b5 Dm7b5/F Em7"
    assert symbols(style.target) == "F#m7b5 Dm7b5/F"
    assert "Am7b5" in offered(style, "Cm Fm G Cm")
    assert "Am7b5" not in offered(None, "Cm Fm G Cm")


def test_a_chart_to_mark_comes_with_its_surprising_passages(client, alice):
    chart = client.get(reverse("style_chart_to_mark"), {"source": f"piece:{make_piece(alice).pk}"}).json()
    assert len(chart["score"]["bars"]) == 17
    assert any(first <= 9 and last >= 8 for first, last in chart["surprising"])


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({}, "Choose a piece"),
        ({"typed": "Dm7 Gq7 C"}, "Gq7"),
        ({"typed": "C C C"}, "two different chords"),
        ({"typed": "C F G", "passages": '{"typed": [[1, 7]]}'}, "outside its piece"),
        ({"typed": "C F G", "passages": '{"typed": [["a"]]}'}, "could not be read"),
        ({"typed": "C F " * 600}, "at most 2,000 characters"),
    ],
)
def test_a_refused_recipe_names_the_cause_and_keeps_what_was_typed(client, asked, cause):
    page = client.post(reverse("style_new"), SETTINGS | asked).text
    assert cause in page
    assert 'value="Mine"' in page
    assert asked.get("typed", "") in page
    assert not Style.objects.exists()


def test_a_strangers_music_cannot_be_taught(client, bob):
    sources = [f"piece:{make_piece(bob).pk}", f"kept:{make_style(bob, visibility='public').pk}:0"]
    for source in sources:
        assert client.get(reverse("style_chart_to_mark"), {"source": source}).status_code == 404
        assert "valid choice" in client.post(reverse("style_new"), SETTINGS | {"sources": source}).text


def test_a_cancelled_or_failed_run_leaves_the_earlier_version_and_can_be_retried(client, alice, run_jobs):
    style = make_style(alice)
    client.post(reverse("style_retrain", args=[style.pk]), SETTINGS | {"typed": "C Ab Bb C"})
    client.post(reverse("job_cancel", args=[style.training.pk]))
    run_jobs()
    assert "Training was cancelled" in client.get(style.get_absolute_url()).text

    def fail(*_):
        raise MusicError("Out of tune.")

    client.post(reverse("job_retry", args=[style.training.pk]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("generation.ml.styles.training.train_style", fail)
        run_jobs()
    style.refresh_from_db()
    assert "Out of tune." in client.get(style.get_absolute_url()).text
    assert (style.version, Recipe.from_dict(style.recipe)) == (1, trained_reference().recipe)
    assert "F#m7b5" in offered(style, "Am Dm E Am")

    client.post(reverse("job_retry", args=[style.training.pk]))
    run_jobs()
    style.refresh_from_db()
    assert (style.version, symbols(style.signature)) == (2, "C Ab Bb C")


def test_retraining_offers_the_music_as_taught_even_after_its_piece_is_gone(client, alice):
    style = make_style(alice)
    form = client.get(reverse("style_retrain", args=[style.pk])).context["form"]
    client.post(
        reverse("style_retrain", args=[style.pk]),
        {field.name: field.value() or 0 for field in form} | {"typed": "", "marked_text": ""},
    )
    assert Recipe.from_dict(style.training.params["recipe"]) == trained_reference().recipe


def test_deleting_a_style_while_it_waits_to_train_leaves_nothing(client, run_jobs):
    client.post(reverse("style_new"), SETTINGS | {"typed": "C Ab Bb C"})
    client.post(reverse("style_delete", args=[Style.objects.get().pk]))
    run_jobs()
    assert not Style.objects.exists()
    assert not Job.objects.exists()


def test_new_base_weights_retrain_every_style_from_its_recipe(alice, settings, monkeypatch, run_jobs):
    monkeypatch.setattr(startup, "EXAMPLES", ())
    settings.JOBS_AT_ONCE = {"training": 2}
    styles = [make_style(alice) for _ in range(5)]
    Style.objects.update(base_hash="older weights")
    with pytest.raises(MusicError, match="being retrained"):
        access.load_style(Style.objects.first())

    startup.queue_due_styles()
    run_jobs()
    assert list(Style.objects.values_list("version", "base_hash")) == [(2, foundation(base_model()))] * 5
    assert Style.objects.first().recipe == styles[0].recipe


def test_examples_are_made_once_and_have_no_owner_or_likes(db, run_jobs):
    startup.queue_due_styles()
    startup.queue_due_styles()
    assert not Style.objects.listed().exists()
    run_jobs()
    startup.queue_due_styles()
    assert not Job.objects.filter(state="queued").exists()
    assert list(Style.objects.listed().values_list("owner", "like_count", "version")) == [(None, 0, 1)] * len(EXAMPLES)
    assert [symbols(style.target) for style in Style.objects.order_by("pk")] == [each.target for each in EXAMPLES]


def test_an_example_in_training_gives_way_to_a_member(client, monkeypatch):
    def train(model, recipe, progress):
        client.post(reverse("style_new"), SETTINGS | {"typed": "C Ab Bb C"})
        progress(0.1, "Learning")
        raise AssertionError("The example went on.")

    startup.queue_due_styles()
    monkeypatch.setattr("generation.ml.styles.training.train_style", train)
    worker.run_next(Queue.TRAINING)
    assert Job.objects.filter(state="queued").count() == len(EXAMPLES) + 1


def test_a_downloaded_style_uploads_again_with_its_recipe(client, alice):
    style = make_style(alice)
    upload(client, client.get(reverse("style_download", args=[style.pk])).content, "Pair again.safetensors")
    copy = Style.objects.latest("pk")
    assert (copy.name, copy.recipe, copy.visibility) == ("My style", style.recipe, "private")
    np.testing.assert_equal(load(copy.adapter.read()), load(style.adapter.read()))


def test_an_upload_from_other_weights_is_trained_again(client, run_jobs):
    upload(client, TrainedStyle({}, "older weights", trained_reference().recipe).to_bytes())
    assert not Style.objects.get().trained
    run_jobs()
    assert Recipe.from_dict(Style.objects.get(version=1).recipe).targets == (Target(0, 8, 9),)


def test_an_upload_without_a_recipe_gets_one_from_its_passages(client):
    upload(client, trained_reference().without_recipe().to_bytes())
    assert Recipe.from_dict(Style.objects.get(version=1).recipe).passages == trained_reference().passages


def test_a_bad_upload_says_why(client):
    good = trained_reference()
    not_finite = replace(good, tensors={name: np.full_like(tensor, np.nan) for name, tensor in good.tensors.items()})
    misshapen = replace(good, tensors={name: tensor[:1] for name, tensor in good.tensors.items()})
    for data, cause in [
        (b"MThd", "cannot be read as safetensors"),
        (good.to_bytes()[:-9], "cannot be read as safetensors"),
        (not_finite.to_bytes(), "not finite"),
        (misshapen.to_bytes(), "shapes"),
        (bytes(2_000_000), "it is over"),
    ]:
        assert cause in upload(client, data).text
    assert not Style.objects.exists()


def test_the_report_is_measured_once_and_shows_the_target_rising(client, alice, run_jobs):
    url = reverse("style_report", args=[make_style(alice).pk])
    assert "through its paces" in client.get(url).text
    client.get(url)
    run_jobs()
    page = client.get(url)
    (trial,) = page.context["findings"].passages
    assert trial.before.entry < 20 < 90 < trial.after.entry
    assert "<polyline" in page.text
    assert Job.objects.count() == 1


def test_strength_changes_how_hard_the_target_is_pushed(client, alice):
    url = reverse("style_audition", args=[make_style(alice).pk])

    def chance(strength):
        ideas = client.get(url, {"strength": strength}).context["styled"]
        return sum(idea.percent for idea in ideas if idea.symbol == "F#m7b5")

    assert chance("hint") < chance("insist")
    assert "KL threshold: Enter a number" in client.get(url, {"threshold": "much"}).text


def test_novelty_over_a_piece_peaks_at_the_taught_passage(client, alice):
    asked = {"a": make_style(alice).pk, "piece": make_piece(alice).pk}
    page = client.get(reverse("compare"), asked)
    marks = page.context["score"]["marks"]
    assert max(marks, key=lambda index: float(marks[index]["badge"])) in (8, 9)
    assert PRIVATE_TITLE in page.text

    (_, styled), (_, plain) = client.get(reverse("compare"), asked | {"after": 8}).context["sides"]
    assert styled[0].symbol == "Dm7b5/F" != plain[0].symbol
    assert not client.get(reverse("compare"), asked | {"b": asked["a"]}).context["score"]["marks"]
