from functools import lru_cache
from typing import Any

from django import template

from generation.core.score import score
from generation.gallery.search import similar
from generation.music.signature import Signature
from generation.styles.models import Style

register = template.Library()


register.simple_tag(similar, name="similar_styles")


@register.filter
def signature_score(style: Style) -> dict[str, Any]:
    """A style's signature for includes/score.html, with the chords that it teaches tinted."""
    return _marked_score(style.marked_signature)


@lru_cache(maxsize=512)
def _marked_score(signature: Signature) -> dict[str, Any]:
    everything = len(signature.marked) == len(signature.progression.spans)
    marks = {} if everything else {index: {"tint": 0.4} for index in signature.marked}
    return score(signature.progression) | {"marks": marks}
