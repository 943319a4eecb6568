"""The music that the teaching form offers. A source names one progression: "piece:12", "kept:3:0" or "typed"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.http import Http404
from django.shortcuts import get_object_or_404

from generation.library.models import Piece
from generation.ml.styles.recipe import Recipe, Target
from generation.music.charts import Chart, interpret_chart
from generation.music.errors import MusicError
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.styles.models import Style
from generation.styles.tasks import latest_recipe

TYPED = "typed"
MAX_TYPED_CHARACTERS = 2000
Passages = Mapping[str, Sequence[Sequence[int]]]


def kept_sources(style: Style, recipe: Recipe) -> dict[str, Progression]:
    """What a style was last taught. These are copies, which outlive the pieces that they came from."""
    return {f"kept:{style.pk}:{place}": piece for place, piece in enumerate(recipe.pieces)}


def kept_passages(style: Style, recipe: Recipe) -> Passages:
    return {
        source: [[first, last] for piece, first, last in recipe.targets if piece == place]
        for place, source in enumerate(kept_sources(style, recipe))
    }


def read_typed(text: str) -> Chart:
    if len(text) > MAX_TYPED_CHARACTERS:
        raise MusicError(f"Type at most {MAX_TYPED_CHARACTERS:,} characters, or add a longer chart to your library.")
    progression, notes = interpret_chart(text)
    key = progression.key or find_key(progression.chords)
    return Chart(replace(progression, key=key, title=progression.title or "Typed chords"), notes)


def read_source(owner_id: int, source: str) -> Progression:
    """One of this member's pieces, or a piece kept in one of their styles."""
    if match := re.fullmatch(r"piece:([0-9]{1,18})", source):
        return get_object_or_404(Piece.objects.ready(), owner=owner_id, pk=match[1]).progression
    if match := re.fullmatch(r"kept:([0-9]{1,18}):[0-9]+", source):
        style = get_object_or_404(Style, owner=owner_id, pk=match[1])
        if piece := kept_sources(style, latest_recipe(style)).get(source):
            return piece
    raise Http404


def targets_of(sources: Sequence[str], passages: Passages) -> tuple[Target, ...]:
    """Marks on music that is no longer chosen are left out."""
    return tuple(
        Target(place, first, last) for place, source in enumerate(sources) for first, last in passages.get(source, ())
    )
