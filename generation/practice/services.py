"""Choosing the bars to drill, and keeping a member's results."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from django.db import transaction

from generation.core import limits
from generation.core.sources import Source
from generation.core.views import Person
from generation.music.chords import merge_repeats
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.practice.coach import MAX_CHORDS, Exercise, Tally, passage, tallied
from generation.practice.models import TITLE_LENGTH, Drill, Result, pattern_of

KINDS = ("style", "piece", "take", "shared", "drill", "chords")
PARAMETERS = (*KINDS, "key", "first", "last")
DAYS_SHOWN = 30
# A piece too long for one drill opens at its first bars.
_OPENING_BARS = 8


def chosen_bars(source: Source, asked: Mapping[str, str]) -> tuple[int, int]:
    """The first and the last bar to drill, counted from 1."""
    fits = len(merge_repeats(source.progression.chords)) <= MAX_CHORDS
    start = 1 if fits else next(at for at, bar in enumerate(source.progression.bars(), 1) if bar.cells[-1].chord)
    end = source.bar_count if fits or asked.get("first") else min(start + _OPENING_BARS - 1, source.bar_count)
    first, last = asked.get("first") or str(start), asked.get("last") or str(end)
    readable = all(text.isdecimal() and len(text) < 9 for text in (first, last))
    if not readable or not 1 <= int(first) <= int(last) <= source.bar_count:
        raise MusicError(f"Choose bars from 1 to {source.bar_count}, the first no later than the last.")
    return int(first), int(last)


def chosen_passage(source: Source, asked: Mapping[str, str]) -> Progression:
    first, last = chosen_bars(source, asked)
    chosen = passage(source.progression, first, last)
    return (
        chosen
        if (first, last) == (1, source.bar_count)
        else replace(chosen, title=f"{chosen.title}, bars {first}–{last}")
    )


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
        title = "".join(filter(str.isprintable, title))[:TITLE_LENGTH]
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
