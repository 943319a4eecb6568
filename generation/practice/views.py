"""The practice room's pages. They are open to visitors, who can use whatever is public or linked."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Max, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from generation.core.limits import check_rate
from generation.core.sources import MAX_TYPED_CHARACTERS, find_source
from generation.core.views import download, member_of, once, owned
from generation.library.models import Piece
from generation.library.services import save_progression
from generation.ml.styles.files import STRENGTHS
from generation.ml.suggesting import REPLAYED_CHORDS
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.export.midi import to_midi
from generation.music.keys import KEYS
from generation.music.playing.guitar import HIGHEST_FRET, TUNING
from generation.music.symbols import to_symbol
from generation.practice import services
from generation.practice.coach import Exercise
from generation.practice.forms import SESSION_CHORDS, TEMPO, SessionForm
from generation.practice.models import Drill, pattern_of
from generation.practice.presenters.room import CHARTED_CHORDS
from generation.styles.access import style_choices

_LISTED = 50
_GUITAR = {"tuning": TUNING, "frets": HIGHEST_FRET}


@require_GET
def room(request: HttpRequest) -> HttpResponse:
    asked = request.GET.get("style")
    style = find_source(request.user, request.session, {"style": asked}).style if asked else None
    setup = {
        "member": request.user.pk,
        "style": style,
        "strengths": list(STRENGTHS),
        "guitar": _GUITAR,
        "tempo": TEMPO,
        "chords": {"sent": REPLAYED_CHORDS, "charted": CHARTED_CHORDS, "most": SESSION_CHORDS},
    }
    styles = style_choices(request.user, request.session, style)
    context = {"setup": setup, "styles": styles, "keys": KEYS, "longest": MAX_TYPED_CHARACTERS}
    return render(request, "practice/room.html", context)


@login_required
@require_POST
@once
def save(request: HttpRequest) -> HttpResponse:
    check_rate("upload", request)
    try:
        piece = save_progression(member_of(request), SessionForm(request.POST).progression())
    except MusicError as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"title": piece.title, "url": piece.get_absolute_url()})


@require_POST
def midi(request: HttpRequest) -> HttpResponse:
    try:
        progression = SessionForm(request.POST).progression()
    except MusicError as error:
        return JsonResponse({"error": str(error)}, status=400)
    check_rate("render", request, cost=1 + len(progression.spans) // 200)
    return download(to_midi(progression), f"{progression.title or 'Practice'}.mid", "audio/midi")


@require_GET
def drill(request: HttpRequest) -> HttpResponse:
    asked = {name: request.GET[name] for name in services.PARAMETERS if name in request.GET}
    if not asked.keys() & services.KINDS:
        return _choose(request, {})
    context: dict[str, Any] = {"asked": asked}
    try:
        source = context["source"] = find_source(request.user, request.session, asked)
        context["first"], context["last"] = services.chosen_bars(source, asked)
        chosen = services.chosen_passage(source, asked)
        exercise = Exercise.of(chosen)
    except MusicError as error:
        return _choose(request, context | {"error": str(error)})
    setup = {"member": request.user.pk, "source": asked, "pattern": pattern_of(exercise), "guitar": _GUITAR}
    setup["tonic"] = exercise.key.tonic.pitch_class
    context |= {"setup": setup, "title": chosen.title, "exercise": exercise, "symbols": _symbols(exercise.chords)}
    return render(request, "practice/drill.html", context)


def _symbols(chords: Iterable[Chord]) -> str:
    return " ".join(map(to_symbol, chords))


def _choose(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    member = request.user.pk or 0
    practised = Drill.objects.filter(owner=member).annotate(
        last=Max("results__day"), tries=Sum("results__tries"), right=Sum("results__right")
    )
    context |= {
        "drills": practised.defer("progression_data").order_by("-last", "-pk"),
        "styles": [(style, _symbols(style.target.chords)) for style in style_choices(request.user, request.session)],
        "pieces": Piece.objects.filter(owner=member).ready().summaries()[:_LISTED],
        "keys": KEYS,
    }
    return render(request, "practice/choose.html", context)


@require_POST
def delete_drill(request: HttpRequest, pk: int) -> HttpResponse:
    owned(request, Drill, pk).delete()
    messages.success(request, "The drill and its results are deleted.")
    return redirect("drill")
