"""
Every route and socket, tried as the owner, a stranger and a visitor, for each visibility.

A route that is in none of the tables fails `test_every_route_is_classified`.
"""

from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib import admin
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from accounts.models import User
from chordsite.middleware import SEE_OTHER
from generation.composer.forms.prompt import form_values
from generation.library.tasks import analyze
from generation.music.briefs import Brief
from generation.sockets import websocket_urlpatterns
from generation.styles.services import update_style
from tests.access import EVERYONE, OWNER, usable, usable_by_members
from tests.midi_files import blocks, midi
from tests.styles.made import PRIVATE_TITLE, make_piece, make_style

STYLE_NAME = "Alice’s own style"
PATIENCE_SECONDS = 60
# A style's state: its visibility, whether staff have hidden it, and whether the others have opened its link.
STATES = {
    "private": ("private", False, True),
    "link, not held": ("link", False, False),
    "link, held": ("link", False, True),
    "public": ("public", False, False),
    "hidden": ("public", True, True),
}
TABLES = {
    path.parent.name: import_module(f"tests.{path.parent.name}.routes")
    for path in sorted(Path(__file__).parents[1].glob("*/routes.py"))
}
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
SOCKETS = {path for table in TABLES.values() for path in getattr(table, "SOCKETS", ())}


@pytest.fixture
def clients(client_for, alice, bob):
    return {"owner": client_for(alice), "stranger": client_for(bob), "visitor": client_for(None)}


@pytest.fixture
def things(alice):
    """One of everything, all Alice's."""
    piece = make_piece(alice)
    piece.is_midi, piece.filename = True, f"{PRIVATE_TITLE}.mid"
    piece.original.save("", ContentFile(midi(blocks("C F G C"))))
    style = make_style(alice, STYLE_NAME)
    things = SimpleNamespace(piece=piece.pk, job=analyze.submit(piece).pk, style=style.pk, token=style.token)
    for table in TABLES.values():
        if hasattr(table, "add_things"):
            table.add_things(things, alice)
    return things


def enter_state(state, things, clients):
    visibility, hidden, held = STATES[state]
    update_style(things.style, visibility="link")
    for client in clients.values() if held else ():
        assert client.get(reverse("style_link", args=[things.token])).status_code == 200
    update_style(things.style, visibility=visibility, hidden=hidden)
    # The token is put back, so that it is the state alone that keeps people out.
    update_style(things.style, token=things.token)


def attempt(client, method, url, **options):
    """The response and the writes that it made, which are then undone."""
    cookies = copy(client.cookies)
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(url, **options)
        transaction.set_rollback(True)
    client.cookies = cookies
    return response, [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def turned_away(response):
    return response.status_code == 404 or "/login/" in response.get("Location", "")


def shows_private_chord(response):
    return any(name in getattr(response, "content", b"") for name in (b"F#m7b5", b"F#:hdim7"))


def posted(route, things):
    if isinstance(route.body, str):
        return {"data": route.body, "content_type": "application/json"}
    return {"data": route.body(things) if callable(route.body) else route.body}


def faults(route, allowed, things, clients):
    ids = vars(things)
    url = f"{reverse(route.name, args=[arg.format(**ids) for arg in route.args])}?{route.query.format(**ids)}"
    for person, client in clients.items():
        tries = [attempt(client, "get", url), attempt(client, "post", url, **posted(route, things))]
        if any(response.status_code == 405 for response, _ in tries):
            yield f"{url} left a browser at a 405"
        answers = [(response, writes) for response, writes in tries if response.status_code != SEE_OTHER]
        if not answers:
            yield f"{url} takes neither GET nor POST"
        for response, writes in answers:
            if turned_away(response) == (person in allowed) or response.status_code in (400, 403, 500):
                yield f"{url} gave the {person} {response.status_code}"
            if person not in allowed and (writes or STYLE_NAME.encode() in response.content):
                yield f"{url} refused the {person}, but wrote or showed something"
            if person != "owner" and PRIVATE_TITLE.encode() in getattr(response, "content", b""):
                yield f"{url} showed the {person} a private title"
            if person not in allowed and shows_private_chord(response):
                yield f"{url} showed the {person} a private chord"
    for method, options in ("get", {}), ("post", posted(route, things)):
        response, _ = attempt(clients["visitor"], method, url, headers={"Accept": "application/json"}, **options)
        if "/login/" in response.get("Location", ""):
            yield f"{url} sent a script to the sign-in page"


def route_names(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern.name
        elif pattern.namespace != admin.site.name:
            yield from route_names(pattern.url_patterns)


def test_every_route_is_classified():
    classified = {route.name for table in TABLES.values() for route in table.ROUTES}
    assert set(route_names(get_resolver().url_patterns)) == classified | ALLAUTH
    assert {str(pattern.pattern) for pattern in websocket_urlpatterns} == SOCKETS


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("feature", TABLES)
def test_routes_let_in_only_those_they_should(things, clients, feature, state):
    enter_state(state, things, clients)
    found = []
    for route in TABLES[feature].ROUTES:
        if callable(route.allowed):
            found += faults(route, route.allowed(state), things, clients)
        elif state == "private" or "{style}" in f"{route.args} {route.query}":
            found += faults(route, route.allowed, things, clients)
    assert not found, "\n".join(found)


@pytest.mark.parametrize("state", STATES)
def test_lists_and_menus_show_others_only_what_is_shared_with_them(things, clients, state):
    enter_state(state, things, clients)

    def seen_by(person):
        queries = ({}, {"piece": things.piece}, {"style": things.style}, {"q": "alice"})
        return "".join(
            clients[person].get(reverse(name), query).text for name in [*LISTS, "compare"] for query in queries
        )

    seen = {person: seen_by(person) for person in EVERYONE - OWNER}
    User.objects.filter(username="alice").delete()
    for person, pages in seen.items():
        assert PRIVATE_TITLE not in pages
        assert (STYLE_NAME in pages) == (person in usable(state))
        # Some pages have this chord in an example of their own.
        assert person in usable(state) or pages.count("F#m7b5") == seen_by(person).count("F#m7b5")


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
