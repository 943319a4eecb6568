"""A member's own styles: teaching, keeping and copying them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from generation.core.limits import check_rate, check_storage
from generation.core.views import download, member_of, once, owned
from generation.ml.styles.files import MAX_FILE_BYTES
from generation.music.errors import MusicError, quoted
from generation.styles import access, copies, presenters, services, tasks, teaching
from generation.styles.access import usable
from generation.styles.forms import MarkedTextForm, NameForm, TeachForm, unused_name
from generation.styles.models import NAME_LENGTH, Style


@login_required
@require_safe
def styles(request: HttpRequest) -> HttpResponse:
    own = Style.objects.summaries().filter(owner=request.user.pk).prefetch_related("jobs").order_by("-pk")
    liked = access.usable_styles(request.user, request.session).filter(likes__member=request.user.pk)
    return render(request, "styles/styles.html", {"styles": own, "liked": liked.order_by("-likes")})


@login_required
@require_http_methods(["GET", "POST"])
@once
def teach(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """A new style, or with a pk the next version of one."""
    member = member_of(request)
    style = None if pk is None else owned(request, Style, pk)
    posted = request.POST if request.method == "POST" else None
    form = TeachForm(member, posted, style, request.GET.getlist("piece"))
    if form.is_valid():
        name, recipe = form.cleaned_data["name"], form.cleaned_data["recipe"]
        try:
            if style is None:
                return redirect(tasks.teach(member, name, recipe))
            check_storage(member.pk)
            tasks.start(style, recipe)
            return redirect(services.update_style(style.pk, name=name))
        except MusicError as error:
            form.add_error(None, str(error))
    return render(request, "styles/teach.html", {"form": form, "style": style})


@login_required
@require_safe
def chart_to_mark(request: HttpRequest) -> HttpResponse:
    """A chart to mark, and its most surprising passages."""
    check_rate("edit", request)
    source, form = request.GET.get("source", ""), MarkedTextForm(request.GET)
    if source != teaching.TYPED:
        return JsonResponse(presenters.chart_to_mark(teaching.read_source(request.user, source), (), None)._asdict())
    try:
        typed = teaching.read_typed(request.GET.get("chords", ""))
    except MusicError as error:
        # Half-typed chords are no failure of the request.
        return JsonResponse({"error": str(error)})
    marks = form.typed_marks(typed.progression) if form.is_valid() else []
    return JsonResponse(presenters.chart_to_mark(typed.progression, typed.remarks, marks)._asdict())


@login_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    style = owned(request, Style.objects.summaries(), pk)
    check_rate("edit", request)
    form = NameForm(request.POST)
    if form.is_valid():
        services.update_style(pk, **form.cleaned_data)
    else:
        messages.error(request, f"A name has 1 to {NAME_LENGTH} characters.")
    return redirect(style)


@login_required
@require_POST
@once
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    style = owned(request, Style, pk)
    style.delete()
    messages.success(request, f"Deleted {quoted(style.name, NAME_LENGTH)}.")
    return redirect("styles")


@login_required
@require_POST
@once
def upload(request: HttpRequest) -> HttpResponse:
    check_rate("upload", request)
    if not (file := request.FILES.get("file")):
        messages.error(request, "Choose a style file to upload.")
        return redirect("styles")
    form = NameForm(request.POST)
    name = form.cleaned_data["name"] if form.is_valid() else unused_name(member_of(request))
    try:
        return redirect(copies.import_style(member_of(request), name, file.read(MAX_FILE_BYTES + 1)))
    except MusicError as error:
        messages.error(request, f"{quoted(file.name or name)} was not added. {error}")
        return redirect("styles")


@require_safe
def download_style(request: HttpRequest, pk: int) -> HttpResponse:
    style = get_object_or_404(access.visible_styles(request.user, request.session), pk=pk)
    check_rate("render", request)
    try:
        file = copies.own_file(style) if access.owns(request.user, style) else copies.public_copy(style).to_bytes()
    except MusicError as error:
        messages.error(request, str(error))
        return redirect(style)
    return download(file, f"{style.name}.safetensors")


@login_required
@require_POST
@once
def fork(request: HttpRequest, pk: int) -> HttpResponse:
    parent = usable(request, pk)
    check_rate("render", request)
    try:
        style = copies.fork(parent, member_of(request))
    except MusicError as error:
        messages.error(request, str(error))
        return redirect(parent)
    messages.success(request, "This copy is yours, and private. Choose Retrain to add music of your own.")
    return redirect(style)
