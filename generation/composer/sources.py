from django.contrib.sessions.backends.base import SessionBase

from generation.composer.models import Take
from generation.core.sources import Source, kind, row_id
from generation.core.views import Person, owned_by


@kind("take")
def take(user: Person, session: SessionBase | None, name: str) -> Source:
    draft = owned_by(user, Take, row_id(name)).draft
    return Source(draft.progression, arrangement=draft.arrangement)
