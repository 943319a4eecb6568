"""Work that a teacher sets, and the results of the students who have agreed to show them."""

from collections.abc import Iterable
from datetime import date

from django.db import transaction
from django.shortcuts import get_object_or_404

from accounts.models import User
from generation.core import limits
from generation.music.errors import MusicError
from generation.practice.models import Assignment, Enrolment
from generation.practice.records import WORK, Outcome, Work

MAX_STUDENTS = 100
MAX_COLUMNS = 64  # different changes


def assignment_at(token: str) -> Assignment:
    rows = Assignment.objects.select_related("owner")
    return get_object_or_404(rows, token=token.replace("\0", " "), owner__is_active=True)


@transaction.atomic
def enrol(student: User, assignment: Assignment, name: str) -> None:
    """Agreeing again changes only the name."""
    get_object_or_404(Assignment.objects.select_for_update().only("pk"), pk=assignment.pk)
    enrolment = assignment.enrolments.filter(owner=student).first()
    if enrolment is None:
        if assignment.enrolments.count() >= MAX_STUDENTS:
            raise MusicError(f"This assignment has reached its limit of {MAX_STUDENTS} students.")
        work = Work([{} for _ in assignment.exercise.changes])
        enrolment = Enrolment(owner=student, assignment=assignment, title=assignment.title, work_data=WORK.dump(work))
        limits.check_storage(student.pk, enrolment.measure())
    enrolment.name = name
    enrolment.save()


@transaction.atomic
def hand_in(
    enrolment_id: int,
    token: str,
    day: date,
    tonic: int,
    outcomes: Iterable[tuple[int, Outcome]],
    clean: bool | None = None,
) -> bool:
    """One answer of a drill or, with `clean`, a whole chorus. Nothing is kept once the student has withdrawn."""
    enrolment = Enrolment.objects.select_for_update().filter(pk=enrolment_id).first()
    if enrolment is None or (work := enrolment.work).token == token:
        return enrolment is not None
    for change, outcome in outcomes:
        counts = work.changes[change]
        counts[outcome] = counts.get(outcome, 0) + 1
    work.choruses += clean is not None
    work.clean += bool(clean)
    work.tonics, work.day, work.token = sorted({*work.tonics, tonic}), day, token
    enrolment.work_data = WORK.dump(work)
    enrolment.save(update_fields=["work_data"])
    return True
