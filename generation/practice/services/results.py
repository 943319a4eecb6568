"""Keeping a member's results."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from django.db import transaction

from generation.core import limits
from generation.core.views import Person
from generation.music.progression import Progression
from generation.practice.coach import Exercise, Tally, tallied
from generation.practice.models import TITLE_LENGTH, Drill, PlayLog, Result, pattern_of
from generation.practice.records import LOG, Log, Stint

DAYS_SHOWN = 30


def _storable(title: str) -> str:
    return "".join(filter(str.isprintable, title))[:TITLE_LENGTH]


def stored_tallies(user: Person, exercise: Exercise) -> list[Tally]:
    """Of the latest days on which these chords were practised."""
    results = Result.objects.filter(drill__owner=user.pk or 0, drill__pattern=pattern_of(exercise))
    days = list(results.order_by("-day").values_list("day", flat=True).distinct()[:DAYS_SHOWN])
    return [result.tally for result in results.filter(day__in=days, change__lt=len(exercise.changes))]


class Answer(NamedTuple):
    token: str
    day: date
    tonic: int
    change: int
    right: bool
    seconds: float


@transaction.atomic
def store_answer(owner_id: int, exercise: Exercise, title: str, answer: Answer) -> Tally:
    # The lock orders two tabs' answers.
    drill = Drill.objects.select_for_update().filter(owner=owner_id, pattern=pattern_of(exercise)).only("pk").first()
    if drill is None:
        title = _storable(title)
        progression = replace(Progression.of_chords(exercise.chords, exercise.key), title=title)
        drill = Drill(owner_id=owner_id, title=title, progression_data=progression.to_dict())
        limits.check_storage(owner_id, drill.measure())
        drill.save()
    latest = drill.results.filter(tonic=answer.tonic, change=answer.change).order_by("day").last()
    if latest and latest.last_answer == answer.token:
        return latest.tally
    before = latest.tally if latest else Tally(answer.day, answer.tonic, answer.change)
    tally = tallied(before, max(answer.day, before.day), answer.right, answer.seconds)
    same_day = latest.pk if latest and latest.day == tally.day else None
    Result(pk=same_day, drill=drill, last_answer=answer.token, **tally._asdict()).save()
    return tally


def stored_log(owner_id: int, exercise: Exercise) -> Log:
    row = PlayLog.objects.filter(owner=owner_id, pattern=pattern_of(exercise)).first()
    return row.log if row else Log()


@transaction.atomic
def store_chorus(owner_id: int, exercise: Exercise, title: str, address: str, chorus: Stint, token: str) -> Log:
    row, made = PlayLog.objects.select_for_update().get_or_create(
        owner_id=owner_id, pattern=pattern_of(exercise), defaults={"log_data": LOG.dump(Log())}
    )
    if made:
        limits.check_storage(owner_id, 0)
    log = row.log
    log.add(chorus, token)
    row.title, row.address, row.log_data = _storable(title), address, LOG.dump(log)
    row.save()
    return log
