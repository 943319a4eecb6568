"""Finding the chords to drill, and keeping a member's results."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from generation.core import limits
from generation.gallery.services import shared_link
from generation.library.models import Piece
from generation.music.charts import interpret_chart
from generation.music.chords import merge_repeats
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.symbols import to_symbol
from generation.practice.coach import MAX_CHORDS, Exercise, Tally, passage, tallied
from generation.practice.models import TITLE_LENGTH, Drill, Result, pattern_of
from generation.practice.room import MAX_TYPED_CHARACTERS
from generation.styles.access import Person, usable_styles

KINDS = ("style", "piece", "shared", "drill", "chords")
PARAMETERS = (*KINDS, "key", "first", "last")
DAYS_SHOWN = 30
# A piece too long for one drill opens at its first bars.
_OPENING_BARS = 8


class Source(NamedTuple):
    progression: Progression
    topic: str = ""  # published when it may have been withdrawn
    style: int | None = None
    remarks: tuple[str, ...] = ()

    @property
    def bar_count(self) -> int:
        return len(self.progression.bar_lines) - 1


def find_source(user: Person, session: SessionBase, asked: Mapping[str, str]) -> Source:
    """Raises Http404 for whatever this person may not use, and MusicError for typed chords that cannot be read."""
    if "style" in asked:
        style = get_object_or_404(usable_styles(user, session), pk=_id(asked["style"]))
        # The chord before the target comes too: the way into it is what the style teaches.
        marked, signature = style.marked_signature.marked, style.signature
        cued = Progression.of_chords(signature.chords[max(0, marked.start - 1) : marked.stop], signature.key)
        return Source(replace(cued, title=style.name), style.topic, style.pk)
    if "shared" in asked:
        link = shared_link(asked["shared"].replace("\0", " "))
        return Source(replace(link.piece.progression, title=link.title), link.topic)
    if "piece" in asked:
        return Source(get_object_or_404(Piece.objects.ready(), pk=_id(asked["piece"]), owner=user.pk or 0).progression)
    if "drill" in asked:
        return Source(get_object_or_404(Drill, pk=_id(asked["drill"]), owner=user.pk or 0).progression)
    text = asked.get("chords", "")
    if len(text) > MAX_TYPED_CHARACTERS:
        raise MusicError(f"Type at most {MAX_TYPED_CHARACTERS:,} characters, or add a longer chart to your library.")
    progression, remarks = interpret_chart(text, Key.parse(asked["key"]) if asked.get("key") else None)
    opening = " ".join(map(to_symbol, merge_repeats(progression.chords)[:6]))
    return Source(replace(progression, title=progression.title or opening), remarks=tuple(remarks))


def _id(text: str) -> int:
    if not text.isdecimal() or len(text) > 15:
        raise Http404
    return int(text)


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
