"""From what an address asks for to the bars that are practised."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from django.contrib.sessions.backends.base import SessionBase

from generation.core.sources import Source, find_source
from generation.core.views import Person
from generation.music.chords import merge_repeats
from generation.music.errors import MusicError
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.practice.coach import MAX_CHORDS, Exercise
from generation.practice.models import Assignment, Enrolment, Mode
from generation.practice.services.assignments import MAX_COLUMNS, assignment_at

KINDS = ("style", "piece", "take", "shared", "drill", "assignment", "chords")
PARAMETERS = (*KINDS, "key", "tonic", "first", "last", "alone")
# What the band is asked to arrange while somebody waits.
MAX_BARS, MAX_BEATS, MAX_CHANGES = 256, 1536, 1024
# A piece too long for one drill opens at its first bars.
_OPENING_BARS = 8
_C_MAJOR, _C_MINOR = Key.from_pitch_class(0), Key.from_pitch_class(0, minor=True)


class Opened(NamedTuple):
    """`assignment` is set where it fixes the bars, keys and tempo, and `enrolment` where its teacher sees results."""

    source: Source
    assignment: Assignment | None = None
    enrolment: Enrolment | None = None


class Excerpt(NamedTuple):
    progression: Progression
    exercise: Exercise
    first: int  # its first bar's number in the whole piece
    last: int


def asked_in(query: Mapping[str, str]) -> dict[str, str]:
    return {name: query[name] for name in PARAMETERS if name in query}


def open_source(user: Person, session: SessionBase | None, asked: Mapping[str, str]) -> Opened:
    source = _found(user, session, asked)
    if not source.progression.chords:
        raise MusicError("There are no chords in it to practise.")
    if asked.get("alone") or asked.keys() & KINDS != {"assignment"}:
        return Opened(source)
    assignment = assignment_at(asked["assignment"])
    return Opened(source, assignment, assignment.enrolments.filter(owner=user.pk or 0).first())


def _found(user: Person, session: SessionBase | None, asked: Mapping[str, str]) -> Source:
    """Numerals that come with no key are read in C: C minor if they have a minor tonic and no major one."""
    try:
        return find_source(user, session, asked)
    except MusicError:
        if asked.get("key") or "chords" not in asked:
            raise
    source = find_source(user, session, {**asked, "key": str(_C_MAJOR)})
    tonics = {chord.has_minor_third for chord in source.progression.chords if chord.root == _C_MAJOR.tonic}
    return find_source(user, session, {**asked, "key": str(_C_MINOR)}) if tonics == {True} else source


def bars_asked(source: Source, asked: Mapping[str, str], usual: tuple[int, int] | None = None) -> tuple[int, int]:
    """The first and the last bar, counted from 1."""
    start, end = usual if usual and not asked.get("first") else (1, source.bar_count)
    first, last = asked.get("first") or str(start), asked.get("last") or str(end)
    readable = all(text.isdecimal() and len(text) < 9 for text in (first, last))
    if not readable or not 1 <= int(first) <= int(last) <= source.bar_count:
        raise MusicError(f"Choose bars from 1 to {source.bar_count}, the first no later than the last.")
    return int(first), int(last)


def to_drill(opened: Opened, asked: Mapping[str, str]) -> Excerpt:
    source, usual = opened.source, None
    asked = {} if opened.assignment else asked
    if len(merge_repeats(source.progression.chords)) > MAX_CHORDS:
        start = next(at for at, bar in enumerate(source.progression.bars(), 1) if bar.cells[-1].chord)
        usual = start, min(start + _OPENING_BARS - 1, source.bar_count)
    return excerpt(source, *bars_asked(source, asked, usual), MAX_CHORDS, asked.get("tonic"))


def to_play_along(opened: Opened, asked: Mapping[str, str]) -> Excerpt:
    """The whole piece, in which the page loops the bars that were asked for. Of a very long one, those bars alone."""
    source = opened.source
    asked = {} if opened.assignment else asked
    first, last = bars_asked(source, asked, (1, min(MAX_BARS, source.bar_count)))
    if source.bar_count <= MAX_BARS and source.progression.beats <= MAX_BEATS:
        first, last = 1, source.bar_count
    return for_the_band(source, first, last, asked.get("tonic"))


def for_the_band(source: Source, first: int, last: int, tonic: str | None = None) -> Excerpt:
    lines = source.progression.bar_lines
    if last - first >= MAX_BARS or lines[last] - lines[first - 1] > MAX_BEATS:
        raise MusicError(f"The band plays at most {MAX_BARS} bars or {MAX_BEATS:,} beats at a time. Choose fewer bars.")
    return excerpt(source, first, last, MAX_CHANGES, tonic)


def to_assign(source: Source, mode: str, first: int, last: int) -> Excerpt:
    chosen = for_the_band(source, first, last)
    exercise = Exercise.of(chosen.progression) if mode == Mode.DRILL else chosen.exercise
    if (count := len(exercise.changes)) > MAX_COLUMNS:
        raise MusicError(f"The limit is {MAX_COLUMNS} different changes, and this has {count}. Choose fewer bars.")
    return chosen


def excerpt(source: Source, first: int, last: int, most_chords: int, tonic: str | None = None) -> Excerpt:
    """`tonic` moves the whole piece to that key note."""
    whole = source.progression
    chosen = whole
    if (first, last) != (1, source.bar_count):
        chosen = whole.between(whole.bar_lines[first - 1], whole.bar_lines[last])
        chosen = replace(chosen, title=f"{whole.title}, bars {first}–{last}")
    home = chosen.key or find_key(chosen.chords)
    chosen = replace(chosen, key=home)
    if tonic:
        chosen = chosen.transposed(Key.parse(tonic).tonic.pitch_class - (whole.key or home).tonic.pitch_class)
    return Excerpt(chosen, Exercise.of(chosen, most_chords), first, last)
