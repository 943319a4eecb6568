"""Recording and editing a melody, of a piece or as a new one."""

from typing import TypeVar

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from generation.core import limits
from generation.core.views import member_of, owned, refusal
from generation.library import melodies, presenters, services
from generation.library.models import TITLE_LENGTH, Piece
from generation.library.views.piece import METERS, as_json
from generation.music.errors import MusicError
from generation.music.progression import Meter

Body = TypeVar("Body", bound=melodies.PlayedNotes)

_USUAL_TEMPO = 90
_ADDRESSES = ("piece", "piece_melody", "piece_melody_save", "harmonise")


@login_required
@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.ready(), pk)
    if len(piece.progression.melody) > melodies.MAX_NOTES:
        messages.error(request, f"This melody is too long to edit: the limit is {melodies.MAX_NOTES:,} notes.")
        return redirect(piece)
    context = {"piece": piece, "state": msgspec.to_builtins(presenters.melody_state(piece))}
    return render(request, "library/melody.html", context)


@login_required
@require_safe
def new(request: HttpRequest) -> HttpResponse:
    blanks = {
        meter: presenters.melody_state(services.blank_piece(0, "", Meter.parse(meter), _USUAL_TEMPO))
        for meter in METERS
    }
    context = {"blanks": msgspec.to_builtins(blanks), "tempo": _USUAL_TEMPO, "title_length": TITLE_LENGTH}
    return render(request, "library/melody.html", context)


@login_required
@require_POST
def write_down(request: HttpRequest) -> HttpResponse:
    limits.check_rate("edit", request)
    try:
        return as_json({"notes": melodies.written_down(_body(request, melodies.PlayedNotes))})
    except MusicError as error:
        return refusal(str(error))


@login_required
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    limits.check_rate("upload", request)
    try:
        edit = _body(request, melodies.NewMelody)
        if edit.meter not in METERS:
            raise MusicError("Choose one of the meters in the menu.")
        piece = services.blank_piece(member_of(request).pk, edit.title, Meter.parse(edit.meter), edit.tempo)
        piece.corrections_data = melodies.edited(piece, edit).to_dict()
        services.save_all(piece.owner_id, [piece])
    except MusicError as error:
        return refusal(str(error))
    return _saved(piece)


@login_required
@require_POST
def save(request: HttpRequest, pk: int) -> HttpResponse:
    """Answers 409 if another page has changed the melody meanwhile, with the revision that would overrule it."""
    owned(request, Piece.objects.ready().summaries(), pk)
    limits.check_rate("edit", request)
    try:
        edit = _body(request, melodies.MelodyEdit)
        with transaction.atomic():
            piece = owned(request, Piece.objects.select_for_update(), pk)
            corrections, current = melodies.edited(piece, edit), melodies.revision(piece.corrections)
            if current not in (edit.based_on, melodies.revision(corrections)):
                return refusal("This melody was changed on another page.", 409, revision=current)
            piece.corrections_data = corrections.to_dict()
            limits.check_storage(piece.owner_id, piece.measure() - piece.stored_bytes)
            piece.save()
    except MusicError as error:
        return refusal(str(error))
    return _saved(piece, with_state=edit.pickup is not None)


def _saved(piece: Piece, with_state: bool = False) -> HttpResponse:
    return as_json(
        {
            "revision": melodies.revision(piece.corrections),
            "piece": piece.pk,
            "urls": {name: reverse(name, args=[piece.pk]) for name in _ADDRESSES},
            "state": presenters.melody_state(piece) if with_state else None,
        }
    )


def _body(request: HttpRequest, kind: type[Body]) -> Body:
    if len(request.body) > melodies.MAX_REQUEST_BYTES:
        raise MusicError(f"That is more than the limit of {melodies.MAX_NOTES:,} notes in a melody.")
    try:
        return msgspec.json.decode(request.body, type=kind)
    except msgspec.DecodeError as error:
        raise MusicError(f"That melody cannot be read: {error}.") from None
