"""The composer's page and history."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from generation.composer import presenters, trials
from generation.composer.forms.edits import TakeSettings
from generation.composer.forms.prompt import FORM_EXAMPLES, ComposeForm, form_values, read_words, set_by_hand
from generation.composer.models import Composition, Take
from generation.composer.views.prompts import prompt_form, starting_points
from generation.core.band_form import BandForm
from generation.core.views import owned
from generation.music.briefs import Brief
from generation.music.errors import MusicError
from generation.music.export.formats import FORMATS
from generation.music.song_forms import MAX_SECTION_BARS

RECENT = 5
PAGE_SIZE = 20
SECTION_NAMES = ("Intro", "Verse", "Pre-chorus", "Chorus", "Bridge", "Solo", "Interlude", "Outro")


def _history(request: HttpRequest) -> QuerySet[Composition]:
    takes = Prefetch("takes", Take.objects.defer("undo_data", "redo_data"))
    return Composition.objects.filter(owner=request.user.pk or 0).prefetch_related(takes)


def _prompt(request: HttpRequest, composition: Composition | None) -> dict[str, Any]:
    """The form as it was for a composition, or as a link asks for it, with what was set by hand and what was said."""
    asked: dict[str, Any] = {name: request.GET[name] for name in ComposeForm.base_fields if name in request.GET}
    if composition:
        asked = {"words": composition.words, "piece": composition.piece_id, "style": composition.style_id}
    form = prompt_form(request, asked)
    if not form.is_valid():
        asked = {name: value for name, value in asked.items() if name not in form.errors}
        form = prompt_form(request, asked)
        form.is_valid()
    text, brief = form.cleaned_data["words"], Brief.filled()
    by_hand = {name: form.cleaned_data[name] for name in asked if name not in ("words", "piece", "style")}
    # A style that is being retrained is reported when the prompt is next sent.
    with suppress(MusicError):
        piece, habits = starting_points(request, form)
        brief = composition.brief if composition else form.brief(piece, habits)
        by_hand = set_by_hand(brief, text, piece, habits) if composition else by_hand
    reading = vars(read_words(text)) | {"values": form_values(brief), "bridge": brief.is_bridge}
    return {
        "form": prompt_form(request, form_values(brief) | asked, bound=False),
        "prompt": {"byHand": by_hand, "reading": reading},
    }


@require_safe
def page(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    composition = owned(request, Composition, pk) if pk is not None else None
    fresh = composition is None and request.GET.keys() <= {"take"}
    tried = []
    if not request.user.is_authenticated:
        tried = trials.takes(request.session) if fresh else []
        composition = tried[0].composition if tried else None
    elif fresh and (adopted := trials.adopt(request.user, request.session)):
        messages.success(request, "The takes that you tried are now in your history.")
        return redirect(adopted)
    context = {
        **_prompt(request, composition),
        "form_examples": FORM_EXAMPLES,
        "settings": TakeSettings(auto_id="take_%s"),
        "band": BandForm(auto_id="band_%s"),
        "section_names": SECTION_NAMES,
        "most_bars": MAX_SECTION_BARS,
        "formats": FORMATS,
        "state": composition and presenters.composition_state(composition, request.GET.get("take", ""), tried),
        "recent": [] if composition else _history(request)[:RECENT],
    }
    return render(request, "composer/composer.html", context)


@login_required
@require_safe
def state(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(presenters.composition_state(owned(request, Composition, pk)))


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
