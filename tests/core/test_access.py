"""
Every route and socket, tried as the owner, a stranger and a visitor, for each visibility.

A route that is in none of the tables fails `test_every_route_is_classified`.
"""

from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib import admin
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from generation.composer.forms.prompt import form_values
from generation.composer.models import Composition, Take
from generation.gallery.models import ProgressionLink
from generation.library.tasks import analyze
from generation.music.briefs import Brief
from generation.music.drafts import Draft
from generation.practice.models import Drill
from generation.sockets import websocket_urlpatterns
from generation.styles.models import new_token
from generation.styles.services import update_style
from tests.midi_files import blocks, midi
from tests.styles.made import PRIVATE_TITLE, make_piece, make_style, reference_progression

STYLE_NAME = "Alice’s own style"
PATIENCE_SECONDS = 60
EVERYONE = {"owner", "stranger", "visitor"}
MEMBERS = {"owner", "stranger"}
OWNER = {"owner"}
# A style's state: its visibility, whether staff have hidden it, and whether the others have opened its link.
STATES = {
    "private": ("private", False, True),
    "link, not held": ("link", False, False),
    "link, held": ("link", False, True),
    "public": ("public", False, False),
    "hidden": ("public", True, True),
}


def usable(state):
    return EVERYONE if state in ("link, held", "public") else OWNER


def usable_by_members(state):
    return usable(state) & MEMBERS


class Route(NamedTuple):
    """`allowed` is a set of people, or a function from the style's state to one. Braces take the owner's ids."""

    name: str
    allowed: object
    args: tuple = ()
    query: str = ""


def routes(allowed, args, *names):
    return [Route(name, allowed, args) for name in names]


ROUTES = [
    *routes(EVERYONE, (), "home", "credits", "gallery", "compare", "practice", "drill", "practice_midi", "healthz"),
    Route("font", EVERYONE, ("serif",)),
    Route("sound", EVERYONE, ("bass",)),
    *routes(MEMBERS, (), "profile", "account_export", "account_import", "account_delete"),
    *routes(MEMBERS, (), "library", "piece_upload", "piece_type", "practice_save"),
    *routes(MEMBERS, (), "composer", "composer_generate", "composer_words", "composer_history"),
    *routes(MEMBERS, (), "styles", "style_new", "style_upload"),
    *routes(OWNER, ("{piece}",), "piece", "piece_row", "piece_state", "piece_notes", "piece_correct", "piece_analyze"),
    *routes(OWNER, ("{piece}",), "piece_rename", "piece_delete", "piece_original", "share_piece", "unshare_piece"),
    Route("piece_export", OWNER, ("{piece}", "mid")),
    Route("drill", OWNER, query="piece={piece}"),
    Route("style_chart_to_mark", OWNER, query="source=piece:{piece}"),
    *routes(OWNER, ("{composition}",), "composition", "composition_state", "composition_delete"),
    *routes(OWNER, ("{take}",), "take", "take_edit", "take_regenerate", "take_alternatives", "take_save"),
    Route("take_download", OWNER, ("{take}", "mid")),
    *routes(OWNER, ("{job}",), "job", "job_cancel", "job_retry"),
    Route("drill_delete", OWNER, ("{drill}",)),
    Route("drill", OWNER, query="drill={drill}"),
    *routes(EVERYONE, ("{link}",), "shared_progression", "shared_midi"),
    *routes(set(), ("{revoked}",), "shared_progression", "shared_midi", "style_link"),
    Route("drill", EVERYONE, query="shared={link}"),
    Route("drill", set(), query="shared={revoked}"),
]
STYLE_ROUTES = [
    *routes(OWNER, ("{style}",), "style_retrain", "style_rename", "style_delete", "style_share", "style_relink"),
    Route("style_report", OWNER, ("{style}",)),
    Route("style_chart_to_mark", OWNER, query="source=kept:{style}:0"),
    *routes(usable, ("{style}",), "style", "style_audition", "style_download"),
    *routes(usable_by_members, ("{style}",), "style_like", "style_fork"),
    Route("practice", usable, query="style={style}"),
    Route("drill", usable, query="style={style}"),
    Route("compare", usable, query="a={style}"),
    Route("compare", usable, query="b={style}"),
    Route("style_link", lambda state: set() if state in ("private", "hidden") else EVERYONE, ("{token}",)),
    Route("style_complain", lambda state: MEMBERS if state == "public" else set(), ("{style}",)),
    Route("author", lambda state: EVERYONE if state == "public" else OWNER, ("alice",)),
]
# django-allauth's own pages, which act only on whoever is signed in or holds a mailed key.
ALLAUTH = {
    *("account_login", "account_logout", "account_signup", "account_inactive", "account_reauthenticate"),
    *("account_email", "account_email_verification_sent", "account_confirm_email", "account_confirm_login_code"),
    *("account_change_password", "account_set_password", "account_reset_password", "account_reset_password_done"),
    *("account_reset_password_from_key", "account_reset_password_from_key_done"),
    *("account_request_reauthentication_code", "account_confirm_reauthentication_code"),
}
# Pages that anyone of these may open, but that must not show another member's rows, whatever the query names.
LISTS = ["home", "gallery", "library", "styles", "style_new", "composer", "composer_history", "practice", "drill"]
SOCKETS = {"ws/jobs/", "ws/practice/", "ws/drill/"}


@pytest.fixture
def clients(client_for, alice, bob):
    return {"owner": client_for(alice), "stranger": client_for(bob), "visitor": client_for(None)}


@pytest.fixture
def things(alice):
    """One of everything, all Alice's."""
    piece = make_piece(alice)
    piece.is_midi, piece.filename = True, f"{PRIVATE_TITLE}.mid"
    piece.original.save("", ContentFile(midi(blocks("C F G C"))))
    composition = Composition.objects.create(owner=alice, brief_data=Brief().to_dict())
    draft = Draft(reference_progression(), Brief().arrangement)
    style = make_style(alice, STYLE_NAME)
    return SimpleNamespace(
        piece=piece.pk,
        job=analyze.submit(piece).pk,
        composition=composition.pk,
        take=Take.objects.create(owner=alice, composition=composition, draft_data=draft.to_dict()).pk,
        drill=Drill.objects.create(owner=alice, title=PRIVATE_TITLE, progression_data=piece.progression.to_dict()).pk,
        link=ProgressionLink.objects.create(piece=piece, title="Week 3").token,
        revoked=new_token(),
        style=style.pk,
        token=style.token,
    )


def enter_state(state, things, clients):
    visibility, hidden, held = STATES[state]
    update_style(things.style, visibility="link")
    for client in clients.values() if held else ():
        assert client.get(reverse("style_link", args=[things.token])).status_code == 200
    update_style(things.style, visibility=visibility, hidden=hidden)
    # The token is put back, so that it is the state alone that keeps people out.
    update_style(things.style, token=things.token)


def attempt(client, method, url):
    """The response and the writes that it made, which are then undone."""
    cookies = copy(client.cookies)
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    client.cookies = cookies
    return response, [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def turned_away(response):
    return response.status_code == 404 or "/login/" in response.get("Location", "")


def faults(route, allowed, things, clients):
    ids = vars(things)
    url = f"{reverse(route.name, args=[arg.format(**ids) for arg in route.args])}?{route.query.format(**ids)}"
    for person, client in clients.items():
        tries = [attempt(client, method, url) for method in ("get", "post")]
        answers = [(response, writes) for response, writes in tries if response.status_code != 405]
        if not answers:
            yield f"{url} takes neither GET nor POST"
        for response, writes in answers:
            if turned_away(response) == (person in allowed) or response.status_code in (403, 500):
                yield f"{url} gave the {person} {response.status_code}"
            if person not in allowed and (writes or STYLE_NAME.encode() in response.content):
                yield f"{url} refused the {person}, but wrote or showed something"
            if person != "owner" and PRIVATE_TITLE.encode() in getattr(response, "content", b""):
                yield f"{url} showed the {person} a private title"


def route_names(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern.name
        elif pattern.namespace != admin.site.name:
            yield from route_names(pattern.url_patterns)


def test_every_route_is_classified():
    assert set(route_names(get_resolver().url_patterns)) == {route.name for route in ROUTES + STYLE_ROUTES} | ALLAUTH
    assert {str(pattern.pattern) for pattern in websocket_urlpatterns} == SOCKETS


def test_routes_let_in_only_those_they_should(things, clients):
    assert [fault for route in ROUTES for fault in faults(route, route.allowed, things, clients)] == []


@pytest.mark.parametrize("state", STATES)
def test_style_routes_follow_its_visibility(things, clients, state):
    enter_state(state, things, clients)
    found = []
    for route in STYLE_ROUTES:
        found += faults(route, route.allowed(state) if callable(route.allowed) else route.allowed, things, clients)
    assert found == []


@pytest.mark.parametrize("state", STATES)
def test_lists_and_menus_show_others_only_what_is_shared_with_them(things, clients, state):
    enter_state(state, things, clients)
    for person in EVERYONE - OWNER:
        pages = [
            clients[person].get(reverse(name), query).text
            for name in [*LISTS, "compare"]
            for query in ({}, {"piece": things.piece}, {"style": things.style}, {"q": "alice"})
        ]
        assert not any(PRIVATE_TITLE in page for page in pages)
        assert any(STYLE_NAME in page for page in pages) == (person in usable(state))


@pytest.mark.parametrize("state", STATES)
def test_generating_takes_only_a_usable_style_and_ones_own_piece(things, clients, state):
    enter_state(state, things, clients)
    form = {name: value for name, value in form_values(Brief()).items() if value is not None}

    def accepted(person, **asked):
        return clients[person].post(reverse("composer_generate"), form | asked).status_code == 200

    assert {person for person in EVERYONE if accepted(person, style=things.style)} == usable_by_members(state)
    assert {person for person in EVERYONE if accepted(person, piece=things.piece)} == OWNER


def test_the_admin_is_for_staff(things, clients):
    models = [f"/admin/{model._meta.app_label}/{model._meta.model_name}/" for model in admin.site._registry]
    urls = ["/admin/", *(url + page for url in models for page in ("", "add/", "1/change/", "1/delete/", "1/history/"))]
    for client in clients.values():
        assert all(turned_away(attempt(client, method, url)[0]) for url in urls for method in ("get", "post"))


@asynccontextmanager
async def opened(socket_for, client, path):
    socket = socket_for(client, path)
    connected, _ = await socket.connect(PATIENCE_SECONDS)
    try:
        yield socket if connected else None
    finally:
        await socket.disconnect(timeout=PATIENCE_SECONDS)


async def ask(socket, message):
    await socket.send_json_to({"id": 1, **message})
    return await socket.receive_json_from(PATIENCE_SECONDS)


def style_requests(things):
    return [
        ("/ws/practice/", {"type": "set", "chords": ["A:min"], "style": things.style}),
        ("/ws/drill/", {"type": "open", "source": {"style": things.style}}),
    ]


def served(socket_for, clients, path, message):
    async def talk(client):
        async with opened(socket_for, client, path) as socket:
            reply = socket and await ask(socket, message)
            return bool(reply) and not reply.get("gone") and reply.get("state") != "gone"

    return {person for person, client in clients.items() if async_to_sync(talk)(client)}


@pytest.mark.parametrize("state", STATES)
def test_sockets_serve_a_style_by_its_visibility(socket_for, things, clients, state):
    enter_state(state, things, clients)
    for path, message in style_requests(things):
        assert served(socket_for, clients, path, message) == usable(state), path


def test_sockets_serve_jobs_pieces_and_drills_to_their_owner_and_links_to_all(socket_for, things, clients):
    assert served(socket_for, clients, "/ws/jobs/", {"follow": [things.job]}) == OWNER
    for source, allowed in [
        ({"piece": things.piece}, OWNER),
        ({"drill": things.drill}, OWNER),
        ({"shared": things.link}, EVERYONE),
        ({"shared": things.revoked}, set()),
    ]:
        assert served(socket_for, clients, "/ws/drill/", {"type": "open", "source": source}) == allowed, source


@pytest.mark.parametrize("path", sorted(SOCKETS))
def test_sockets_refuse_other_origins(socket_for, clients, path):
    async def connects():
        socket = socket_for(clients["owner"], f"/{path}", origin="http://testserver:1")
        return (await socket.connect(PATIENCE_SECONDS))[0]

    assert not async_to_sync(connects)()


@pytest.mark.parametrize("how", ["style_relink", "style_delete", "private", "hidden", "unshare_piece"])
def test_unsharing_reaches_open_sockets_unasked(socket_for, things, clients, how):
    enter_state("link, held", things, clients)
    requests = style_requests(things)
    if how == "unshare_piece":
        requests = [("/ws/drill/", {"type": "open", "source": {"shared": things.link}})]

    def unshare():
        if how in STATES:
            update_style(things.style, visibility=STATES[how][0], hidden=STATES[how][1])
        else:
            clients["owner"].post(reverse(how, args=[things.piece if how == "unshare_piece" else things.style]))

    async def listen():
        async with AsyncExitStack() as stack:
            sockets = []
            for path, message in requests:
                sockets.append(await stack.enter_async_context(opened(socket_for, clients["visitor"], path)))
                assert (await ask(sockets[-1], message))["type"] != "error"
            await sync_to_async(unshare)()
            # Sooner than a socket would look again by itself.
            return [(await socket.receive_json_from(25))["type"] for socket in sockets]

    assert set(async_to_sync(listen)()) == {"withdrawn"}
