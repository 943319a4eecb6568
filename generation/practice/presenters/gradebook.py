"""An assignment's results, by student and by change: all that its teacher sees."""

import csv
import io
import math
from bisect import bisect_right
from typing import NamedTuple, get_args

from django.utils.html import format_html
from django.utils.safestring import mark_safe

from generation.music.progression import BEAT_TOLERANCE
from generation.music.symbols import to_symbol
from generation.practice.models import Assignment
from generation.practice.presenters.replies import key_name
from generation.practice.records import Outcome, Work

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Column(NamedTuple):
    bar: int  # where the change first comes
    before: str
    chord: str


class Tries(NamedTuple):
    counts: dict[Outcome, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def as_cell(self) -> str:
        """Not left to the template, since a full table has thousands."""
        if not (total := self.total):
            return mark_safe('<td class="tries"></td>')
        right = self.counts.get("right", 0)
        faults = ", ".join(f"{count} {outcome}" for outcome, count in self.counts.items() if outcome != "right")
        cell = '<td class="tries" data-heat="{}">{} of {}<small>{}</small></td>'
        return format_html(cell, math.ceil(4 * (1 - right / total)), right, total, faults)


class StudentRow(NamedTuple):
    name: str
    username: str
    keys: str
    work: Work
    cells: list[Tries]


def columns(assignment: Assignment) -> list[Column]:
    progression, exercise = assignment.progression, assignment.exercise
    spans, found = progression.changes()[0], []
    for change in exercise.changes:
        beat = progression.starts[spans[exercise.path.index(change)]]
        bar = assignment.first_bar + bisect_right(progression.bar_lines, beat + BEAT_TOLERANCE) - 1
        found.append(Column(bar, to_symbol(change.before) if change.before else "", to_symbol(change.chord)))
    return found


def student_rows(assignment: Assignment) -> list[StudentRow]:
    exercise, rows = assignment.exercise, []
    for enrolment in assignment.enrolments.select_related("owner"):
        work = enrolment.work
        keys = " ".join(key_name(exercise.key, tonic).name for tonic in assignment.tonics if tonic in work.tonics)
        rows.append(StudentRow(enrolment.name, enrolment.owner.username, keys, work, list(map(Tries, work.changes))))
    return sorted(rows, key=lambda row: (row.name.casefold(), row.username))


def class_totals(rows: list[StudentRow]) -> list[Tries]:
    return [
        Tries({outcome: count for outcome in OUTCOMES if (count := sum(cell.counts.get(outcome, 0) for cell in cells))})
        for cells in zip(*(row.cells for row in rows), strict=True)
    ]


def as_csv(assignment: Assignment) -> bytes:
    """A line for each student and change. The byte order mark tells Excel that it is UTF-8."""
    out, changes = io.StringIO(), columns(assignment)
    writer = csv.writer(out)
    writer.writerow(["student", "user name", "last played", "keys", "bar", "from", "to", "tries", *OUTCOMES])
    for row in student_rows(assignment):
        student = [_as_text(row.name), _as_text(row.username), row.work.day, row.keys]
        for column, cell in zip(changes, row.cells, strict=True):
            writer.writerow([*student, *column, cell.total, *(cell.counts.get(outcome, 0) for outcome in OUTCOMES)])
    return out.getvalue().encode("utf-8-sig")


def _as_text(name: str) -> str:
    """A spreadsheet runs "=…" as a formula and makes a number of "007". Some split a line at semicolons, too."""
    return ";".join(part if part[:1].isalpha() else f"'{part}" for part in name.split(";"))
