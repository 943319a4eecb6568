"""Answers that say why a request was not served: JSON for a script, and a page for a browser."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

SIGNED_OUT = "Sign in to do that."


def from_script(request: HttpRequest) -> bool:
    asks_for_json = request.get_preferred_type(["text/html", "application/json"]) == "application/json"
    return asks_for_json or "HX-Request" in request.headers


def refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.get_preferred_type(["application/json", "text/html"]) != "text/html":
        return JsonResponse({"error": message}, status=status)
    # The masthead names the member, which takes the database.
    page = render_to_string("refused.html", {"message": message}, request if status < 500 else None)
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    limits: dict[type[Exception], str] = {
        TooManyFilesSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES} files",
        TooManyFieldsSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} choices",
        RequestDataTooBig: f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE / settings.MEGABYTE:g} MB of text",
    }
    if limit := limits.get(type(exception)):
        return refusal(request, f"That is too much to send at once: the limit is {limit}.", 413)
    return HttpResponse(render_to_string("400.html"), status=400)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    if from_script(request):
        return refusal(request, "This page has expired. Reload it and try again.", 403)
    return HttpResponse(render_to_string("403_csrf.html", request=request), status=403)
