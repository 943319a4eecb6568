from django.contrib.sessions.backends.base import SessionBase

from generation.core.sources import Source, kind, row_id
from generation.core.views import Person, owned_by
from generation.music.arrangement import default_band
from generation.practice.models import Drill
from generation.practice.services.assignments import assignment_at


@kind("drill")
def drill(user: Person, session: SessionBase | None, name: str) -> Source:
    return Source(owned_by(user, Drill, row_id(name)).progression)


@kind("assignment")
def assignment(user: Person, session: SessionBase | None, name: str) -> Source:
    row = assignment_at(name)
    return Source(row.progression, row.topic, arrangement=default_band(groove=row.groove))
