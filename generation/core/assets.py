"""Typefaces and sounds, made from the packages that they are installed with. Browsers keep them for good."""

import json
import subprocess
import sys
from typing import IO

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from generation.core.made_once import made_once
from generation.core.sound import package_folder, samples, sound_version
from generation.music.band.instruments import INSTRUMENTS

FONTS = {
    "serif": ("font_source_serif_pro", "SourceSerifPro-Regular.otf"),
    "serif-italic": ("font_source_serif_pro", "SourceSerifPro-It.otf"),
    "serif-semibold": ("font_source_serif_pro", "SourceSerifPro-Semibold.otf"),
    "sans": ("font_source_sans_pro", "SourceSansPro-Regular.otf"),
    "sans-semibold": ("font_source_sans_pro", "SourceSansPro-Semibold.otf"),
}
# site.css gives the same ranges, so that a browser fetches the second file only for a page with such letters.
SCRIPTS = {"latin": "0-FF,2000-2BFF", "more": "100-1FFF"}
_FEATURES = "kern,liga,ccmp,mark,lnum,tnum"

for_good = cache_control(public=True, max_age=365 * 24 * 3600, immutable=True)


@require_safe
@for_good
def font(request: HttpRequest, name: str, script: str) -> HttpResponse:
    if name not in FONTS or script not in SCRIPTS:
        raise Http404
    package, file = FONTS[name]

    def subset(output: IO[bytes]) -> None:
        source = package_folder(package) / "files" / file
        options = [f"--unicodes={SCRIPTS[script]}", f"--layout-features={_FEATURES}", "--name-IDs=*"]
        command = [sys.executable, "-P", "-m", "fontTools.subset", str(source), f"--output-file={output.name}"]
        subprocess.run([*command, *options, "--no-hinting", "--flavor=woff2"], check=True)

    return HttpResponse(made_once(f"{name}-{script}.woff2", subset), content_type="font/woff2")


@require_safe
@for_good
def sound(request: HttpRequest, name: str, pitch: int) -> HttpResponse:
    if name not in INSTRUMENTS or not (sample := samples(name).get(pitch)):
        raise Http404
    instrument = INSTRUMENTS[name]
    # How to play it travels with the audio, so that a cache can never hold one without the other.
    playing = {"gain": sample.gain, "release": instrument.release, "held": instrument.held}
    return HttpResponse(sample.mp3, content_type="audio/mpeg", headers={"Sample": json.dumps(playing)})


urlpatterns = [
    path("fonts/<slug:script>/<slug:name>.woff2", font, name="font"),
    path(f"sound/{sound_version()}/<slug:name>/<int:pitch>.mp3", sound, name="sound"),
]
