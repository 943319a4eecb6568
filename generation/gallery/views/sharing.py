"""Sharing a style or a progression, and opening a shared progression."""

from copy import copy
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from generation.core.forms import key_choices
from generation.core.limits import check_rate
from generation.core.score import score
from generation.core.views import download, owned
from generation.gallery import services
from generation.gallery.forms import ProgressionLinkForm, ShareStyleForm
from generation.gallery.models import ProgressionLink
from generation.library.models import Piece
from generation.music.arrangement import Arrangement
from generation.music.export.midi import to_midi
from generation.music.keys import KEYS
from generation.music.names import chord_names
from generation.music.progression import Progression
from generation.styles.models import Style, Visibility, new_token
from generation.styles.services import update_style

SAVED = {
    Visibility.PRIVATE: "Saved. Only you can reach this style.",
    Visibility.LINK: "Saved. Anyone who has the link can reach this style.",
    Visibility.PUBLIC: "Saved. This style is in the gallery.",
}


@login_required
@require_http_methods(["GET", "POST"])
def share_style(request: HttpRequest, pk: int) -> HttpResponse:
    style = owned(request, Style.objects.summaries().filter(version__gt=0), pk)
    form = ShareStyleForm(style, request.POST if request.method == "POST" else None)
    preview = copy(style)
    if form.is_valid():
        check_rate("edit", request)
        if "preview" not in request.POST:
            saved = update_style(pk, **form.cleaned_data)
            messages.success(request, "Saved." if saved.hidden else SAVED[Visibility(saved.visibility)])
            return redirect("style_share", pk)
        vars(preview).update(form.cleaned_data)
    link = request.build_absolute_uri(reverse("style_link", args=[style.token]))
    return render(request, "gallery/share_style.html", {"style": style, "preview": preview, "form": form, "link": link})


@login_required
@require_POST
def renew_style_link(request: HttpRequest, pk: int) -> HttpResponse:
    update_style(owned(request, Style.objects.summaries(), pk).pk, token=new_token())
    messages.success(request, "The old link no longer works. Here is a new one.")
    return redirect("style_share", pk)


@login_required
@require_http_methods(["GET", "POST"])
def share_piece(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.ready(), pk)
    link = ProgressionLink.objects.filter(piece=piece).first()
    initial = {"title": link.title, "note": link.note} if link else {"title": piece.title}
    form = ProgressionLinkForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        check_rate("edit", request)
        ProgressionLink.objects.update_or_create(form.cleaned_data, piece=piece)
        return redirect("share_piece", pk)
    url = link and request.build_absolute_uri(link.get_absolute_url())
    context = {"piece": piece, "form": form, "link": url, "score": score(piece.progression)}
    return render(request, "gallery/share_piece.html", context)


@login_required
@require_POST
def unshare_piece(request: HttpRequest, pk: int) -> HttpResponse:
    ProgressionLink.objects.filter(piece=owned(request, Piece.objects.summaries(), pk)).delete()
    messages.success(request, "The link no longer works.")
    return redirect("share_piece", pk)


@require_safe
def shared_progression(request: HttpRequest, token: str) -> HttpResponse:
    link = services.shared_link(token)
    check_rate("edit", request)
    written = replace(link.piece.progression, title=link.title)
    progression = _in_asked_key(request, written)
    assert written.key
    context = {
        "link": link,
        "score": score(progression),
        "voicings": _voicings(progression),
        "keys": [choice for choice in key_choices(written.key) if choice[0].endswith(written.key.mode)],
    }
    return render(request, "gallery/progression.html", context)


@require_safe
def shared_midi(request: HttpRequest, token: str) -> HttpResponse:
    check_rate("render", request)
    progression = _in_asked_key(request, services.shared_progression(token))
    return download(to_midi(progression), f"{progression.title}.mid", "audio/midi")


def _in_asked_key(request: HttpRequest, progression: Progression) -> Progression:
    asked = next((key for key in KEYS if str(key) == request.GET.get("key")), None)
    if not asked or not progression.key:
        return progression
    return progression.transposed(asked.tonic.pitch_class - progression.key.tonic.pitch_class)


def _voicings(progression: Progression) -> list[dict[str, Any]]:
    """Each distinct chord, as it is first played."""
    voicings: dict[str, dict[str, Any]] = {}
    played = zip(progression.spans, chord_names(progression), Arrangement().voicings(progression), strict=True)
    for (chord, _), names, voicing in played:
        if chord and voicing and names["symbol"] not in voicings:
            spelling = {note.pitch_class: str(note) for note in (chord.bass_note, *chord.notes)}
            notes = [spelling[pitch % 12] for pitch in voicing.pitches]
            voicings[names["symbol"]] = {**names, "pitches": voicing.pitches, "notes": notes}
    return list(voicings.values())
