from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.forms import DeleteForm, ImportForm, ProfileForm
from accounts.models import User
from generation import limits


def _member(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _profile_page(request: HttpRequest, **forms: ProfileForm | ImportForm) -> HttpResponse:
    member = _member(request)
    context = {
        "form": ProfileForm(instance=member),
        "import_form": ImportForm(),
        "used": limits.storage_used(member.pk),
        "quota": settings.STORAGE_QUOTA_BYTES,
        "jobs_at_once": settings.JOBS_AT_ONCE,
    }
    return render(request, "account/profile.html", context | forms)


@login_required
def profile(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _profile_page(request)
    form = ProfileForm(request.POST, instance=_member(request))
    if not form.is_valid():
        return _profile_page(request, form=form)
    form.save()
    messages.success(request, "Your profile is saved.")
    return redirect("profile")


@login_required
def delete(request: HttpRequest) -> HttpResponse:
    member = _member(request)
    form = DeleteForm(member, request.POST if request.method == "POST" else None)
    if form.is_bound:
        limits.check_rate("account", request)
    if not form.is_valid():
        return render(request, "account/delete.html", {"form": form})
    member.delete()
    logout(request)
    messages.success(request, "Your account is deleted, with everything in it.")
    return redirect("home")
