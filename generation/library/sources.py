from django.contrib.sessions.backends.base import SessionBase

from generation.core.sources import Source, kind, row_id
from generation.core.views import Person, owned_by
from generation.library.models import Piece


@kind("piece")
def piece(user: Person, session: SessionBase | None, name: str) -> Source:
    return Source(owned_by(user, Piece.objects.ready(), row_id(name)).progression)
