"""What an archive holds of each kind of row, and how a row from outside proves that it is usable."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from generation.forms.composer import MAX_TAKES
from generation.ml.recognition.files import check_size
from generation.ml.styles.files import TrainedStyle
from generation.ml.styles.recipe import Recipe
from generation.ml.weights import base_model
from generation.models import Owned
from generation.models.composer import UNDO_STEPS, Composition, Take
from generation.models.library import Piece
from generation.models.practice import Drill, Result, pattern_of
from generation.models.styles import MAX_TAGS, TAG_LENGTH, Style
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.playing.drill import Tally
from generation.music.prompts import MAX_MEASURES
from generation.music.score import score
from generation.services import library, piece_page, sharing
from generation.services.styles import training
from generation.services.styles.copies import MAX_LINEAGE

FORMAT_VERSION = 1
MANIFEST = "archive.json"

Row = TypeVar("Row", bound=Owned)
Record = dict[str, Any]


class Section(Generic[Row]):
    """Columns that are not among the `fields`, such as who may see the row, start again from their defaults."""

    folder: str
    model: type[Row]
    fields: tuple[str, ...]
    links: Mapping[str, type[Owned]] = {}

    def extras(self, row: Row) -> Record:
        """What its record holds besides the fields and links."""
        return {}

    def file_name(self, row: Row) -> str:
        return str(row)

    def check(self, row: Row, record: Record) -> None:
        """Raise if the row, which is not saved yet, would break a page."""
        raise NotImplementedError

    def save(self, row: Row, record: Record) -> None:
        row.save()


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise MusicError(problem)


class Pieces(Section[Piece]):
    folder, model = "pieces", Piece
    fields = ("title", "filename", "is_midi", "text", "analysis_data", "corrections_data")

    def file_name(self, row: Piece) -> str:
        return row.filename

    def check(self, row: Piece, record: Record) -> None:
        _require(row.original or (row.analysis_data and not row.is_midi), "Its file is missing.")
        if row.original:
            check_size(row.original.size, row.is_midi)
        if row.analysis_data:
            piece_page.page_state(row)

    def save(self, row: Piece, record: Record) -> None:
        row.save()
        if not row.ready:
            library.analyze.submit(row)


class Styles(Section[Style]):
    """The report is measured again when it is asked for. Only its losses cannot be."""

    folder, model = "styles", Style
    fields = ("name", "description", "tags", "signature_data", "lineage", "recipe", "base_hash")

    def extras(self, row: Style) -> Record:
        return {"losses": row.report.get("losses", [])}

    def file_name(self, row: Style) -> str:
        return f"{row.name}.safetensors"

    def check(self, row: Style, record: Record) -> None:
        Recipe.from_dict(row.recipe)
        _require(row.signature.key and score(row.target)["notes"], "It has no signature progression.")
        tags_fit = len(row.tags) <= MAX_TAGS and all(len(tag.strip()) <= TAG_LENGTH for tag in row.tags)
        _require(isinstance(row.tags, list) and tags_fit, "It has too many tags, or too long a one.")
        row.lineage = [
            {"name": credit["name"].strip(), "author": credit["author"] and credit["author"].strip()}
            for credit in row.lineage[:MAX_LINEAGE]
        ]
        row.report = {"version": 1, "losses": [float(loss) for loss in record["losses"]]}
        row.version = int(bool(row.adapter))
        if row.adapter and row.base_hash == base_model().digest:
            TrainedStyle.from_bytes(row.adapter.read(), base_model())
        elif not row.adapter:
            row.base_hash = ""

    def save(self, row: Style, record: Record) -> None:
        sharing.save_style(row)
        if row.trained:
            training.retrain_outdated(Style.objects.filter(pk=row.pk))
        else:
            training.start(row, Recipe.from_dict(row.recipe))


class Compositions(Section[Composition]):
    folder, model = "compositions", Composition
    fields = ("brief_data", "words", "lead_in_data")
    links = {"piece": Piece, "style": Style}

    def check(self, row: Composition, record: Record) -> None:
        brief = row.brief
        in_range = 1 <= brief.measures <= MAX_MEASURES and 1 <= brief.takes <= MAX_TAKES and brief.played_tempo > 0
        _require(brief.prompt and brief.title and in_range, "Its settings are out of range.")
        if row.lead_in:
            score(row.lead_in, brief.arrangement)


class Takes(Section[Take]):
    folder, model = "takes", Take
    fields = ("draft_data", "undo_data", "redo_data")
    links = {"composition": Composition}

    def check(self, row: Take, record: Record) -> None:
        _require(row.composition_id, "Its composition is missing.")
        _require(len(row.undo_data) + len(row.redo_data) <= UNDO_STEPS, "It has too many steps to undo.")
        for step in (*row.undo_data, *row.redo_data):
            Draft.from_dict(step)
        score(row.draft.progression, row.draft.arrangement)


class Drills(Section[Drill]):
    folder, model = "drills", Drill
    fields = ("title", "progression_data")

    def extras(self, row: Drill) -> Record:
        return {"results": list(row.results.values(*Tally._fields))}

    def check(self, row: Drill, record: Record) -> None:
        for result in self.results(row, record):
            result.clean_fields(exclude={"drill"})
            _require(result.right <= result.tries > 0, "It has a result that does not add up.")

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


SECTIONS: tuple[Section[Any], ...] = (Pieces(), Styles(), Compositions(), Takes(), Drills())
