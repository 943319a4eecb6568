from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from generation.core.score import score
from generation.home.examples import BACKDOOR, jazz_tune, pop_song
from generation.styles.models import Style


@cache
def example_scores() -> dict[str, Any]:
    marks = {index: {"tint": 0.4} for index in BACKDOOR}
    return {"pop": score(*pop_song()), "jazz": score(*jazz_tune()) | {"marks": marks}}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    examples = Style.objects.listed().summaries().filter(example__isnull=False, owner=None).order_by("pk")[:3]
    return render(request, "home/home.html", example_scores() | {"examples": examples})


@require_safe
def credits(request: HttpRequest) -> HttpResponse:
    return render(request, "home/credits.html", {"soundfont": Path(settings.SOUNDFONT).name})
