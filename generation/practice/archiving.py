"""Drills, play-along results and assignments in an archive."""

from generation.core.archiving import Record, RowKind, require
from generation.core.sources import Source
from generation.music.grooves import GROOVES
from generation.practice.coach import KEY_COUNT, Tally
from generation.practice.models import Assignment, Drill, Enrolment, PlayLog, Result, pattern_of
from generation.practice.records import LOG, STINTS_KEPT
from generation.practice.services.passages import to_assign


class Drills(RowKind[Drill]):
    folder, model = "drills", Drill
    fields = ("title", "progression_data")

    def extras(self, row: Drill) -> Record:
        return {"results": list(row.results.values(*Tally._fields))}

    def check(self, row: Drill, record: Record) -> None:
        for result in self.results(row, record):
            result.clean_fields(exclude={"drill"})
            require(result.right <= result.tries > 0, "It has a result that does not add up.")

    def save(self, row: Drill, record: Record) -> None:
        """Results for chords that the member already drills join that drill, where its own days come first."""
        row.pk = (
            Drill.objects.filter(owner=row.owner, pattern=pattern_of(row.exercise)).values_list("pk", flat=True).first()
        )
        if row.pk is None:
            row.save()
        Result.objects.bulk_create(self.results(row, record), ignore_conflicts=True)

    def results(self, row: Drill, record: Record) -> list[Result]:
        return [Result(drill=row, **{name: result[name] for name in Tally._fields}) for result in record["results"]]


class PlayLogs(RowKind[PlayLog]):
    folder, model = "play-along", PlayLog
    fields = ("title", "pattern", "log_data")

    def check(self, row: PlayLog, record: Record) -> None:
        require(all(stint.clean <= stint.choruses for stint in row.log.stints), "It has a day that does not add up.")

    def save(self, row: PlayLog, record: Record) -> None:
        """Days with chords that the member already plays join those, where their own come first."""
        own = PlayLog.objects.filter(owner=row.owner, pattern=row.pattern).first()
        if own:
            log = own.log
            stints = {(stint.day, stint.first, stint.last): stint for stint in row.log.stints + log.stints}
            log.stints = [stints[place] for place in sorted(stints)][-STINTS_KEPT:]
            row.pk, row.created, row.address, row.log_data = own.pk, own.created, own.address, LOG.dump(log)
        row.save()


class Assignments(RowKind[Assignment]):
    """Without its students' results, which are theirs, and with a new link."""

    folder, model = "assignments", Assignment
    fields = ("title", "note", "mode", "progression_data", "first_bar", "tonics", "tempo", "groove")

    def check(self, row: Assignment, record: Record) -> None:
        source, tonics = Source(row.progression), row.tonics
        to_assign(source, row.mode, 1, source.bar_count)
        known = [tonic for tonic in range(KEY_COUNT) if tonic in tonics]
        require(tonics and sorted(tonics) == known and set(map(type, tonics)) == {int}, "Its keys cannot be read.")
        require(not row.groove or row.groove in GROOVES, "Its band is not one of this site’s.")


class Enrolments(RowKind[Enrolment]):
    """A student's own record. No teacher sees it after an import."""

    folder, model = "assignments-taken", Enrolment
    fields = ("title", "name", "work_data")

    def check(self, row: Enrolment, record: Record) -> None:
        require(row.work.clean <= row.work.choruses, "It has results that do not add up.")


PRACTICE_KINDS = (Drills(), PlayLogs(), Assignments(), Enrolments())
