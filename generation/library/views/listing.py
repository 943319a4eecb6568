"""The list of a member's pieces, and adding to it."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from generation.core import limits
from generation.core.views import member_of, once, owned
from generation.library import services, tasks
from generation.library.forms import TypedPieceForm
from generation.library.models import Piece
from generation.library.search import search
from generation.music.errors import MusicError, quoted

PAGE_SIZE = 25
_FORM_OVERHEAD = 2**20  # bytes of a request that are not its files
_MOST_NAMES = 5  # of refused files in one message


@login_required
@require_safe
def library(request: HttpRequest) -> HttpResponse:
    return _page(request, TypedPieceForm())


def _page(request: HttpRequest, form: TypedPieceForm, status: int = 200) -> HttpResponse:
    query = " ".join(request.GET.get("q", "").replace("\0", "").split())[:200]
    found = search(Piece.objects.filter(owner=request.user.pk), query).summaries().prefetch_related("jobs")
    context = {
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        "query": query,
        "form": form,
        "most_bytes": settings.MAX_REQUEST_BYTES - _FORM_OVERHEAD,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "library/library.html", context, status=status)


@login_required
@require_safe
def row(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.summaries(), pk)
    response = render(request, "library/row.html", {"piece": piece})
    if piece.job and piece.job.result.get("more"):
        response["HX-Refresh"] = "true"  # the file was a playlist, and its other songs need rows too
    return response


@login_required
@require_POST
@once
def upload(request: HttpRequest) -> HttpResponse:
    """Each file is saved or refused by itself."""
    files = request.FILES.getlist("files")
    refused = {"There was no room in this upload. Send fewer or smaller files.": request.POST.getlist("held_back")}
    added = []
    for file in files:
        try:
            limits.check_rate("upload", request)
            added.append(tasks.add_file(member_of(request).pk, file.name or "", file))
        except MusicError as error:
            refused.setdefault(str(error), []).append(file.name or "")
    for reason, names in refused.items():
        if names:
            more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
            messages.error(request, f"Not added: {', '.join(map(quoted, names[:_MOST_NAMES]))}{more}. {reason}")
    if not added and not any(refused.values()):
        messages.error(request, "Choose at least one file.")
    return redirect(added[0]) if len(files) == len(added) == 1 else redirect("library")


@login_required
@require_POST
@once
def type_chords(request: HttpRequest) -> HttpResponse:
    form = TypedPieceForm(request.POST)
    if form.is_valid():
        try:
            limits.check_rate("upload", request)
            added = services.add_text(member_of(request).pk, **form.cleaned_data)
        except MusicError as error:
            form.add_error("text", str(error))
        else:
            return redirect(added[0]) if len(added) == 1 else redirect("library")
    return _page(request, form, status=400)
