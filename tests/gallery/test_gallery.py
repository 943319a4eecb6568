import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from generation.gallery import search
from generation.gallery.models import Complaint, ProgressionLink, SearchTerm
from generation.ml.styles.files import TrainedStyle
from generation.ml.weights import base_model
from generation.music.symbols import to_symbol
from generation.styles import access
from generation.styles.models import Style
from tests.styles.made import PRIVATE_TITLE, make_piece, make_style


@pytest.fixture
def visitor(client_for):
    return client_for(None)


@pytest.fixture(params=["few matches", "many matches"])
def shelf(request, monkeypatch, alice, bob):
    """Searching takes one path when few styles match and another when many do."""
    if request.param == "many matches":
        monkeypatch.setattr(search, "FEW", 0)
    public = {"visibility": "public"}
    make_style(alice, "Backdoor", "Eb Abm7 Db9 Ebmaj7", "Eb major", tags=["jazz", "slow burn"], like_count=1, **public)
    make_style(alice, "Two five", "Dm7 G7 Cmaj7", description="Café music", practice_count=9, **public)
    make_style(bob, "Andalusian", "Am G F E", "A minor", tags=["flamenco"], like_count=5, **public)
    make_style(bob, "Apart", "Dm7 G7 Am D7 Gmaj7", **public)
    make_style(bob, "Backdoor, private", "C Fm7 Bb7 C")
    make_style(bob, "Backdoor, by link", "C Fm7 Bb7 C", visibility="link")
    make_style(bob, "Backdoor, hidden", "C Fm7 Bb7 C", hidden=True, **public)


def found(client, **asked):
    return [style.name for style in client.get(reverse("gallery"), asked).context["page"].styles]


def share(client, style, **changes):
    form = client.get(reverse("style_share", args=[style.pk])).context["form"]
    return client.post(reverse("style_share", args=[style.pk]), form.initial | changes)


def test_search_by_words_tag_and_author(shelf, visitor):
    assert found(visitor, q="BACK") == found(visitor, tag="Slow burn") == found(visitor, q="alice jazz") == ["Backdoor"]
    assert found(visitor, q="cafe") == ["Two five"]
    assert found(visitor, q="bob") == ["Apart", "Andalusian"]
    assert found(visitor, q="jazz flamenco") == found(visitor, tag="slow") == []


def test_numerals_match_their_place_in_the_key_and_symbols_match_in_any_key(shelf, visitor):
    for text in ("who uses iv to bVII7?", "iv7 → ♭VII7", "iv-bVII", "| iv | bVII7 | I |"):
        assert found(visitor, chords=text) == ["Backdoor"], text
    assert found(visitor, chords="F#m7 B7") == ["Apart", "Two five", "Backdoor"]
    assert found(visitor, chords="i VII VI V") == found(visitor, chords="Dm C Bb A") == ["Andalusian"]
    assert found(visitor, chords="iv6 bVII7") == []


def test_a_longer_progression_must_occur_unbroken(shelf, visitor):
    assert found(visitor, chords="Gm7 C7 Fmaj7") == ["Two five"]


def test_sorting(shelf, visitor):
    assert found(visitor) == ["Apart", "Andalusian", "Two five", "Backdoor"]
    assert found(visitor, sort="liked")[:2] == ["Andalusian", "Backdoor"]
    assert found(visitor, sort="practised", q="alice") == ["Two five", "Backdoor"]


@pytest.mark.parametrize(
    ("text", "cause"), [("Dm7 Gq7", "Gq7"), ("C D " * 9, "16 chords at most"), ("to", "No chords")]
)
def test_an_unreadable_progression_is_explained(visitor, text, cause):
    assert cause.lower() in str(visitor.get(reverse("gallery"), {"chords": text}).context["form"].errors).lower()


def test_pages_cover_every_style_once_with_a_fixed_number_of_queries(alice, visitor):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            found(visitor, q="style", chords="Am F#m7b5 Dm7b5")
        return len(captured)

    make_style(alice, "Style 0", visibility="public")
    with_one = queries()
    for number in range(1, 20):
        make_style(alice, f"Style {number}", visibility="public")
    assert queries() == with_one
    assert found(visitor) + found(visitor, page=2) == [f"Style {number}" for number in reversed(range(20))]


def test_similar_styles_share_changes_and_are_public(shelf, visitor):
    page = visitor.get(Style.objects.get(name="Two five").get_absolute_url())
    assert [style.name for style in page.context["similar"]] == ["Apart", "Backdoor"]


def test_an_author_has_a_page_only_while_something_is_published(alice, visitor, client_for):
    style, url = make_style(alice), reverse("author", args=["alice"])
    make_style(alice, "Kept back")
    assert visitor.get(url).status_code == 404
    share(client_for(alice), style, visibility="public")
    assert [each.name for each in visitor.get(url).context["page"].styles] == ["Pair"]


def test_a_preview_shows_the_card_and_publishes_nothing(alice, client_for):
    page = share(client_for(alice), make_style(alice), visibility="public", tags="#Dark #minor, dark", preview=1)
    assert page.context["preview"].tags == ["dark", "minor"]
    assert (Style.objects.get().visibility, Style.objects.get().tags) == ("private", [])


def test_nothing_that_others_can_get_holds_the_source_pieces(alice, bob, client_for):
    style, stranger = make_style(alice), client_for(bob)
    share(client_for(alice), style, visibility="public", signature="i #viø7 Dm7b5/F", key="A minor")
    stranger.post(reverse("style_fork", args=[style.pk]))
    fork = Style.objects.get(owner=bob)
    urls = [
        reverse(name, args=[pk]) for name in ("style", "style_download", "style_audition") for pk in (style.pk, fork.pk)
    ]
    urls += [reverse("gallery"), reverse("style_retrain", args=[fork.pk]), f"{reverse('compare')}?a={style.pk}"]
    for url in urls:
        assert PRIVATE_TITLE.encode() not in stranger.get(url).content, url
    file = TrainedStyle.from_bytes(stranger.get(reverse("style_download", args=[style.pk])).content, base_model())
    assert [list(map(to_symbol, piece.chords)) for piece in file.recipe.pieces] == [["Am", "F#m7b5", "Dm7b5/F"]]


@pytest.mark.parametrize("revoke", ["renew", "unshare and share again"])
def test_a_revoked_link_is_dead_even_for_those_who_opened_it(alice, visitor, client_for, revoke):
    style, owner = make_style(alice, visibility="link"), client_for(alice)
    link, room = reverse("style_link", args=[style.token]), f"{reverse('practice')}?style={style.pk}"
    assert [visitor.get(url).status_code for url in (room, link, room)] == [404, 200, 200]
    if revoke == "renew":
        owner.post(reverse("style_relink", args=[style.pk]))
    else:
        share(owner, style, visibility="private")
        share(owner, style, visibility="link")
    assert [visitor.get(url).status_code for url in (link, room)] == [404, 404]
    assert visitor.get(reverse("style_link", args=[Style.objects.get().token])).status_code == 200


def test_a_fork_keeps_its_credit_and_works_after_its_parents_account_is_deleted(
    alice, bob, charlie, client_for, django_capture_on_commit_callbacks
):
    parent = make_style(alice, visibility="public")
    client_for(bob).post(reverse("style_fork", args=[parent.pk]))
    child = Style.objects.get(owner=bob)
    assert child.visibility == "private"
    share(client_for(bob), child, visibility="public", name="Darker")
    client_for(charlie).post(reverse("style_fork", args=[child.pk]))
    with django_capture_on_commit_callbacks(execute=True):
        alice.delete()
        bob.delete()

    grandchild = Style.objects.get()
    assert grandchild.lineage == [{"name": "Darker", "author": "bob"}, {"name": "Pair", "author": "alice"}]
    assert "by alice" in client_for(charlie).get(grandchild.get_absolute_url()).text
    assert access.load_style(grandchild).tensors


def test_a_like_counts_once_and_goes_with_its_member(alice, bob, charlie, client_for):
    style = make_style(alice, visibility="public")

    def count_after(member, liked):
        client_for(member).post(reverse("style_like", args=[style.pk]), {"liked": liked})
        return Style.objects.get().like_count

    assert [count_after(*press) for press in [(bob, "yes"), (bob, "yes"), (charlie, "yes"), (bob, "no")]] == [
        1,
        1,
        2,
        1,
    ]
    assert access.style_choices(charlie, None) == [style]
    charlie.delete()
    assert Style.objects.get().like_count == 0


def test_staff_hide_a_reported_style_and_its_owner_cannot_undo_that(alice, bob, visitor, client_for, admin_user):
    style, staff = make_style(alice, visibility="public"), client_for(admin_user)
    private = make_style(alice, "Nobody’s business")
    client_for(bob).post(reverse("style_complain", args=[style.pk]), {"reason": "Rude name"})
    reports = reverse("admin:generation_complaint_changelist")
    assert "Rude name" in staff.get(reports).text
    assert private.name not in staff.get(reverse("admin:generation_style_changelist")).text
    assert PRIVATE_TITLE not in staff.get(reverse("admin:generation_style_change", args=[style.pk])).text

    staff.post(reports, {"action": "hide", "_selected_action": Complaint.objects.get().pk})
    share(client_for(alice), style, visibility="link")
    assert visitor.get(reverse("style_link", args=[style.token])).status_code == 404
    assert not SearchTerm.objects.exists()
    assert Complaint.objects.get().resolved
    assert "Hidden by staff" in client_for(alice).get(style.get_absolute_url()).text


def test_a_shared_progression_opens_under_its_own_title_until_it_is_unshared(alice, visitor, client_for):
    piece, owner = make_piece(alice), client_for(alice)
    owner.post(reverse("share_piece", args=[piece.pk]), {"title": "Week 3", "note": "Slowly"})
    link = ProgressionLink.objects.get()
    urls = [
        link.get_absolute_url(),
        reverse("shared_midi", args=[link.token]),
        f"{reverse('drill')}?shared={link.token}",
    ]
    for response in map(visitor.get, urls):
        assert b"Week 3" in response.content
        assert PRIVATE_TITLE.encode() not in response.content
        assert "private" in response["Cache-Control"]

    first = visitor.get(urls[0], {"key": "C minor"}).context["voicings"][0]
    assert (first["symbol"], first["numeral"], set(first["notes"])) == ("Abmaj7", "VImaj7", {"Ab", "C", "Eb", "G"})
    owner.post(reverse("unshare_piece", args=[piece.pk]))
    assert [visitor.get(url).status_code for url in urls] == [404] * 3
