"""A visitor's takes. They are written in the web process and kept in the session, until the visitor has an account."""

import secrets
from collections.abc import Set
from dataclasses import replace

from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.http import Http404
from msgspec import Struct

from accounts.models import User
from generation.composer import services
from generation.composer.models import Composition, Take
from generation.music.briefs import Brief
from generation.music.errors import MusicError
from generation.music.stored import Document, Format
from generation.styles import access

MAX_BARS = 80
_SESSION_KEY = "composer_trial"
_UNDO_STEPS = 5
_MOST_SECTIONS = 12
# In bars that are written and not merely repeated, over all the takes.
_BUDGET = 80
_MOST_TAKES = 4


class _TrialTake(Struct):
    draft: Document
    revision: int
    undo: list[Document] = []
    redo: list[Document] = []


class _Trial(Struct):
    brief: Document
    words: str
    style: int | None
    takes: list[_TrialTake]


_FORMAT = Format("take", _Trial)


def check_size(bars: int, sections: int) -> None:
    if bars > MAX_BARS or sections > _MOST_SECTIONS:
        raise MusicError(
            f"Without an account a take may have at most {MAX_BARS} bars and {_MOST_SECTIONS} sections. "
            "Sign up to write longer ones."
        )


def check_gaps(free: Set[int]) -> None:
    """Each run of free bars is written by itself, however short it is."""
    if sum(bar - 1 not in free for bar in free) > _MOST_SECTIONS:
        raise MusicError(
            f"Without an account at most {_MOST_SECTIONS} gaps between locked bars can be written at once. "
            "Lock more bars, or sign up."
        )


def start(session: SessionBase, brief: Brief, words: str, style_id: int | None) -> None:
    check_size(brief.measures, len(brief.parts))
    written = sum(part.bars for part in set(brief.parts)) or brief.measures
    brief = replace(brief, takes=min(brief.takes, _MOST_TAKES, _BUDGET // written))
    drafts = services.new_takes(
        Composition(brief_data=brief.to_dict()), services.usable_adapter(style_id, AnonymousUser())
    )
    # A tab that still shows the last trial's takes then has the wrong revision.
    revision = secrets.randbelow(10**6)
    takes = [_TrialTake(draft.to_dict(), revision) for draft in drafts]
    session[_SESSION_KEY] = _FORMAT.dump(_Trial(brief.to_dict(), words, style_id, takes))


def takes(session: SessionBase) -> list[Take]:
    """Rows that are never saved, and none if there is no trial."""
    if _SESSION_KEY not in session:
        return []
    trial = _FORMAT.load(session[_SESSION_KEY])
    composition = Composition(brief_data=trial.brief, words=trial.words, style_id=trial.style)
    rows = []
    for number, kept in enumerate(trial.takes, 1):
        row = Take(
            composition=composition,
            draft_data=kept.draft,
            undo_data=kept.undo,
            redo_data=kept.redo,
            revision=kept.revision,
        )
        row.trial_number = number
        rows.append(row)
    return rows


def find(session: SessionBase, number: int) -> Take:
    if not (found := [take for take in takes(session) if take.trial_number == number]):
        raise Http404
    return found[0]


def keep(session: SessionBase, take: Take) -> None:
    assert take.trial_number
    trial = _FORMAT.load(session[_SESSION_KEY])
    steps = (take.undo_data[-_UNDO_STEPS:], take.redo_data[-_UNDO_STEPS:])
    trial.takes[take.trial_number - 1] = _TrialTake(take.draft_data, take.revision, *steps)
    session[_SESSION_KEY] = _FORMAT.dump(trial)


def adopt(member: User, session: SessionBase) -> Composition | None:
    """What was tried before signing in, as a composition of the member's own. Its edits can still be undone."""
    if not (tried := takes(session)):
        return None
    asked = tried[0].composition
    style = access.usable_styles(member, session).filter(pk=asked.style_id or 0).first()
    style_id, unedited = style.pk if style else None, min(take.revision for take in tried)
    with transaction.atomic():
        composition = services.create(member, asked.brief, [], words=asked.words, style_id=style_id)
        for take in tried:
            take.owner, take.composition, take.revision = member, composition, take.revision - unedited
            take.save()
    del session[_SESSION_KEY]
    return composition
