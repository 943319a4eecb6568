"""The room for exploring. It is open to visitors, who can use whatever is public or linked."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from msgspec import to_builtins

from generation.core.limits import check_rate
from generation.core.sources import find_source
from generation.core.views import download, member_of, once
from generation.library.services import save_progression
from generation.ml.styles.files import STRENGTHS
from generation.music.arrangement import NoteEvent
from generation.music.errors import MusicError
from generation.music.export.midi import to_midi
from generation.music.keys import KEYS
from generation.practice.forms import SESSION_CHORDS, TEMPO, SessionForm
from generation.practice.presenters.replies import GUITAR
from generation.practice.presenters.room import RoomSetup
from generation.practice.room import MAX_TYPED_CHARACTERS
from generation.styles.access import style_choices


@require_GET
def room(request: HttpRequest) -> HttpResponse:
    asked = request.GET.get("style")
    style = find_source(request.user, request.session, {"style": asked}).style if asked else None
    setup = to_builtins(RoomSetup(request.user.pk, style, list(STRENGTHS), TEMPO, SESSION_CHORDS))
    styles = style_choices(request.user, request.session, style)
    context = {"setup": setup, "styles": styles, "keys": KEYS, "longest": MAX_TYPED_CHARACTERS, "tab": "practice"}
    context["guitar"] = GUITAR
    return render(request, "practice/room.html", context)


@login_required
@require_POST
@once
def save(request: HttpRequest) -> HttpResponse:
    check_rate("upload", request)
    try:
        piece = save_progression(member_of(request), SessionForm(request.POST).progression())
    except MusicError as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"title": piece.title, "url": piece.get_absolute_url()})


@require_POST
def midi(request: HttpRequest) -> HttpResponse:
    form = SessionForm(request.POST)
    try:
        progression = form.progression()
        voicings = form.voicings(len(progression.spans))
    except MusicError as error:
        return JsonResponse({"error": str(error)}, status=400)
    check_rate("render", request, cost=1 + len(progression.spans) // 200)
    bars = zip(progression.starts, progression.spans, voicings or (), strict=False)
    notes = [NoteEvent(start, span.beats, pitch, 76, "chords") for start, span, pitches in bars for pitch in pitches]
    return download(to_midi(progression, notes=notes), f"{progression.title or 'Practice'}.mid", "audio/midi")
