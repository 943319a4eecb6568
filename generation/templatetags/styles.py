from functools import lru_cache
from typing import Any

from django import template

from generation.core.score import score
from generation.gallery.search import similar
from generation.music.progression import Progression
from generation.styles.models import Style

register = template.Library()


register.simple_tag(similar, name="similar_styles")


@register.filter
def signature_score(style: Style) -> dict[str, Any]:
    """A style's signature for includes/score.html, with the chords that it teaches tinted."""
    return _marked_score(style.signature, style.marked_spans)


@lru_cache(maxsize=512)
def _marked_score(signature: Progression, marked: frozenset[int]) -> dict[str, Any]:
    return score(signature) | {"marks": {index: {"tint": 0.4} for index in marked}}
