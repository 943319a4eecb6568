"""One piece: its page, its corrections and its downloads."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from generation.core import limits
from generation.core.sound import soundfont_path
from generation.core.views import download, owned
from generation.library import presenters
from generation.library.correcting import corrected
from generation.library.forms import CorrectionForm, RenameForm
from generation.library.models import Piece
from generation.library.tasks import analyze
from generation.music.arrangement import Arrangement
from generation.music.errors import MusicError, quoted
from generation.music.export.formats import FORMATS
from generation.music.keys import KEYS
from generation.music.midi.performance import read_midi
from generation.music.symbols import ambiguity

METERS = ("2/4", "3/4", "4/4", "5/4", "2/2", "6/8", "7/8", "9/8", "12/8")


@login_required
@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece, pk)
    context = {"piece": piece, "job": piece.job}
    if not piece.ready:
        return render(request, "library/unread.html", context)
    choices = {"keys": KEYS, "meters": METERS, "formats": FORMATS}
    details = {"notices": piece.analysis_data["notices"], "rename_form": RenameForm(initial={"title": piece.title})}
    return render(request, "library/piece.html", context | choices | details)


@login_required
@require_safe
def state(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(presenters.page_state(owned(request, Piece.objects.ready(), pk)))


@login_required
@require_safe
def notes(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.ready().filter(is_midi=True).summaries(), pk)
    limits.check_rate("render", request)
    return JsonResponse(
        presenters.original_notes(read_midi(piece.read_original())), json_dumps_params={"separators": ",:"}
    )


@login_required
@require_POST
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    """Answers with the page's new state, or with the job to wait for when the notes must be heard again."""
    piece = owned(request, Piece.objects.ready().summaries(), pk)
    limits.check_rate("edit", request)
    try:
        fields = CorrectionForm(request.POST).checked()
        by_track = fields["action"] in CorrectionForm.TRACK_ACTIONS
        tracks = read_midi(piece.read_original()).tracks if by_track and piece.is_midi else ()
        with transaction.atomic():
            piece = owned(request, Piece.objects.select_for_update(), pk)
            piece.corrections_data = corrected(piece, tracks, **fields).to_dict()
            piece.save()
            if by_track:
                return JsonResponse({"job": analyze.submit(piece).pk})
    except MusicError as error:
        return JsonResponse({"error": str(error)}, status=400)
    reading = ambiguity(fields["text"]) if fields["action"] == "chord" else None
    return JsonResponse(presenters.page_state(piece) | {"reading": reading})


@login_required
@require_POST
def analyze_again(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.exclude(original="").summaries(), pk)
    analyze.submit(piece)
    return redirect(piece)


@login_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    piece, form = owned(request, Piece.objects.summaries(), pk), RenameForm(request.POST)
    if form.is_valid():
        Piece.objects.filter(pk=pk).update(title=" ".join(form.cleaned_data["title"].split()))
    else:
        messages.error(request, f"The title was not changed. {form.errors['title'][0]}")
    return redirect(piece)


@login_required
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.summaries(), pk)
    piece.delete()
    messages.success(request, f"Deleted {quoted(piece.title)}.")
    return redirect("library")


@login_required
@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece, pk)
    if piece.original:
        return download(piece.read_original(), piece.filename)
    if piece.text:
        return download(piece.text.encode(), f"{piece.title}.txt", "text/plain; charset=utf-8")
    raise Http404


@login_required
@require_safe
def export(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    piece = owned(request, Piece.objects.ready(), pk)
    if extension not in FORMATS:
        raise Http404
    limits.check_rate("render", request)
    try:
        content = FORMATS[extension].write(piece.progression, Arrangement(), soundfont_path())
    except MusicError as error:
        messages.error(request, str(error))
        return redirect(piece)
    return download(content, f"{piece.title} (chords).{extension}", FORMATS[extension].content_type)
