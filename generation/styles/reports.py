"""A style's training report. It is measured when first asked for, so that it never holds up the style itself."""

from dataclasses import replace
from typing import Any

from generation.core.models import Job
from generation.core.score import score
from generation.ml.styles.recipe import Recipe
from generation.music.progression import Progression
from generation.styles.models import Style
from generation.styles.tasks import measure

CURVE_WIDTH, CURVE_HEIGHT = 400, 120
EXAMPLE_TEMPO = 150


def measuring(style: Style) -> Job:
    """The job that makes this version's report."""
    params = {"style_version": style.version}
    return style.jobs.filter(kind=measure.kind, params=params).first() or measure.submit(style, params)


def page(style: Style) -> dict[str, Any]:
    report = style.report
    if "targets" not in report:
        return {"job": measuring(style)}
    examples = (replace(Progression.from_dict(example), tempo=EXAMPLE_TEMPO) for example in report["examples"])
    grams = [
        {"size": size, "rows": rows, "largest": max(max(row["base"], row["style"]) for row in rows)}
        for size, rows in report["grams"].items()
        if rows
    ]
    return {
        "report": report,
        "recipe": Recipe.from_dict(style.recipe),
        "curve": _curve(report["losses"]),
        "grams": grams,
        "examples": [score(example) for example in examples],
    }


def _curve(losses: list[float]) -> str:
    """The points of an SVG polyline, with zero at the foot."""
    if len(losses) < 2:
        return ""
    step, top = CURVE_WIDTH / (len(losses) - 1), max(losses) or 1
    return " ".join(f"{n * step:.1f},{CURVE_HEIGHT * (1 - loss / top):.1f}" for n, loss in enumerate(losses))
