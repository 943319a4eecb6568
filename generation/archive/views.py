from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from generation.archive.forms import DeleteForm, ImportForm, ProfileForm
from generation.archive.leaving import leave
from generation.archive.tasks import import_archive, start_import
from generation.archive.writing import archive_chunks
from generation.core import limits, upload_ticket
from generation.core.views import member_of, once
from generation.music.errors import MusicError


def _profile_page(request: HttpRequest, **forms: ProfileForm | ImportForm) -> HttpResponse:
    member = member_of(request)
    context = {
        "form": ProfileForm(instance=member),
        "import_form": ImportForm(),
        "used": limits.storage_used(member.pk),
        "quota": settings.STORAGE_QUOTA_BYTES,
        "jobs_at_once": settings.JOBS_AT_ONCE,
        "import_job": member.jobs.filter(kind=import_archive.kind).last(),
    }
    response = render(request, "account/profile.html", context | forms)
    upload_ticket.grant(response, reverse("account_import"))
    return response


@login_required
def profile(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _profile_page(request)
    form = ProfileForm(request.POST, instance=member_of(request))
    if not form.is_valid():
        return _profile_page(request, form=form)
    form.save()
    messages.success(request, "Your profile is saved.")
    return redirect("profile")


@login_required
@require_POST
def export(request: HttpRequest) -> StreamingHttpResponse:
    limits.check_rate("account", request)
    member = member_of(request)
    name = f"chordsite-{member.username}-{timezone.localdate()}.zip"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_one_by_one(archive_chunks(member)), content_type="application/zip", headers=headers)


async def _one_by_one(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would gather a plain iterator whole before sending it."""
    while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
        yield chunk


@login_required
@require_POST
@once
def import_(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            limits.check_rate("account", request)
            start_import(member_of(request), form.cleaned_data["archive"])
        except MusicError as error:
            form.add_error("archive", str(error))
        else:
            return redirect(reverse("profile", fragment="import"))
    return _profile_page(request, import_form=form)


@login_required
def delete(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    form = DeleteForm(member, request.POST if request.method == "POST" else None)
    if form.is_bound:
        limits.check_rate("account", request)
    if not form.is_valid():
        return render(request, "account/delete.html", {"form": form})
    logout(request)
    leave(member)
    messages.success(request, "Your account is deleted, with everything in it.")
    return redirect("home")
