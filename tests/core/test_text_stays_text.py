"""Markup, quotes, line breaks and emoji in what members type come back as text, everywhere."""

import io
import json
import re
import zipfile
from email.message import Message
from html.parser import HTMLParser
from pathlib import Path

import mido
import pytest
from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from generation.composer.forms.prompt import form_values
from generation.gallery.models import ProgressionLink
from generation.library.models import Piece
from generation.music.briefs import Brief
from generation.styles.models import Style
from tests.midi_files import blocks, midi
from tests.styles.made import make_style

TYPED = "</script><x-tag>\"' x-attr=1\r\nX-Header: 🎹 ../é"
ONE_LINE = " ".join(TYPED.split())
TAG = "<x-tag>\"' x-attr=1 &🎹"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.text, self.scripts = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *(name for name, _ in attributes)}
        if tag == "script":
            self.scripts.append(dict(attributes))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def owner(client_for, alice):
    return client_for(alice)


@pytest.fixture
def piece(owner, run_jobs):
    name = "<x-tag>\"' x-attr=1 🎹.mid"
    owner.post(reverse("piece_upload"), {"files": SimpleUploadedFile(name, midi(blocks("C Ab Bb C")))})
    run_jobs()
    piece = Piece.objects.get()
    owner.post(reverse("piece_rename", args=[piece.pk]), {"title": TYPED})
    owner.post(reverse("share_piece", args=[piece.pk]), {"title": TYPED, "note": TYPED})
    return Piece.objects.get()


@pytest.fixture
def style(owner, alice):
    style = make_style(alice)
    face = {"name": TYPED, "description": TYPED, "tags": TAG, "signature": "C Ab", "key": "C major"}
    owner.post(reverse("style_share", args=[style.pk]), face | {"visibility": "public"})
    owner.post(reverse("profile"), {"bio": TYPED})
    return Style.objects.get(name=ONE_LINE, tags=[TAG])


def downloads(piece, style):
    return [
        reverse("style_download", args=[style.pk]),
        reverse("piece_original", args=[piece.pk]),
        reverse("shared_midi", args=[piece.link.token]),
        *(reverse("piece_export", args=[piece.pk, extension]) for extension in ("mid", "musicxml", "txt")),
    ]


def test_pages(owner, piece, style, run_jobs):
    owner.post(reverse("style_fork", args=[style.pk]), follow=True)
    brief = {name: value for name, value in form_values(Brief()).items() if value is not None}
    asked = {"piece": piece.pk, "style": style.pk, "takes": 1, "measures": 2}
    composition = owner.post(reverse("composer_generate"), brief | asked).json()["url"]
    run_jobs()
    lists = (
        "gallery",
        "styles",
        "style_new",
        "compare",
        "library",
        "composer",
        "composer_history",
        "practice",
        "drill",
    )
    urls = [
        *map(reverse, lists),
        *(reverse(name, args=[style.pk]) for name in ("style", "style_share", "style_retrain", "style_complain")),
        *(reverse(name, args=[piece.pk]) for name in ("piece", "share_piece")),
        reverse("style_report", args=[style.pk]),
        reverse("author", args=["alice"]),
        Style.objects.latest("pk").get_absolute_url(),
        ProgressionLink.objects.get().get_absolute_url(),
        f"{reverse('drill')}?shared={piece.link.token}",
        composition,
    ]
    responses = [owner.get(url) for url in urls]
    responses.append(owner.get(reverse("gallery"), {"q": TYPED, "chords": TAG, "tag": TAG}))
    responses.append(owner.post(reverse("style_delete", args=[style.pk]), follow=True))
    for response in responses:
        page, where = Page(response.text), response.request["PATH_INFO"]
        assert "<x-tag>" in page.text, where
        assert "🎹" in page.text, where
        assert not {"x-tag", "x-attr", "style"} & page.names, where
        assert not any(name.startswith("on") for name in page.names), where
        assert all("src" in script or script["type"] == "application/json" for script in page.scripts), where
        assert "default-src 'self'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]


def test_a_tag_finds_its_style_through_its_own_link(owner, style):
    link = re.search(r'href="([^"]+\?tag=[^"]+)"', owner.get(reverse("gallery")).text)[1]
    assert owner.get(link).context["page"].styles == [style]


def test_download_headers(owner, piece, style):
    for response in map(owner.get, downloads(piece, style)):
        header = Message()
        header["Content-Disposition"] = response["Content-Disposition"]
        assert "X-Header" not in response
        assert "🎹" in header.get_filename()
        assert not set('/\\"\r\n') & set(header.get_filename())


def test_midi(owner, piece):
    file = mido.MidiFile(
        file=io.BytesIO(owner.get(reverse("shared_midi", args=[piece.link.token])).content), charset="utf-8"
    )
    assert file.tracks[0].name == ONE_LINE
    assert [message.text for message in file.tracks[0] if message.type == "marker"] == ["C", "Ab", "Bb", "C"]


def test_archives(owner, piece, style):
    async def exported(response):
        return b"".join([chunk async for chunk in response.streaming_content])

    with zipfile.ZipFile(io.BytesIO(async_to_sync(exported)(owner.post(reverse("account_export"))))) as archive:
        assert not any(
            ".." in Path(name).parts or Path(name).is_absolute() or "\n" in name for name in archive.namelist()
        )
        record = json.loads(archive.read(f"styles/{style.pk}.json"))
    assert (record["name"], record["description"], record["tags"]) == (ONE_LINE, TYPED.replace("\r\n", "\n"), [TAG])


def test_socket_messages(socket_for, owner):
    async def reply():
        socket = socket_for(owner, "/ws/drill/")
        await socket.connect(60)
        await socket.send_json_to({"id": 1, "type": "open", "source": {"chords": 'C G7🎹"<x-tag F'}})
        answer = await socket.receive_json_from(60)
        await socket.disconnect(timeout=60)
        return answer

    assert "<x-tag" in async_to_sync(reply)()["message"]


def test_no_script_turns_a_string_into_markup():
    """So whatever a socket or a JSON reply carries reaches the page as a text node."""
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|createContextualFragment|\beval\(")
    scripts = list((settings.ASSETS_DIR / "static" / "js").rglob("*.js"))
    assert scripts
    assert [path.name for path in scripts if sinks.search(path.read_text())] == []
