"""Links, likes, melodies and moderation, around the happy path."""

from dataclasses import replace

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.urls import reverse

from generation.core.sources import find_source
from generation.gallery.models import Complaint, ProgressionLink
from generation.library.models import Piece
from generation.library.services import save_progression
from generation.music.charts import read_chart
from generation.music.progression import MelodyNote, Progression
from generation.styles import access
from generation.styles.services import update_style
from tests.gallery.test_gallery import found, share
from tests.styles.made import PRIVATE_TITLE, make_piece, make_style, reference_progression


@pytest.fixture
def owner(client_for, alice):
    return client_for(alice)


@pytest.fixture
def visitor(client_for):
    return client_for(None)


def test_a_link_that_was_sent_lives_until_the_style_goes_private(alice, owner, visitor):
    style = make_style(alice, visibility="link")
    link, answers = reverse("style_link", args=[style.token]), []
    for visibility in ("public", "link", "public", "private", "public"):
        share(owner, style, visibility=visibility)
        answers.append(visitor.get(link).status_code)
    assert answers == [200, 200, 200, 404, 404]


def test_a_liked_link_outlives_the_sign_in_but_not_its_revoking(alice, bob, owner, client_for):
    style, first = make_style(alice, visibility="link"), client_for(bob)
    first.get(reverse("style_link", args=[style.token]))
    first.post(reverse("style_like", args=[style.pk]), {"liked": "yes"})
    first.logout()
    assert list(client_for(bob).get(reverse("styles")).context["liked"]) == [style] == access.style_choices(bob, None)
    owner.post(reverse("style_relink", args=[style.pk]))
    assert client_for(bob).get(style.get_absolute_url()).status_code == 404


def test_liking_a_public_style_gives_no_hold_on_it(alice, bob, owner, client_for):
    style = make_style(alice, visibility="public")
    client_for(bob).post(reverse("style_like", args=[style.pk]), {"liked": "yes"})
    share(owner, style, visibility="link")
    assert client_for(bob).get(style.get_absolute_url()).status_code == 404


def test_what_a_deactivated_member_shared_is_closed(alice, visitor):
    style = make_style(alice, visibility="public")
    link = ProgressionLink.objects.create(piece=make_piece(alice), title="Week 3")
    urls = [style.get_absolute_url(), reverse("style_link", args=[style.token]), link.get_absolute_url()]
    urls.append(reverse("author", args=["alice"]))
    assert {visitor.get(url).status_code for url in urls} == {200}
    alice.is_active = False
    alice.save()
    assert {visitor.get(url).status_code for url in urls} == {404}
    assert found(visitor) == found(visitor, q="pair") == []


def test_staff_never_see_a_name_given_after_a_style_went_private(alice, bob, owner, client_for, admin_user):
    style, staff = make_style(alice, visibility="public"), client_for(admin_user)
    client_for(bob).post(reverse("style_complain", args=[style.pk]), {"reason": "Rude"})
    styles = reverse("admin:generation_style_changelist")
    assert "Hid 1 style" in staff.post(styles, {"action": "hide", "_selected_action": style.pk}, follow=True).text
    assert Complaint.objects.get().resolved

    share(owner, style, visibility="private", name="For Dora")
    report = reverse("admin:generation_complaint_change", args=[Complaint.objects.get().pk])
    for url in (styles, report, reverse("admin:generation_complaint_changelist")):
        assert "For Dora" not in staff.get(url).text
    assert "Pair" in staff.get(report).text


def test_words_find_chords_and_parts_of_names_without_spaces(alice, visitor):
    make_style(alice, "Plain", "Dm7 G7 Cmaj7", tags=["爵士和声"], visibility="public")
    make_style(alice, "My ii-V", "C Ab Bb", visibility="public")
    assert found(visitor, q="ii-V") == ["My ii-V", "Plain"]
    assert found(visitor, q="和声") == found(visitor, q="爵士") == ["Plain"]
    assert found(visitor, q="古典") == []


def test_a_links_title_does_not_start_as_a_files_name(alice, owner):
    piece = make_piece(alice)
    Piece.objects.update(filename=f"{PRIVATE_TITLE}.mid")
    assert owner.get(reverse("share_piece", args=[piece.pk])).context["form"]["title"].value() == "Chords in A minor"


@pytest.mark.parametrize("included", [False, True])
def test_a_link_gives_the_melody_only_if_its_owner_says_so(alice, owner, visitor, included):
    piece = save_progression(alice, replace(reference_progression(), melody=(MelodyNote(0, 2, 96),)), "Sung")
    url = reverse("share_piece", args=[piece.pk])
    assert not owner.get(url).context["form"]["with_melody"].value()
    owner.post(url, {"title": "Week 3"} | ({"with_melody": "on"} if included else {}))
    link = ProgressionLink.objects.get()
    notes = visitor.get(link.get_absolute_url()).context["score"]["notes"]
    assert any(pitch == 96 for _, _, pitch, *_ in notes) == included
    assert (b"Melody" in visitor.get(reverse("shared_midi", args=[link.token])).content) == included
    assert bool(find_source(alice, None, {"shared": link.token}).progression.melody) == included


def test_a_long_shared_chart_comes_a_page_at_a_time(alice, visitor):
    chart = read_chart("C Am F G")
    piece = save_progression(alice, Progression.of_chords(chart.chords * 120, chart.key), "Long")
    url = ProgressionLink.objects.create(piece=piece, title="Long").get_absolute_url()
    page = visitor.get(url, {"page": 3, "key": "D major"})
    assert len(page.context["score"]["bars"]) == 80 and page.context["voicings"][0]["symbol"] == "D"


@pytest.mark.django_db(transaction=True)
def test_an_open_page_is_told_when_its_style_link_or_melody_is_withdrawn(alice, visitor, socket_for):
    style, private = make_style(alice, visibility="public"), make_style(alice)
    link = ProgressionLink.objects.create(piece=make_piece(alice), title="Week 3", with_melody=True)

    async def told(shown, change=None):
        socket = socket_for(visitor, "/ws/sharing/")
        await socket.connect(20)
        await socket.send_json_to(shown)
        replies = [(await socket.receive_json_from(20))["type"]]
        if change:
            await sync_to_async(change)()
            replies.append((await socket.receive_json_from(20))["type"])
        await socket.disconnect(timeout=20)
        return replies

    def drop_melody():
        link.with_melody = False
        link.save()

    async def all_told():
        return [
            await told({"style": str(private.pk)}),
            await told({"style": str(style.pk)}, lambda: update_style(style.pk, visibility="private")),
            await told({"shared": link.token, "melody": True}, drop_melody),
            await told({"shared": link.token}, link.delete),
        ]

    assert async_to_sync(all_told)() == [["withdrawn"], *[["shared", "withdrawn"]] * 3]
