"""The page on which a piece is harmonised or reharmonised."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from generation.core.score import score
from generation.core.views import member_of, once, owned
from generation.harmony import tasks
from generation.harmony.forms import FROM_CHORDS, HarmonyForm
from generation.library.models import Piece
from generation.ml.harmonising.listening import check_length, check_melody
from generation.music.errors import MusicError
from generation.styles import access


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@once
def page(request: HttpRequest, pk: int) -> HttpResponse:
    piece = owned(request, Piece.objects.ready(), pk)
    music, asking = piece.progression, request.method == "POST"
    try:
        (check_length if music.chords else check_melody)(music)
    except MusicError as error:
        return render(
            request, "harmony/harmonise.html", {"piece": piece, "refused": error}, status=400 if asking else 200
        )
    styles = access.style_choices(request.user, request.session)
    initial = {
        "key": str(music.key) if music.chords or piece.corrections.key else "",
        "style": request.GET.get("style"),
    }
    form = HarmonyForm(request.POST if asking else None, music, styles, initial=initial)
    if form.is_valid():
        data = form.cleaned_data
        distance = data["distance"] if data["source"] == FROM_CHORDS else None
        settings = {name: data[name] for name in ("genre", "complexity", "energy", "takes")}
        try:
            asked = tasks.Harmonising(data["style"], distance, data["key"])
            return redirect(tasks.start(member_of(request), piece, asked, **settings))
        except MusicError as error:
            form.add_error(None, str(error))
    context = {"piece": piece, "form": form, "music": music, "score": score(music)}
    return render(request, "harmony/harmonise.html", context, status=400 if asking else 200)
