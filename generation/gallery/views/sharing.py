"""Sharing a style or a progression, and opening a shared progression."""

from copy import copy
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
from generation.music.keys import Key
from generation.music.names import chord_names
from generation.music.progression import Progression
from generation.styles.models import Style, Visibility, new_token
from generation.styles.presenters import bars_of, written_passages
from generation.styles.services import update_style

BARS_A_PAGE = 200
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
    return render(
        request,
        "gallery/share_style.html",
        {"style": style, "preview": preview, "form": form, "link": link, "passages": written_passages(style)},
    )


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
    link, music = ProgressionLink.objects.filter(piece=piece).first(), piece.progression
    form = ProgressionLinkForm(piece, music, link, request.POST if request.method == "POST" else None)
    if form.is_valid():
        check_rate("edit", request)
        # A melody that the piece gains later is not one that its owner agreed to share.
        _, made = ProgressionLink.objects.update_or_create({"with_melody": False} | form.cleaned_data, piece=piece)
        messages.success(request, "Here is your link." if made else "Saved.")
        return redirect("share_piece", pk)
    url = link and request.build_absolute_uri(link.get_absolute_url())
    shown, page = bars_of(services.shared_music(link) if link else music.without_melody(), 1, BARS_A_PAGE)
    context = {"piece": piece, "form": form, "link": url, "score": score(shown), "page": page}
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
    written = services.shared_music(link)
    shown, page = bars_of(written, request.GET.get("page"), BARS_A_PAGE)
    progression = shown.transposed(_asked_shift(request, written))
    assert written.key
    key = written.key.transposed(_asked_shift(request, written))
    context = {
        "link": link,
        "page": page,
        "key_name": str(key),
        "tonic": str(key.tonic),
        "score": score(progression),
        "voicings": _voicings(progression),
        "keys": [choice for choice in key_choices(written.key) if choice[0].endswith(written.key.mode)],
    }
    return render(request, "gallery/progression.html", context)


@require_safe
def shared_midi(request: HttpRequest, token: str) -> HttpResponse:
    check_rate("render", request)
    written = services.shared_music(services.shared_link(token))
    progression = written.transposed(_asked_shift(request, written))
    return download(to_midi(progression), f"{progression.title}.mid", "audio/midi")


def _asked_shift(request: HttpRequest, written: Progression) -> int:
    asked = next((key for key in key_choices(written.key) if key[0] == request.GET.get("key")), None)
    return Key.parse(asked[0]).tonic.pitch_class - written.key.tonic.pitch_class if asked and written.key else 0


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
