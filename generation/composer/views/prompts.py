"""Reading the prompt, and starting takes from it."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from generation.composer import presenters, services, tasks, trials
from generation.composer.forms.prompt import ComposeForm, form_values, read_words
from generation.core.forms import first_error
from generation.core.limits import LimitExceeded, check_rate
from generation.core.views import member_of, once, owned, refusal
from generation.library.models import Piece
from generation.music.briefs import Brief
from generation.music.drafts import up_to_last_chord
from generation.music.errors import MusicError
from generation.music.habits import Habits
from generation.music.progression import Progression
from generation.styles import access


def own_pieces(request: HttpRequest) -> QuerySet[Piece]:
    return Piece.objects.filter(owner=request.user.pk or 0).with_chords()


def prompt_form(request: HttpRequest, data: Mapping[str, Any], bound: bool = True) -> ComposeForm:
    asked = str(data.get("style") or "")
    including = int(asked) if asked.isdecimal() and len(asked) < 18 else None
    styles = access.style_choices(request.user, request.session, including)
    pieces = list(own_pieces(request).only("title", "key"))
    return ComposeForm(data if bound else None, initial=data, pieces=pieces, styles=styles)


def starting_points(request: HttpRequest, form: ComposeForm) -> tuple[Progression | None, Habits | None]:
    """The music of the piece that a valid form names, and its style's habits."""
    piece = _piece(request, form)
    style = services.usable_adapter(form.cleaned_data["style"], request.user)
    return up_to_last_chord(piece.progression) if piece else None, style.habits if style else None


def _piece(request: HttpRequest, form: ComposeForm) -> Piece | None:
    return owned(request, own_pieces(request), form.cleaned_data["piece"]) if form.cleaned_data["piece"] else None


def _asked(request: HttpRequest) -> tuple[ComposeForm, Brief] | JsonResponse:
    form = prompt_form(request, request.POST)
    if not form.is_valid():
        return refusal(first_error(form), field=next(iter(form.errors)))
    try:
        return form, form.brief(*starting_points(request, form))
    except MusicError as error:
        return refusal(str(error))


@login_required
@require_POST
@once
def generate(request: HttpRequest) -> HttpResponse:
    if isinstance(asked := _asked(request), JsonResponse):
        return asked
    form, brief = asked
    piece, text, style = _piece(request, form), form.cleaned_data["words"], form.cleaned_data["style"]
    try:
        if piece and "rework" in request.POST:
            return JsonResponse(
                {"job": None, "url": services.rework(member_of(request), brief, text, piece, style).get_absolute_url()}
            )
        composition, job = tasks.start(member_of(request), brief, text, piece, style)
    except LimitExceeded:
        raise
    except MusicError as error:
        return refusal(str(error))
    return JsonResponse({"job": job.pk, "url": composition.get_absolute_url()})


@require_POST
def try_out(request: HttpRequest) -> HttpResponse:
    """For a visitor, who gets the takes in the answer."""
    check_rate("trial", request)
    if isinstance(asked := _asked(request), JsonResponse):
        return asked
    form, brief = asked
    try:
        trials.start(request.session, brief, form.cleaned_data["words"], form.cleaned_data["style"])
    except MusicError as error:
        return refusal(str(error))
    takes = trials.takes(request.session)
    return JsonResponse({"state": presenters.composition_state(takes[0].composition, takes=takes)})


@require_POST
def words(request: HttpRequest) -> HttpResponse:
    """What the words say, and under `values` what every setting comes to."""
    check_rate("edit", request)
    if isinstance(asked := _asked(request), JsonResponse):
        return asked
    form, brief = asked
    understood = read_words(form.cleaned_data["words"])
    return JsonResponse(vars(understood) | {"values": form_values(brief), "bridge": brief.is_bridge})
