"""Getting to know a style: its page, an audition, and a comparison with another."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from generation.core.limits import check_rate
from generation.ml.adapters import Adapter
from generation.ml.styles.files import STRENGTHS
from generation.music.errors import MusicError
from generation.music.symbols import to_symbol
from generation.styles import access, presenters
from generation.styles.access import usable
from generation.styles.forms import NO_STYLE, AuditionForm, CompareForm
from generation.styles.models import Style

BARS_COMPARED = 64


@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    return _page(request, get_object_or_404(access.visible_styles(request.user, request.session), pk=pk))


@require_safe
def linked_page(request: HttpRequest, token: str) -> HttpResponse:
    style = get_object_or_404(access.linked_styles().summaries(), token=token)
    check_rate("edit", request)
    access.remember_link(request.user, request.session, style)
    return _page(request, style)


def _page(request: HttpRequest, style: Style) -> HttpResponse:
    mine = access.owns(request.user, style)
    context = {
        "style": style,
        "mine": mine,
        "has_report": mine or style.example,
        "unmarked": mine and style.trained and not style.passages_data,
        "liked": style.likes.filter(member=request.user.pk or 0).exists(),
        "parent": access.usable_styles(request.user, request.session).filter(pk=style.parent_id or 0).first(),
        "form": AuditionForm(),
        "passages": presenters.written_passages(style),
    }
    return render(request, "styles/style.html", context)


def _adapter(style: Style, strength: str) -> Adapter:
    return access.load_style(style)._replace(strength=STRENGTHS[strength])


@require_safe
def audition(request: HttpRequest, pk: int) -> HttpResponse:
    style = usable(request, pk)
    check_rate("render", request)
    form = AuditionForm({"strength": "normal", **request.GET.dict()})
    if not form.is_valid():
        problems = (f"{field.label}: {error}" for field in form for error in field.errors)
        return render(request, "styles/audition.html", {"error": " ".join(problems)})
    try:
        context = presenters.audition(style, _adapter(style, form.cleaned_data["strength"]), **form.cleaned_data)
    except MusicError as error:
        context = {"error": error}
    return render(request, "styles/audition.html", context)


@require_safe
def compare(request: HttpRequest) -> HttpResponse:
    asked = {"strength": "normal", **request.GET.dict()}
    styles = {style.pk: style for style in access.style_choices(request.user, request.session)}
    for name in ("a", "b"):
        if asked.get(name, "").isdecimal():
            style = usable(request, int(asked[name][:18]))
            styles[style.pk] = style
    if "a" not in asked and styles:
        asked["a"] = str(next(iter(styles)))
    if not (asked.get("piece") or asked.get("chords")) and asked.get("a", "").isdecimal():
        signature = styles[int(asked["a"][:18])].signature
        asked["chords"] = f"Key: {signature.key}\n{' '.join(map(to_symbol, signature.chords))}"

    form = CompareForm(asked, list(styles.values()), request.user)
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and (progression := form.cleaned_data.get("progression")):
        check_rate("render", request)
        sides = [styles.get(form.cleaned_data[name]) for name in ("a", "b")]
        try:
            one, other = (_adapter(style, form.cleaned_data["strength"]) if style else None for style in sides)
        except MusicError as error:
            form.add_error(None, str(error))
            return render(request, "gallery/compare.html", context)
        names = [style.name if style else NO_STYLE for style in sides]
        progression, context["page"] = presenters.bars_of(
            progression.without_melody(), asked.get("page"), BARS_COMPARED
        )
        if asked.get("after", "").isdecimal():
            after = int(asked["after"][:18])
            return render(
                request, "gallery/next_chords.html", presenters.next_chords(progression, after, one, other, names)
            )
        context["score"], after = presenters.novelty_score(progression, one, other)
        context |= {"after": after, **presenters.next_chords(progression, after, one, other, names)}
    return render(request, "gallery/compare.html", context)
