from typing import cast

from allauth.account.models import EmailAddress
from allauth.decorators import rate_limit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.forms import ChangeEmailForm
from accounts.models import User


@require_safe
def session(request: HttpRequest) -> HttpResponse:
    """For a page that has been open a while: who is signed in now, and the token that its forms need now."""
    return JsonResponse({"member": request.user.get_username(), "csrf": get_token(request)})


@login_required
@rate_limit(action="manage_email")
def email(request: HttpRequest) -> HttpResponse:
    """In place of allauth's page, which takes an address that was never confirmed for a pending one, and drops it."""
    member = cast(User, request.user)
    pending = member.pending_addresses()
    form = ChangeEmailForm(member, request.POST if "email" in request.POST else None)
    if form.is_valid():
        pending.delete()
        EmailAddress.objects.get_or_create(user=member, email=form.cleaned_data["email"])
    if "action_remove" in request.POST:
        pending.delete()
    elif form.is_valid() or "action_send" in request.POST:
        for address in pending.all():
            address.send_confirmation(request)
            messages.success(request, f"A link is on its way to {address.email}.")
    else:
        return render(request, "account/email_change.html", {"form": form, "pending": pending.first()})
    return redirect("account_email")
