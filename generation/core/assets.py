"""Typefaces and sounds, served from the packages that they are installed with."""

import json

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from generation.core.sound import INSTRUMENTS, package_folder, sample_sheet

DAY = 24 * 60 * 60
FONTS = {
    "serif": ("font_source_serif_pro", "SourceSerifPro-Regular.otf"),
    "serif-italic": ("font_source_serif_pro", "SourceSerifPro-It.otf"),
    "serif-semibold": ("font_source_serif_pro", "SourceSerifPro-Semibold.otf"),
    "sans": ("font_source_sans_pro", "SourceSansPro-Regular.otf"),
    "sans-semibold": ("font_source_sans_pro", "SourceSansPro-Semibold.otf"),
}


@require_safe
@cache_control(public=True, max_age=365 * DAY)
def font(request: HttpRequest, name: str) -> HttpResponse:
    if name not in FONTS:
        raise Http404
    package, file = FONTS[name]
    return HttpResponse((package_folder(package) / "files" / file).read_bytes(), content_type="font/otf")


@require_safe
@cache_control(public=True, max_age=DAY)
def sound(request: HttpRequest, name: str) -> HttpResponse:
    if name not in INSTRUMENTS:
        raise Http404
    sheet = sample_sheet(name)
    # The layout travels with the audio, so that a cache can never hold one without the other.
    headers = {"Content-Encoding": "gzip", "Sample-Layout": json.dumps(sheet.samples, separators=(",", ":"))}
    return HttpResponse(sheet.gzipped_wav, content_type="audio/wav", headers=headers)


urlpatterns = [path("fonts/<slug:name>.otf", font, name="font"), path("sound/<slug:name>.wav", sound, name="sound")]
