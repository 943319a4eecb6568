"""Ownership, downloads and double clicks, for all views."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.models import AnonymousUser
from django.core.cache import cache
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from accounts.models import User
from generation.core.events import BROKER_ERRORS
from generation.core.file_names import safe_file_name

Row = TypeVar("Row", bound=Model)
Person = User | AnonymousUser
View = Callable[..., HttpResponse]

REPLAY_SECONDS = 60


def member_of(request: HttpRequest) -> User:
    """Behind `login_required`."""
    return cast(User, request.user)


def owned(request: HttpRequest, rows: type[Row] | QuerySet[Row], pk: int) -> Row:
    return owned_by(request.user, rows, pk)


def owned_by(user: Person, rows: type[Row] | QuerySet[Row], pk: int) -> Row:
    """The member's own row. Anyone else gets a 404, which does not even tell that it exists."""
    if not user.is_authenticated:
        raise Http404
    return get_object_or_404(rows, pk=pk, owner=user)


def download(content: bytes, filename: str, content_type: str = "application/octet-stream") -> HttpResponse:
    """Send bytes as an attachment, under a name that may be anything a member typed."""
    headers = {"Content-Disposition": content_disposition_header(True, safe_file_name(filename))}
    return HttpResponse(content, content_type=content_type, headers=headers)


def once(view: View) -> View:
    """Answer the second click on a form that has `{% once %}` with the response to the first."""

    @wraps(view)
    def answer(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "once" not in request.POST:
            return view(request, *args, **kwargs)
        key = _submission_key(request)
        with suppress(*BROKER_ERRORS):
            # The key holds "pending" while the first request runs, and goes if that fails.
            while not cache.add(key, "pending", REPLAY_SECONDS):
                if isinstance(first := cache.get(key), HttpResponse):
                    return first
                time.sleep(0.05)
        response = None
        try:
            response = view(request, *args, **kwargs)
            return response
        finally:
            with suppress(*BROKER_ERRORS):
                if response is not None and response.status_code < 400:
                    cache.set(key, response, REPLAY_SECONDS)
                else:
                    cache.delete(key)

    return answer


def _submission_key(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _, uploads in request.FILES.lists() for file in uploads]
    submission = (request.user.pk, request.path, list(request.POST.lists()), files)
    return f"once:{hashlib.sha256(repr(submission).encode()).hexdigest()}"


def refusal(message: str, status: int = 400, **details: object) -> JsonResponse:
    return JsonResponse({"error": message, **details}, status=status)
