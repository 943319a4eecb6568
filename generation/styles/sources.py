from dataclasses import replace

from django.contrib.sessions.backends.base import SessionBase
from django.http import Http404
from django.shortcuts import get_object_or_404

from generation.core.sources import Source, kind, row_id
from generation.core.views import Person
from generation.styles.access import usable_styles


@kind("style")
def passage(user: Person, session: SessionBase | None, name: str) -> Source:
    """A passage with its cue: "12" is style 12's first, and "12.2" its second. One with none gives its signature."""
    pk, _, number = name.partition(".")
    style = get_object_or_404(usable_styles(user, session), pk=row_id(pk))
    music = [each.progression for each in style.passages] or [style.signature]
    if not 1 <= (place := row_id(number or "1")) <= len(music):
        raise Http404
    return Source(replace(music[place - 1], title=style.name), style.topic, style.pk)
