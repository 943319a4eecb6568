from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from generation.core import jobs
from generation.core.models import Job
from generation.core.views import owned


@login_required
@require_safe
def status(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(owned(request, Job, pk).status())


@login_required
@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    jobs.cancel(owned(request, Job, pk))
    return _back(request, pk)


@login_required
@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    jobs.retry(owned(request, Job, pk))
    return _back(request, pk)


def _back(request: HttpRequest, pk: int) -> HttpResponse:
    """A form that names a `next` page returns to it; a script gets the job's status."""
    page = request.POST.get("next", "")
    return (
        HttpResponseRedirect(page)
        if url_has_allowed_host_and_scheme(page, {request.get_host()})
        else redirect("job", pk)
    )
