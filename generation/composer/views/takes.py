"""Editing, regenerating, saving and downloading one take. Each answers the editor's script.

A member's take is named by its `pk`, and a visitor's by its `number` in their trial.
"""

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from generation.composer import presenters, services, tasks, trials
from generation.composer.forms.edits import EDITS, ChordEdit, TakeEdit
from generation.composer.forms.sections import SECTION_EDITS, SectionEdit
from generation.composer.models import Take
from generation.core.exports import music_download
from generation.core.forms import first_error
from generation.core.limits import LimitExceeded, check_rate, check_storage
from generation.core.views import member_of, once, owned, refusal
from generation.library.services import save_progression
from generation.ml.adapters import Adapter
from generation.ml.composing.takes import free_bars
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.export.formats import FORMATS
from generation.styles import access

STALE = "This take was changed somewhere else. It is now up to date: make your edit again."


def _take(request: HttpRequest, pk: int | None = None, number: int = 0, lock: bool = False) -> Take:
    if pk is None:
        return trials.find(request.session, number)
    return owned(request, Take.objects.select_for_update() if lock else Take, pk)


def usable_style_id(request: HttpRequest, take: Take) -> int | None:
    """The take's style while it may still be used. After that, the base model carries on."""
    pk = take.composition.style_id
    return pk if pk and access.usable_styles(request.user, request.session).filter(pk=pk).exists() else None


def usable_style(request: HttpRequest, take: Take) -> Adapter | None:
    return services.usable_adapter(usable_style_id(request, take), request.user)


def refuse_stale(request: HttpRequest, take: Take) -> JsonResponse | None:
    if request.POST.get("revision") == str(take.revision):
        return None
    return refusal(STALE, 409, take=presenters.take_state(take))


def _changed(request: HttpRequest, take: Take, notices: tuple[str, ...] = ()) -> JsonResponse:
    if take.trial_number:
        trials.keep(request.session, take)
    return JsonResponse(presenters.take_state(take) | {"notices": notices})


@require_safe
def state(request: HttpRequest, pk: int | None = None, number: int = 0) -> HttpResponse:
    return JsonResponse(presenters.take_state(_take(request, pk, number)))


@require_POST
def edit(request: HttpRequest, pk: int | None = None, number: int = 0) -> HttpResponse:
    check_rate("edit", request)
    action, edits = request.POST.get("action", ""), EDITS | SECTION_EDITS
    notices: tuple[str, ...] = ()
    with transaction.atomic():
        take = _take(request, pk, number, lock=True)
        if stale := refuse_stale(request, take):
            return stale
        if action in ("undo", "redo"):
            getattr(take, action)()
        elif action not in edits:
            return refusal("There is no such edit.")
        elif not (form := edits[action](request.POST, take.draft)).is_valid():
            return refusal(first_error(form))
        else:
            try:
                take.change(_edited(request, take, form))
            except LimitExceeded:
                raise
            except MusicError as error:
                return refusal(str(error))
            notices = form.notices
    return _changed(request, take, notices)


def _edited(request: HttpRequest, take: Take, form: TakeEdit) -> Draft:
    form.genre = take.composition.brief.genre
    draft = form.edited()
    if take.trial_number:
        trials.check_size(draft.bar_count, len(draft.progression.sections))
    if not form.blank:
        return draft
    check_rate("trial" if take.trial_number else "render", request)
    return services.rewritten(take, draft, form.blank, usable_style(request, take))


@require_POST
def regenerate(request: HttpRequest, pk: int | None = None, number: int = 0) -> HttpResponse:
    """All the free bars, or with a `place` those of one section. A member's take is rewritten by a job."""
    take, place = _take(request, pk, number), None
    if stale := refuse_stale(request, take):
        return stale
    if "place" in request.POST:
        if not (form := SectionEdit(request.POST, take.draft)).is_valid():
            return refusal(first_error(form))
        place = form.cleaned_data["place"]
    if not (bars := free_bars(take.draft, place)):
        return refusal("Every bar is locked, or repeats one that is. Free the bars that you want written again.")
    if take.trial_number:
        check_rate("trial", request)
        try:
            trials.check_gaps(bars)
            take.change(services.rewritten(take, take.draft, bars, usable_style(request, take)))
        except MusicError as error:
            return refusal(str(error))
        return _changed(request, take)
    check_storage(take.owner_id)
    with transaction.atomic():
        job = tasks.regenerate.submit(
            take, tasks.WRITING.dump(tasks.Writing(usable_style_id(request, take), take.revision, place))
        )
    return JsonResponse({"job": job.pk})


@require_safe
def alternatives(request: HttpRequest, pk: int | None = None, number: int = 0) -> HttpResponse:
    take = _take(request, pk, number)
    check_rate("edit", request)
    if not (form := ChordEdit(request.GET, take.draft)).is_valid():
        return refusal(first_error(form))
    try:
        chords = presenters.alternatives(take, form.cleaned_data["index"], usable_style(request, take))
    except MusicError as error:
        return refusal(str(error))
    return JsonResponse({"chords": chords})


@login_required
@require_POST
@once
def save(request: HttpRequest, pk: int) -> HttpResponse:
    music = services.chosen_music(owned(request, Take, pk), "with_piece" in request.POST)
    if not music.progression.chords:
        return refusal("There are no chords to save.")
    piece = save_progression(member_of(request), music.progression)
    return JsonResponse({"url": piece.get_absolute_url()})


@require_safe
def export(request: HttpRequest, extension: str, pk: int | None = None, number: int = 0) -> HttpResponseBase:
    take = _take(request, pk, number)
    if extension not in FORMATS:
        raise Http404
    check_rate("render", request)
    music = services.chosen_music(take, "with_piece" in request.GET)
    name = f"{music.progression.title} - take {number or take.composition.takes.filter(pk__lte=take.pk).count()}"
    try:
        return music_download(request, name, extension, music.progression, music.arrangement)
    except MusicError as error:
        return refusal(str(error))
