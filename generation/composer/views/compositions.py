"""The composer's page and history."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from generation.composer import presenters, services, tasks
from generation.composer.forms.edits import TakeSettings
from generation.composer.forms.prompt import ComposeForm, initial_values, read_words
from generation.composer.models import Composition, Take
from generation.core.forms import first_error
from generation.core.limits import check_rate
from generation.core.views import member_of, once, owned, refusal
from generation.library.models import Piece
from generation.music.errors import MusicError
from generation.music.export.formats import FORMATS
from generation.styles import access

RECENT = 5
PAGE_SIZE = 20


def _pieces(request: HttpRequest) -> QuerySet[Piece]:
    return Piece.objects.filter(owner=request.user.pk).ready()


def _form(request: HttpRequest, data: object, initial: dict[str, object]) -> ComposeForm:
    asked = str((request.POST or initial).get("style") or "")
    including = int(asked) if asked.isdecimal() and len(asked) < 18 else None
    styles = access.style_choices(request.user, request.session, including)
    return ComposeForm(data, initial=initial, pieces=list(_pieces(request).only("title", "key")), styles=styles)


def _history(request: HttpRequest) -> QuerySet[Composition]:
    takes = Prefetch("takes", Take.objects.defer("undo_data", "redo_data"))
    return Composition.objects.filter(owner=request.user.pk).prefetch_related(takes)


@login_required
@require_safe
def page(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    composition = owned(request, Composition, pk) if pk is not None else None
    linked = {name: request.GET[name] for name in ("piece", "style") if name in request.GET}
    context = {
        "form": _form(request, None, initial_values(composition) | linked),
        "settings": TakeSettings(auto_id="take_%s"),
        "formats": FORMATS,
        "state": composition and presenters.composition_state(composition, request.GET.get("take", "")),
        "recent": [] if composition else _history(request)[:RECENT],
    }
    return render(request, "composer/composer.html", context)


@login_required
@require_POST
@once
def generate(request: HttpRequest) -> HttpResponse:
    form = _form(request, request.POST, {})
    if not form.is_valid():
        return refusal(first_error(form), field=next(iter(form.errors)))
    data = form.cleaned_data
    piece = owned(request, _pieces(request), data["piece"]) if data["piece"] else None
    member = member_of(request)
    if piece and "rework" in request.POST:
        try:
            composition = services.rework(member, form.brief(), data["words"], piece, data["style"])
        except MusicError as error:
            return refusal(str(error))
        return JsonResponse({"job": None, "url": composition.get_absolute_url()})
    composition, job = tasks.start(member, form.brief(), data["words"], piece, data["style"])
    return JsonResponse({"job": job.pk, "url": composition.get_absolute_url()})


@login_required
@require_safe
def state(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(presenters.composition_state(owned(request, Composition, pk)))


@login_required
@require_POST
def words(request: HttpRequest) -> HttpResponse:
    check_rate("edit", request)
    try:
        understood = read_words(request.POST.get("words", ""))
    except MusicError as error:
        return refusal(str(error))
    return JsonResponse(vars(understood))


@login_required
@require_safe
def history(request: HttpRequest) -> HttpResponse:
    page = Paginator(_history(request), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "composer/history.html", {"page": page})


@login_required
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    owned(request, Composition, pk).delete()
    messages.success(request, "Deleted, with its takes.")
    return redirect("composer_history")
