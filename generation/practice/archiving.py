"""Drills and their results in an archive."""

from generation.core.archiving import Record, RowKind, require
from generation.practice.coach import Tally
from generation.practice.models import Drill, Result, pattern_of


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
