"""The list of a member's pieces, and adding to it."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat
from django.views.decorators.http import require_POST, require_safe

from generation.core import limits
from generation.core.views import member_of, once, owned
from generation.library import tasks
from generation.library.forms import TypedPieceForm
from generation.library.models import Piece
from generation.library.search import matching
from generation.ml.recognition.files import MIDI_SUFFIXES
from generation.music.charts import CHART_SUFFIXES
from generation.music.errors import MusicError, quoted
from generation.music.recordings import refuse_recording

PAGE_SIZE = 25
_FORM_OVERHEAD = 2**20  # bytes of a request that are not its files
_MOST_NAMES = 5  # of refused files in one message


@login_required
@require_safe
def library(request: HttpRequest) -> HttpResponse:
    return _page(request, TypedPieceForm())


def _page(request: HttpRequest, form: TypedPieceForm, status: int = 200) -> HttpResponse:
    query = " ".join(request.GET.get("q", "").replace("\0", "").split())[:200]
    found = Piece.objects.filter(matching(query), owner=request.user.pk).summaries().prefetch_related("jobs")
    context = {
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        "query": query,
        "form": form,
        "most_bytes": _most_bytes(),
        "music_suffixes": " ".join((*MIDI_SUFFIXES, *CHART_SUFFIXES)),
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "library/library.html", context, status=status)


@login_required
@require_safe
def row(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.summaries(), pk)
    response = render(request, "library/row.html", {"piece": piece})
    if piece.job and piece.job.kind == tasks.add_songs.kind and not piece.job.active:
        response["HX-Refresh"] = "true"  # the file was a playlist, and its other songs need rows too
    return response


@login_required
@require_POST
@once
def upload(request: HttpRequest) -> HttpResponse:
    """Each file is saved or refused by itself."""
    files = request.FILES.getlist("files")
    refused = _held_back(request)
    added = []
    for file in files:
        try:
            limits.check_rate("upload", request)
            added.append(tasks.add_file(member_of(request).pk, file.name or "", file))
        except MusicError as error:
            refused.setdefault(str(error), []).append(file.name or "")
    for reason, names in refused.items():
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        messages.error(request, f"Not added: {', '.join(map(quoted, names[:_MOST_NAMES]))}{more}. {reason}")
    if not added and not refused:
        messages.error(request, "Choose at least one file.")
    return redirect(added[0]) if len(added) == 1 and not refused else redirect("library")


def _most_bytes() -> int:
    return int(settings.MAX_REQUEST_BYTES - _FORM_OVERHEAD)


def _held_back(request: HttpRequest) -> dict[str, list[str]]:
    """By cause, the names of the files that the page did not send, since they would have spoiled the whole request."""
    causes = {
        "too_many": f"The limit is {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at a time. Send the rest next.",
        "too_large": f"The limit is {filesizeformat(_most_bytes())} at a time. Send fewer or smaller files.",
    }
    refused: dict[str, list[str]] = {}
    for field, cause in causes.items():
        for name in request.POST.get(field, "").splitlines():
            try:
                refuse_recording(None, name)
                refused.setdefault(cause, []).append(name)
            except MusicError as error:
                refused.setdefault(str(error), []).append(name)
    return refused


@login_required
@require_POST
@once
def type_chords(request: HttpRequest) -> HttpResponse:
    form = TypedPieceForm(request.POST)
    if form.is_valid():
        try:
            limits.check_rate("upload", request)
            added = tasks.add_pasted(member_of(request).pk, **form.cleaned_data)
        except MusicError as error:
            form.add_error("text", str(error))
        else:
            return redirect(added[0]) if len(added) == 1 else redirect("library")
    return _page(request, form, status=400)
