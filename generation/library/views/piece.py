"""One piece: its page, its corrections and its downloads."""

from contextlib import suppress

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from generation.core import limits
from generation.core.exports import music_download
from generation.core.forms import key_choices
from generation.core.views import download, owned, refusal
from generation.library import originals, presenters
from generation.library.correcting import corrected
from generation.library.forms import CorrectionForm, RenameForm
from generation.library.models import Piece
from generation.library.search import folded
from generation.library.tasks import analyze, complete
from generation.music.arrangement import Arrangement
from generation.music.charts import PASTE, report_lines
from generation.music.errors import MusicError, quoted
from generation.music.export.formats import FORMATS
from generation.music.symbols import ambiguity

METERS = ("2/4", "3/4", "4/4", "5/4", "2/2", "6/8", "7/8", "9/8", "12/8")


def as_json(payload: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(payload), content_type="application/json")


@login_required
@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece, pk)
    if piece.ready and piece.incomplete and not piece.jobs.filter(kind=complete.kind).exists():
        with suppress(limits.LimitExceeded):
            complete.submit(piece)
    context = {"piece": piece, "job": piece.job}
    if not piece.ready:
        return render(request, "library/unread.html", context)
    choices = {"keys": key_choices(piece.corrections.key), "meters": METERS, "formats": FORMATS}
    details = {"notices": piece.analysis_data["notices"], "rename_form": RenameForm(initial={"title": piece.title})}
    return render(request, "library/piece.html", context | choices | details)


@login_required
@require_safe
def state(request: HttpRequest, pk: int) -> HttpResponse:
    return as_json(presenters.page_state(owned(request, Piece.objects.ready(), pk)))


@login_required
@require_safe
def notes(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.ready().filter(is_midi=True).summaries(), pk)
    return HttpResponse(originals.as_json(piece.played_notes()), content_type="application/json")


@login_required
@require_safe
def lines(request: HttpRequest, pk: int) -> HttpResponse:
    """A song sheet as it was given, with what was passed over or guessed at beside each line."""
    piece = owned(request, Piece.objects.filter(is_midi=False), pk)
    limits.check_rate("render", request)
    key = piece.key_as_read if piece.ready and not piece.original else None
    fits = not piece.original or piece.original.size <= PASTE.characters
    reports = report_lines(piece.read_original() if piece.original else piece.text, key) if fits else ()
    context = {"piece": piece, "lines": reports, "remarks": sum(bool(line.remark) for line in reports)}
    return render(request, "library/lines.html", context)


@login_required
@require_POST
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    """Answers with the page's new state, or with the job to wait for when the notes must be heard again."""
    owned(request, Piece.objects.ready().summaries(), pk)
    limits.check_rate("edit", request)
    try:
        fields = CorrectionForm(request.POST).checked()
        with transaction.atomic():
            piece = owned(request, Piece.objects.select_for_update(), pk)
            heard = piece.corrections.heard
            piece.corrections_data = corrected(piece, **fields).to_dict()
            piece.save()
            if piece.is_midi and piece.corrections.heard != heard:
                return as_json({"job": analyze.submit(piece).pk})
    except MusicError as error:
        return refusal(str(error))
    answer = presenters.page_state(piece)
    answer.reading = ambiguity(fields["text"]) if fields["action"] == "chord" else None
    return as_json(answer)


@login_required
@require_POST
def analyze_again(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.exclude(original="", text="").summaries(), pk)
    analyze.submit(piece)
    return redirect(piece)


@login_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    piece, form = owned(request, Piece.objects.summaries(), pk), RenameForm(request.POST)
    if form.is_valid():
        title = form.cleaned_data["title"]
        Piece.objects.filter(pk=pk).update(title=title, words=folded(title))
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
def export(request: HttpRequest, pk: int, extension: str) -> HttpResponseBase:
    piece = owned(request, Piece.objects.ready(), pk)
    if extension not in FORMATS:
        raise Http404
    limits.check_rate("render", request)
    clock = piece.analysis.clock if piece.is_midi else None  # so that it lines up with the original in a DAW
    name = f"{piece.title} ({'melody' if piece.is_tune else 'chords'})"
    try:
        return music_download(request, name, extension, piece.progression, Arrangement(), clock)
    except MusicError as error:
        messages.error(request, str(error))
        return redirect(piece)
