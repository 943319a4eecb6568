from dataclasses import replace

from django.contrib.sessions.backends.base import SessionBase
from django.shortcuts import get_object_or_404

from generation.core.sources import Source, kind, row_id
from generation.core.views import Person
from generation.music.progression import Progression
from generation.styles.access import usable_styles


@kind("style")
def passage(user: Person, session: SessionBase | None, name: str) -> Source:
    style = get_object_or_404(usable_styles(user, session), pk=row_id(name))
    # The chord before the target comes too: the way into it is what the style teaches.
    marked, signature = style.marked_signature.marked, style.signature
    cued = Progression.of_chords(signature.chords[max(0, marked.start - 1) : marked.stop], signature.key)
    return Source(replace(cued, title=style.name), style.topic, style.pk)
