from django.contrib.sessions.backends.base import SessionBase

from generation.core.sources import Source, kind, row_id
from generation.core.views import Person, owned_by
from generation.practice.models import Drill


@kind("drill")
def drill(user: Person, session: SessionBase | None, name: str) -> Source:
    return Source(owned_by(user, Drill, row_id(name)).progression)
