"""What holds for every request and response of the site."""

import logging
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import resolve_url
from django.urls import is_valid_path
from django.utils.cache import patch_cache_control
from django.utils.http import url_has_allowed_host_and_scheme

from chordsite.refusals import SIGNED_OUT, from_script, refusal
from generation.core.disk import DISK_FULL, is_disk_full
from generation.core.events import BROKER_ERRORS
from generation.core.files import STORAGE_ERRORS
from generation.core.limits import LimitExceeded

logger = logging.getLogger(__name__)

SEE_OTHER = 303


class SiteMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.get("Location", "").startswith(f"{resolve_url(settings.LOGIN_URL)}?next="):
            response = _ask_to_sign_in(request) or response
        elif response.status_code == 405 and request.method in ("GET", "POST") and not from_script(request):
            response = HttpResponseRedirect(_nearest_page(request), status=SEE_OTHER)
        if not response.has_header("Cache-Control"):
            # Or Back would show a page after its owner has signed out, changed it or stopped sharing it.
            patch_cache_control(response, private=True, no_store=True)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> None:
        """A browser counts a line break as one character in a box, and then sends two."""
        for fields in (request.GET, request.POST):
            for _name, values in fields.lists():
                values[:] = [value.replace("\r\n", "\n") for value in values]

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Explain the failures that are not bugs."""
        if isinstance(error, LimitExceeded):
            return refusal(request, str(error), 429)
        if is_disk_full(error):
            logger.error("The disk is full: %s", error)
            return refusal(request, DISK_FULL, 507)
        if isinstance(error, (OperationalError, *BROKER_ERRORS, *STORAGE_ERRORS)):
            logger.error("A service is unavailable", exc_info=error)
            return refusal(request, "The site is briefly unavailable. Try again in a moment.", 503)
        return None


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse | None:
    """A script gets 401. A form leads back to the page that it was on."""
    if from_script(request):
        return refusal(request, SIGNED_OUT, 401)
    page = request.headers.get("Referer")
    if request.method == "POST" and url_has_allowed_host_and_scheme(page, {request.get_host()}):
        return redirect_to_login(urlsplit(page or "")._replace(scheme="", netloc="").geturl())
    return None


def _nearest_page(request: HttpRequest) -> str:
    """For a browser that has landed where only a form is taken: the page above, with the same query."""
    if request.method == "POST":
        return request.get_full_path()
    above = (f"{folder}/" for folder in PurePosixPath(request.path).parents[:-1])
    query = request.GET.urlencode()
    return next(filter(is_valid_path, above), "/") + (query and f"?{query}")
