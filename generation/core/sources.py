"""
The one way from a name to music. A feature's `sources` module declares its kinds:

    @sources.kind("piece")
    def piece(user: Person, session: SessionBase | None, name: str) -> Source: ...

    find_source(request.user, request.session, {"piece": "12"})
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from django.contrib.sessions.backends.base import SessionBase
from django.http import Http404

from generation.core.features import import_from_features
from generation.core.views import Person
from generation.music.arrangement import Arrangement
from generation.music.charts import budgets, interpret_chart
from generation.music.chords import merge_repeats
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.symbols import to_symbol

TYPED = "chords"
MAX_TYPED_CHARACTERS = 2000


class Source(NamedTuple):
    progression: Progression
    topic: str = ""  # published when it may have been withdrawn
    style: int | None = None
    remarks: tuple[str, ...] = ()
    arrangement: Arrangement | None = None

    @property
    def bar_count(self) -> int:
        return len(self.progression.bar_lines) - 1


Finder = Callable[[Person, SessionBase | None, str], Source]
_finders: dict[str, Finder] = {}


def kind(name: str) -> Callable[[Finder], Finder]:
    return lambda finder: _finders.setdefault(name, finder)


@cache
def kinds() -> tuple[str, ...]:
    import_from_features("sources")
    return (*_finders, TYPED)


def find_source(user: Person, session: SessionBase | None, asked: Mapping[str, str]) -> Source:
    """Raises Http404 for whatever this person may not use, and MusicError for typed chords that cannot be read."""
    named = next((name for name in kinds() if name in asked), TYPED)
    if named == TYPED:
        return typed_source(asked.get(TYPED, ""), Key.parse(asked["key"]) if asked.get("key") else None)
    return _finders[named](user, session, asked[named])


def typed_source(text: str, key: Key | None = None) -> Source:
    if len(text) > MAX_TYPED_CHARACTERS:
        raise MusicError(f"Type at most {MAX_TYPED_CHARACTERS:,} characters, or add a longer chart to your library.")
    progression, remarks = interpret_chart(text, key, budgets.TYPED)
    opening = " ".join(map(to_symbol, merge_repeats(progression.chords)[:6]))
    return Source(replace(progression, title=progression.title or opening), remarks=tuple(remarks))


def row_id(name: str) -> int:
    if not name.isdecimal() or len(name) > 15:
        raise Http404
    return int(name)
