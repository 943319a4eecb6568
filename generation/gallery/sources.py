from dataclasses import replace

from django.contrib.sessions.backends.base import SessionBase

from generation.core.sources import Source, kind
from generation.core.views import Person
from generation.gallery.services import shared_link


@kind("shared")
def shared(user: Person, session: SessionBase | None, name: str) -> Source:
    link = shared_link(name.replace("\0", " "))
    return Source(replace(link.piece.progression.without_melody(), title=link.title), link.topic)
