"""What holds for every response of the site."""

import logging
from collections.abc import Callable

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import patch_cache_control

from generation.core.events import BROKER_ERRORS
from generation.core.limits import DISK_FULL, LimitExceeded, is_disk_full

logger = logging.getLogger(__name__)


class SiteMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if not response.has_header("Cache-Control"):
            # No cache may answer for us, or a page would stay readable after it is unshared.
            patch_cache_control(response, private=True, no_cache=True)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Explain the failures that are not bugs."""
        if isinstance(error, LimitExceeded):
            return refusal(request, str(error), 429)
        if is_disk_full(error):
            logger.error("The disk is full: %s", error)
            return refusal(request, DISK_FULL, 507)
        if isinstance(error, (OperationalError, *BROKER_ERRORS)):
            logger.error("A service is unavailable", exc_info=error)
            return refusal(request, "The site is briefly unavailable. Try again in a moment.", 503)
        return None


def refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        return render(request, "refused.html", {"message": message}, status=status)
    return JsonResponse({"error": message}, status=status)
