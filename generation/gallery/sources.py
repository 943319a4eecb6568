from django.contrib.sessions.backends.base import SessionBase

from generation.core.sources import Source, kind
from generation.core.views import Person
from generation.gallery.services import shared_link, shared_music


@kind("shared")
def shared(user: Person, session: SessionBase | None, name: str) -> Source:
    link = shared_link(name.replace("\0", " "))
    return Source(shared_music(link), link.topic)
