"""The music that the teaching form offers. A source names one progression: "piece:12", "kept:3:0" or "typed"."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from django.http import Http404

from generation.core.sources import Source, find_source, row_id, typed_source
from generation.core.views import Person, owned_by
from generation.ml.styles.recipe import Recipe
from generation.music.errors import MusicError
from generation.music.harte import to_harte
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.styles.models import Style
from generation.styles.tasks import latest_recipe

TYPED = "typed"
# The first and last span of a passage.
Mark = tuple[int, int]


def kept_sources(style: Style, recipe: Recipe) -> dict[str, Progression]:
    """What a style was last taught. These are copies, which outlive the pieces that they came from."""
    return {f"kept:{style.pk}:{place}": piece for place, piece in enumerate(recipe.pieces)}


def kept_marks(style: Style, recipe: Recipe) -> dict[str, list[Mark]]:
    """A progression that was learned whole is shown as marked, so that it stays a passage when music is added."""
    return {
        source: [(first, last) for piece, first, last in recipe.taught if piece == place]
        for place, source in enumerate(kept_sources(style, recipe))
    }


def read_typed(text: str) -> Source:
    source = typed_source(text)
    progression = source.progression
    return source._replace(progression=replace(progression, key=progression.key or find_key(progression.chords)))


def read_source(user: Person, source: str) -> Progression:
    """One of this member's pieces, or a piece kept in one of their styles."""
    kind, _, name = source.partition(":")
    if kind == "piece":
        return find_source(user, None, {kind: name}).progression
    if kind == "kept":
        style = owned_by(user, Style, row_id(name.partition(":")[0]))
        if piece := kept_sources(style, latest_recipe(style)).get(source):
            return piece
    raise Http404


def moved_marks(marks: Sequence[Mark], marked_text: str, typed: Progression) -> list[Mark]:
    """Marks made on an earlier text, moved to where their chords now stand. One whose ends are gone is dropped."""
    try:
        before = read_typed(marked_text).progression
    except MusicError:
        return []
    was, now = ([to_harte(span.chord) for span in each.spans] for each in (before, typed))
    places: dict[int, int] = {}
    for edit, start, end, new_start, new_end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if edit == "equal" or (edit == "replace" and end - start == new_end - new_start == 1):
            places |= dict(zip(range(start, end), range(new_start, new_end), strict=True))
    return [(places[first], places[last]) for first, last in marks if first in places and last in places]
