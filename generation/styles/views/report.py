"""The page that says what a style learned."""

from math import expm1
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from generation.core.score import score
from generation.ml.styles.report import FEWEST_GUESSES, FEWEST_PIECES, HeldOut
from generation.music.progression import Progression
from generation.music.signature import MAX_CHORDS, signature
from generation.styles import access
from generation.styles.models import Style
from generation.styles.reports import REPORT, Findings
from generation.styles.tasks import measuring

CURVE_WIDTH, CURVE_HEIGHT = 400, 120
# In standard errors, how large a difference must be before the page calls it one.
CLEAR = 2


@require_safe
def report(request: HttpRequest, pk: int) -> HttpResponse:
    """It quotes the pieces, so it is the owner's alone. A built-in style has nothing to hide."""
    style = access.usable(request, pk)
    if not (style.example or access.owns(request.user, style)):
        raise Http404
    stored = REPORT.load(style.report)
    if stored.findings is None:
        return render(request, "styles/report.html", {"style": style, "job": measuring(style)})
    context = {"style": style, "losses": stored.losses, "curve": _curve(stored.losses)}
    return render(request, "styles/report.html", context | _shown(style, stored.findings))


def _shown(style: Style, findings: Findings) -> dict[str, Any]:
    changes = [(Progression.from_dict(change.progression), change.pieces) for change in findings.changes]
    return {
        "findings": findings,
        "changes": [(_playable(progression), pieces) for progression, pieces in changes],
        "passages": [
            (passage, _playable(passage.progression), trial)
            for passage, trial in zip(style.passages, findings.passages, strict=True)
        ],
        "fewest": {"pieces": FEWEST_PIECES, "chords": FEWEST_GUESSES},
        **(_verdict(findings.held_out) if findings.held_out else {}),
    }


def _playable(progression: Progression) -> dict[str, Any]:
    assert progression.key
    return score(signature(progression.chords[:MAX_CHORDS], progression.key))


def _verdict(held_out: HeldOut) -> dict[str, Any]:
    fall = held_out.before.loss - held_out.after.loss
    verdict = "unclear" if abs(fall) <= CLEAR * held_out.error else "better" if fall > 0 else "worse"
    return {"verdict": verdict, "fall": fall, "likelier": round(100 * abs(expm1(fall)))}


def _curve(losses: list[float]) -> str:
    """The points of an SVG polyline, with zero at the foot."""
    if len(losses) < 2:
        return ""
    step, top = CURVE_WIDTH / (len(losses) - 1), max(losses) or 1
    return " ".join(f"{n * step:.1f},{CURVE_HEIGHT * (1 - loss / top):.1f}" for n, loss in enumerate(losses))
