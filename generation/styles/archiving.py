"""Styles in an archive."""

from generation.core.archiving import Record, RowKind, require
from generation.core.score import score
from generation.ml.styles.files import TrainedStyle, foundation
from generation.ml.styles.recipe import Recipe
from generation.ml.weights import base_model
from generation.music.signature import MAX_CHORDS
from generation.styles.copies import MAX_LINEAGE
from generation.styles.models import MAX_TAGS, TAG_LENGTH, Style
from generation.styles.reports import REPORT
from generation.styles.services import save_style
from generation.styles.tasks import retrain_outdated, start


class Styles(RowKind[Style]):
    """The report is measured again when it is asked for. Only its losses cannot be."""

    folder, model = "styles", Style
    fields = ("name", "description", "tags", "signature_data", "lineage", "recipe", "base_hash")

    def extras(self, row: Style) -> Record:
        return {"losses": REPORT.load(row.report).losses, "signature_by_hand": row.signature_by_hand}

    def file_name(self, row: Style) -> str:
        return f"{row.name}.safetensors"

    def check(self, row: Style, record: Record) -> None:
        Recipe.from_dict(row.recipe)
        require(
            row.signature.key and len(row.signature.spans) <= MAX_CHORDS and score(row.signature)["notes"],
            "It has no signature progression.",
        )
        tags_fit = len(row.tags) <= MAX_TAGS and all(len(tag.strip()) <= TAG_LENGTH for tag in row.tags)
        require(isinstance(row.tags, list) and tags_fit, "It has too many tags, or too long a one.")
        row.lineage = [
            {"name": credit["name"].strip(), "author": credit["author"] and credit["author"].strip()}
            for credit in row.lineage[:MAX_LINEAGE]
        ]
        row.report = REPORT.dump(REPORT.load({"losses": record["losses"]}))
        # An archive from before this was noted has no way to tell, and keeping a signature loses nothing.
        row.signature_by_hand = bool(record.get("signature_by_hand", True))
        row.version = int(bool(row.adapter))
        if row.adapter and row.base_hash == foundation(base_model()):
            passages = TrainedStyle.from_bytes(row.adapter.read(), base_model()).passages
            row.passages_data = [passage.to_dict() for passage in passages]
        elif not row.adapter:
            row.base_hash = ""

    def save(self, row: Style, record: Record) -> None:
        save_style(row)
        if row.trained:
            retrain_outdated(Style.objects.filter(pk=row.pk))
        else:
            start(row, Recipe.from_dict(row.recipe))
