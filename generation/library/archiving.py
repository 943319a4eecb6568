"""Pieces in an archive."""

from generation.core.archiving import Record, RowKind, require
from generation.library.models import Piece
from generation.library.presenters import page_state
from generation.library.tasks import analyze
from generation.ml.recognition.files import check_size


class Pieces(RowKind[Piece]):
    folder, model = "pieces", Piece
    fields = ("title", "filename", "is_midi", "text", "analysis_data", "corrections_data")

    def file_name(self, row: Piece) -> str:
        return row.filename

    def check(self, row: Piece, record: Record) -> None:
        require(row.original or (row.analysis_data and not row.is_midi), "Its file is missing.")
        if row.original:
            check_size(row.original.size, row.is_midi)
        if row.analysis_data:
            page_state(row)

    def save(self, row: Piece, record: Record) -> None:
        row.save()
        if not row.ready:
            analyze.submit(row)
