"""Clashes, named moves and comparisons for one take. Each answers the editor's script."""

import msgspec
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from generation.composer.models import Take
from generation.composer.presenters import take_state
from generation.composer.views.takes import refuse_stale, usable_style, usable_style_id
from generation.core.forms import first_error
from generation.core.limits import check_rate, check_storage
from generation.core.views import owned, refusal
from generation.harmony import presenters, services, tasks
from generation.harmony.forms import DistanceForm, MoveForm
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.music.reharmonising.moves import MOVES
from generation.music.reharmonising.offers import Offer, free_chords, made_in_repeats, made_throughout, offers_at

_GONE = "That move no longer fits here."


def _answer(payload: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(payload), content_type="application/json")


def _offer(music: Progression, move: str, index: int | None, number: int | None) -> Offer | None:
    found = offers_at(music, index, move) if move and index is not None else ()
    return next((offer for offer in found if offer.number == number), None)


@login_required
@require_safe
def review(request: HttpRequest, pk: int) -> HttpResponse:
    take = owned(request, Take.objects.defer("undo_data", "redo_data"), pk)
    return _answer(presenters.review(take))


@login_required
@require_safe
def offers(request: HttpRequest, pk: int) -> HttpResponse:
    take = owned(request, Take.objects.defer("undo_data", "redo_data"), pk)
    check_rate("edit", request)
    draft, brief = take.draft, take.composition.brief
    if not (form := MoveForm(request.GET, draft.progression)).is_valid():
        return refusal(first_error(form))
    try:
        style = usable_style(request, take)
    except MusicError as error:
        return refusal(str(error))
    if (index := form.cleaned_data["index"]) is None:
        found = presenters.places_for_move(draft, form.cleaned_data["move"], brief, style)
    else:
        found = presenters.offers_for_chord(draft, index, brief, style)
    return _answer({"revision": take.revision, "offers": found})


@login_required
@require_safe
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    draft = owned(request, Take.objects.defer("undo_data", "redo_data"), pk).draft
    check_rate("edit", request)
    if not (form := MoveForm(request.GET, draft.progression)).is_valid():
        return refusal(first_error(form))
    offer = _offer(draft.progression, **form.cleaned_data)
    return _answer(presenters.preview(draft, offer)) if offer else refusal(_GONE)


@login_required
@require_POST
def move(request: HttpRequest, pk: int) -> HttpResponse:
    """Makes one offer, or with no chord given makes the move wherever it fits."""
    check_rate("edit", request)
    with transaction.atomic():
        take = owned(request, Take.objects.select_for_update(), pk)
        if stale := refuse_stale(request, take):
            return stale
        draft = take.draft
        if not (form := MoveForm(request.POST, draft.progression)).is_valid():
            return refusal(first_error(form))
        if form.cleaned_data["index"] is None:
            name = form.cleaned_data["move"]
            draft, count = made_throughout(draft, name, free_chords(draft))
            said = f"{MOVES[name].label}: {count} place{'s' * (count != 1)} changed."
        elif offer := _offer(draft.progression, **form.cleaned_data):
            draft, said = made_in_repeats(draft, offer), offer.said
        else:
            return refusal(_GONE)
        take.change(draft)
    return _answer({"take": take_state(take), "said": said})


@login_required
@require_POST
def reharmonise(request: HttpRequest, pk: int) -> HttpResponse:
    take = owned(request, Take, pk)
    if not (form := DistanceForm(request.POST)).is_valid():
        return refusal(first_error(form))
    check_storage(take.owner_id)
    asked = tasks.Harmonising(usable_style_id(request, take), form.cleaned_data["distance"], revision=take.revision)
    with transaction.atomic():
        job = tasks.rewrite_take.submit(take, tasks.HARMONISING.dump(asked))
    return JsonResponse({"job": job.pk})


@login_required
@require_safe
def before(request: HttpRequest, pk: int) -> HttpResponse:
    """The take beside the piece's own chords, or beside itself before its last change: whichever there is."""
    take = owned(request, Take, pk)
    check_rate("edit", request)
    found = {"original": services.original_of(take), "previous": services.before_last_change(take)}
    versions = {name: music for name, music in found.items() if music}
    chosen = asked if (asked := request.GET.get("with")) in versions else next(iter(versions), None)
    shown = presenters.comparison(versions[chosen], take.draft) if chosen else None
    return _answer({"choices": list(versions), "chosen": chosen, "comparison": shown})
