"""Browsing other people's styles, and liking and reporting them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import User
from generation.core.limits import check_rate
from generation.core.views import member_of
from generation.gallery.forms import ComplaintForm, SearchForm
from generation.gallery.models import Complaint
from generation.gallery.search import Page, search
from generation.styles.access import held_link, remember_link, usable
from generation.styles.models import Like, Style


@require_safe
def gallery(request: HttpRequest) -> HttpResponse:
    form = SearchForm({"sort": "new", **request.GET.dict()})
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        asked = form.cleaned_data
        styles = search(asked["q"], asked["tag"], asked["chords"], asked["sort"] or "new")
        context |= {
            "page": Page.of(styles, asked["page"] or 1),
            "searching": asked["q"] or asked["tag"] or asked["chords"],
        }
    return render(request, "gallery/gallery.html", context)


@require_safe
def author(request: HttpRequest, username: str) -> HttpResponse:
    member = get_object_or_404(User, username=username)
    form = SearchForm({"page": request.GET.get("page")})
    number = (form.is_valid() and form.cleaned_data["page"]) or 1
    page = Page.of(Style.objects.listed().filter(owner=member).order_by("-published", "-pk"), number)
    # A member who has published nothing has no public presence.
    if not page.styles and member != request.user:
        raise Http404
    return render(request, "gallery/author.html", {"author": member, "page": page})


@login_required
@require_POST
def like(request: HttpRequest, pk: int) -> HttpResponse:
    """Sets the state that the form names, so that a double click does not undo itself."""
    style = usable(request, pk)
    check_rate("edit", request)
    if request.POST.get("liked") == "no":
        if style.likes.filter(member=request.user.pk, token=style.token).exists():
            # The like may have been all that kept the link, and the page is about to be shown again.
            remember_link(request.user, request.session, style)
        Like.objects.filter(member=request.user.pk, style=style).delete()
    else:
        Like.objects.get_or_create({"token": held_link(request.session, style)}, member=member_of(request), style=style)
    return redirect(style)


@login_required
@require_http_methods(["GET", "POST"])
def complain(request: HttpRequest, pk: int) -> HttpResponse:
    style = get_object_or_404(Style.objects.listed().summaries(), pk=pk)
    form = ComplaintForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "gallery/complain.html", {"style": style, "form": form})
    check_rate("complaint", request)
    complaint = {**form.cleaned_data, "style_name": style.name, "resolved": False}
    Complaint.objects.update_or_create(complaint, member=member_of(request), style=style)
    messages.success(request, "Thank you. The staff of this site will look at it.")
    return redirect(style)
