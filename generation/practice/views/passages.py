"""The pages that practise a piece: the drill, playing along, and the choice of what to take there."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Max, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_GET, require_POST
from msgspec import to_builtins

from generation.core.limits import LimitExceeded, check_rate
from generation.core.views import View, owned, refusal
from generation.library.models import Piece
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.grooves import GROOVE_CHOICES, GROOVES
from generation.music.keys import KEYS
from generation.music.symbols import to_symbol
from generation.music.usual_groove import usual_groove
from generation.practice.coach import KEY_COUNT, Coach
from generation.practice.models import Drill, Mode, PlayLog, pattern_of
from generation.practice.presenters.along import AlongSetup, band_score
from generation.practice.presenters.replies import GUITAR, key_name
from generation.practice.presenters.rounds import DrillSetup, silent_bar
from generation.practice.records import FASTEST, SLOWEST
from generation.practice.services import passages
from generation.practice.services.passages import Opened
from generation.styles.access import style_choices

Context = dict[str, Any]
Page = Callable[[HttpRequest, Opened, Context], HttpResponse]

_LISTED = 50
_BARS_A_RENDER = 512


def of_a_source(name: str) -> Callable[[Page], View]:
    """With nothing chosen, or music that cannot be used, the address of this name shows the choice instead."""

    def decorate(page: Page) -> View:
        @wraps(page)
        def view(request: HttpRequest) -> HttpResponse:
            asked = passages.asked_in(request.GET.dict())
            context: Context = {"asked": asked, "tab": name, "guitar": GUITAR}
            if not asked.keys() & passages.KINDS:
                return _choose(request, context)
            try:
                opened = _open(request, asked)
                context |= {"source": opened.source, "assignment": opened.assignment, "query": urlencode(asked)}
                return page(request, opened, context)
            except LimitExceeded:
                raise
            except MusicError as error:
                return _choose(request, context | {"error": str(error)})

        return view

    return decorate


def _open(request: HttpRequest, asked: dict[str, str]) -> Opened:
    check_rate("render", request)
    opened = passages.open_source(request.user, request.session, asked)
    check_rate("render", request, cost=opened.source.bar_count // _BARS_A_RENDER)
    return opened


def _to_agree(request: HttpRequest, opened: Opened, mode: Mode) -> HttpResponse | None:
    """A student is told who sees the results before any are made."""
    _, assignment, enrolment = opened
    if assignment and (assignment.mode != mode or not (enrolment or assignment.owner == request.user)):
        return redirect(assignment.link)
    return None


@require_GET
@of_a_source("drill")
def drill(request: HttpRequest, opened: Opened, context: Context) -> HttpResponse:
    progression, exercise, first, last = passages.to_drill(opened, context["asked"])
    assignment = opened.assignment
    setup = DrillSetup(
        member=request.user.pk,
        source=context["asked"],
        pattern=pattern_of(exercise),
        name=assignment.token if assignment else str(exercise.key.tonic.pitch_class),
        bar=silent_bar(progression.meter),
        tempo=assignment.tempo if assignment else None,
    )
    context |= {"setup": to_builtins(setup), "title": progression.title, "first": first, "last": last}
    context |= {"exercise": exercise, "symbols": _symbols(exercise.chords), "slowest": SLOWEST, "fastest": FASTEST}
    return _to_agree(request, opened, Mode.DRILL) or render(request, "practice/drill.html", context)


@require_GET
@of_a_source("along")
def along(request: HttpRequest, opened: Opened, context: Context) -> HttpResponse:
    asked, assignment = context["asked"], opened.assignment
    progression, exercise, first, last = passages.to_play_along(opened, asked)
    tempo = request.GET.get("tempo", "")[:3]
    setup = AlongSetup(
        member=request.user.pk,
        source=asked,
        pattern=pattern_of(exercise),
        score_url=f"{reverse('along_score')}?{urlencode(asked)}",
        first_bar=assignment.first_bar if assignment else first,
        bars=(assignment.first_bar, assignment.last_bar) if assignment else (first, last),
        tonics=assignment.tonics if assignment else Coach(exercise).keys,
        tempo=min(FASTEST, max(SLOWEST, int(tempo) if tempo.isdecimal() else round(progression.tempo))),
        fixed=bool(assignment),
    )
    if assignment:
        setup.tempo = assignment.tempo
    else:
        setup.bars = passages.bars_asked(opened.source, asked, (first, last))
    context |= {"setup": to_builtins(setup), "title": progression.title, "first": first, "last": last}
    context |= {"keys": [key_name(exercise.key, tonic) for tonic in setup.tonics], "grooves": GROOVE_CHOICES}
    context |= {"slowest": SLOWEST, "fastest": FASTEST, "cut": last - first + 1 < opened.source.bar_count}
    usual = usual_groove(progression)
    context |= {"last_bar": setup.first_bar + last - first, "groove": "" if opened.source.arrangement else usual}
    return _to_agree(request, opened, Mode.ALONG) or render(request, "practice/along.html", context)


@require_GET
def along_score(request: HttpRequest) -> HttpResponse:
    """A chorus in the key on the pitch class `on`."""
    asked, groove, tonic = passages.asked_in(request.GET.dict()), request.GET.get("band", ""), request.GET.get("on", "")
    if (groove and groove not in GROOVES) or tonic not in list(map(str, range(KEY_COUNT))):
        return refusal("The band does not know that style or key.")
    try:
        opened = _open(request, asked)
        return JsonResponse(band_score(opened, passages.to_play_along(opened, asked), int(tonic), groove))
    except MusicError as error:
        return refusal(str(error), 429 if isinstance(error, LimitExceeded) else 400)


def _symbols(chords: Iterable[Chord]) -> str:
    return " ".join(map(to_symbol, chords))


def _choose(request: HttpRequest, context: Context) -> HttpResponse:
    member = request.user.pk or 0
    practised = Drill.objects.filter(owner=member).annotate(
        last=Max("results__day"), tries=Sum("results__tries"), right=Sum("results__right")
    )
    context |= {
        "drills": practised.defer("progression_data").order_by("-last", "-pk"),
        "logs": PlayLog.objects.filter(owner=member).order_by("-played")[:_LISTED],
        "styles": [(style, _symbols(style.target.chords)) for style in style_choices(request.user, request.session)],
        "pieces": Piece.objects.filter(owner=member).with_chords().summaries()[:_LISTED],
        "keys": KEYS,
    }
    return render(request, "practice/choose.html", context)


@login_required
@require_POST
def delete_drill(request: HttpRequest, pk: int) -> HttpResponse:
    owned(request, Drill, pk).delete()
    messages.success(request, "The drill and its results are deleted.")
    return redirect("drill")


@login_required
@require_POST
def delete_log(request: HttpRequest, pk: int) -> HttpResponse:
    owned(request, PlayLog, pk).delete()
    messages.success(request, "Those results are deleted.")
    return redirect("along")
