"""What is kept of playing along, and of work on an assignment."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from generation.music.playing.timing import Mark
from generation.music.stored import Count, Format
from generation.practice.coach import KEY_COUNT

SLOWEST, FASTEST = 30, 320
STINTS_KEPT = 100

Tonic = Annotated[int, Meta(ge=0, lt=KEY_COUNT)]
Tempo = Annotated[int, Meta(ge=SLOWEST, le=FASTEST)]
# A page sends an answer again if its connection dropped before the reply, and it must count once.
Token = Annotated[str, Meta(pattern=r"^[\w-]{0,32}$")]
Outcome = Literal["right", "early", "late", "wrong", "missed", "skipped", "shown"]


def outcome_of(mark: Mark) -> Outcome:
    return "right" if mark == "on time" else mark


class Stint(Struct):
    """One day's choruses of some bars. `tempo` is that of the fastest clean one."""

    day: date
    first: Count
    last: Count
    choruses: Count = 0
    clean: Count = 0
    tempo: Count = 0


class Log(Struct):
    stints: Annotated[list[Stint], Meta(max_length=STINTS_KEPT)] = []
    token: Token = ""

    def add(self, chorus: Stint, token: str) -> None:
        if token == self.token:
            return
        self.token = token
        for stint in self.stints:
            if (stint.day, stint.first, stint.last) == (chorus.day, chorus.first, chorus.last):
                stint.choruses += chorus.choruses
                stint.clean += chorus.clean
                stint.tempo = max(stint.tempo, chorus.tempo)
                return
        self.stints = [*self.stints, chorus][-STINTS_KEPT:]


class Work(Struct):
    """`changes` counts the outcomes of each change, in the order of `Exercise.changes`."""

    changes: list[dict[Outcome, Count]] = []
    tonics: list[Tonic] = []
    choruses: Count = 0
    clean: Count = 0
    day: date | None = None
    token: Token = ""

    def total(self, outcome: Outcome | None = None) -> int:
        return sum(counts.get(outcome, 0) if outcome else sum(counts.values()) for counts in self.changes)


LOG = Format("practice log", Log)
WORK = Format("student's work", Work)
