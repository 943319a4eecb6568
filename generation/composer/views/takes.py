"""Editing, regenerating, saving and downloading one take. Each answers the editor's script."""

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from generation.composer import presenters, services, tasks
from generation.composer.forms.edits import EDITS, ChordEdit
from generation.composer.models import Take
from generation.core.forms import first_error
from generation.core.limits import check_rate, check_storage
from generation.core.sound import soundfont_path
from generation.core.views import download, member_of, once, owned, refusal
from generation.library.services import save_progression
from generation.music.errors import MusicError
from generation.music.export.formats import FORMATS
from generation.styles import access

STALE = "This take was changed somewhere else. It is now up to date: make your edit again."


def _usable_style(request: HttpRequest, take: Take) -> int | None:
    """The take's style while it may still be used. After that, the base model carries on."""
    pk = take.composition.style_id
    return pk if pk and access.usable_styles(request.user, request.session).filter(pk=pk).exists() else None


@login_required
@require_safe
def state(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(presenters.take_state(owned(request, Take, pk)))


@login_required
@require_POST
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    check_rate("edit", request)
    action = request.POST.get("action", "")
    notices: tuple[str, ...] = ()
    with transaction.atomic():
        take = owned(request, Take.objects.select_for_update(), pk)
        if request.POST.get("revision") != str(take.revision):
            return refusal(STALE, 409, take=presenters.take_state(take))
        if action in ("undo", "redo"):
            getattr(take, action)()
        elif action not in EDITS:
            return refusal("There is no such edit.")
        elif not (form := EDITS[action](request.POST, take.draft)).is_valid():
            return refusal(first_error(form))
        else:
            try:
                take.change(form.apply(**form.cleaned_data))
            except MusicError as error:
                return refusal(str(error))
            notices = form.notices
    return JsonResponse(presenters.take_state(take) | {"notices": notices})


@login_required
@require_POST
def regenerate(request: HttpRequest, pk: int) -> HttpResponse:
    take = owned(request, Take, pk)
    if len(take.draft.locked) == take.draft.bar_count:
        return refusal("Every bar is locked. Free the bars that you want written again.")
    check_storage(take.owner_id)
    with transaction.atomic():
        job = tasks.regenerate.submit(
            take, tasks.WRITING.dump(tasks.Writing(_usable_style(request, take), take.revision))
        )
    return JsonResponse({"job": job.pk})


@login_required
@require_safe
def alternatives(request: HttpRequest, pk: int) -> HttpResponse:
    take = owned(request, Take, pk)
    check_rate("edit", request)
    if not (form := ChordEdit(request.GET, take.draft)).is_valid():
        return refusal(first_error(form))
    try:
        chords = presenters.alternatives(take, form.cleaned_data["index"], _usable_style(request, take))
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


@login_required
@require_safe
def export(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    take = owned(request, Take, pk)
    if extension not in FORMATS:
        raise Http404
    check_rate("render", request)
    music = services.chosen_music(take, "with_piece" in request.GET)
    try:
        content = FORMATS[extension].write(music.progression, music.arrangement, soundfont_path())
    except MusicError as error:
        return refusal(str(error))
    number = take.composition.takes.filter(pk__lte=pk).count()
    return download(content, f"{music.progression.title} - take {number}.{extension}", FORMATS[extension].content_type)
