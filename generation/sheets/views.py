import base64
import gzip
import re
from functools import cache

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from generation.core import limits
from generation.core.assets import for_good
from generation.core.sound import package_folder
from generation.core.sources import find_source
from generation.core.views import refusal
from generation.music.errors import MusicError
from generation.music.export.apart import BusyError
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.sheets.engraving import check_size, packed_sheet
from generation.sheets.orders import SheetOptions


@require_safe
def printable(request: HttpRequest) -> HttpResponse:
    asked = {name: value for name, value in request.GET.dict().items() if name not in SheetOptions.__struct_fields__}
    try:
        progression = _music(request)
        check_size(progression)
    except MusicError as error:
        return render(request, "sheets/print.html", {"problem": error}, status=_status(error))
    return render(request, "sheets/print.html", {"title": progression.title, "source_query": urlencode(asked)})


@require_safe
def engraved(request: HttpRequest) -> HttpResponse:
    try:
        options = msgspec.convert(request.GET.dict(), SheetOptions, strict=False)
        packed = packed_sheet(_music(request), options)
    except msgspec.ValidationError as error:
        return refusal(f"The lead sheet has no such setting: {error}.")
    except MusicError as error:
        return refusal(str(error), _status(error))
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(gzip.decompress(packed), content_type="application/json")
    return HttpResponse(packed, content_type="application/json", headers={"Content-Encoding": "gzip"})


@require_safe
@for_good
def music_font(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_leipzig(), content_type="font/woff2")


def _music(request: HttpRequest) -> Progression:
    """`in_key` is for a page that shows its music in a key of the reader's choice."""
    limits.check_rate("render", request)
    music = find_source(request.user, request.session, request.GET.dict()).progression
    if music.key and request.GET.get("in_key"):
        return music.transposed(Key.parse(request.GET["in_key"]).tonic.pitch_class - music.key.tonic.pitch_class)
    return music


def _status(error: MusicError) -> int:
    return 429 if isinstance(error, limits.LimitExceeded | BusyError) else 400


@cache
def _leipzig() -> bytes:
    """Verovio ships its font inside a style sheet, where the Content-Security-Policy would not let a page use it."""
    styles = (package_folder("verovio") / "data" / "Leipzig.css").read_text()
    return base64.b64decode(re.findall(r"base64,([^)]+)\)", styles)[0])
