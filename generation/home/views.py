from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from generation.core.score import score
from generation.music.arrangement import Arrangement
from generation.music.keys import Key
from generation.music.progression import Progression, Span
from generation.music.symbols import parse_symbol
from generation.styles.models import Style

EXAMPLE = "Ebmaj7 | Gm7 C7b9 | Fm9 | Abm7 Db9 | Gm7 Cm9 | Am7b5 Ab7#11 | Fm9 Bb13 | Eb6/9"
BACKDOOR = (4, 5)


@cache
def example_score() -> dict[str, Any]:
    bars = [bar.split() for bar in EXAMPLE.split("|")]
    spans = tuple(Span(parse_symbol(symbol), 4 / len(bar)) for bar in bars for symbol in bar)
    played = Arrangement("bossa", "medium", bass=True, drums=True, final_hold=True)
    marks = {index: {"tint": 0.4} for index in BACKDOOR}
    return score(Progression(spans, Key.parse("Eb major"), tempo=112), played) | {"marks": marks}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    examples = Style.objects.listed().summaries().filter(example__isnull=False, owner=None).order_by("pk")[:3]
    return render(request, "home/home.html", {"score": example_score(), "examples": examples})


@require_safe
def credits(request: HttpRequest) -> HttpResponse:
    return render(request, "home/credits.html", {"soundfont": Path(settings.SOUNDFONT).name})
