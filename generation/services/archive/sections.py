"""What an archive holds of each kind of row, and how a row from outside proves that it is usable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from generation.forms.composer import MAX_TAKES
from generation.ml.recognition.files import check_size
from generation.models import Owned
from generation.models.composer import UNDO_STEPS, Composition, Take
from generation.models.library import Piece
from generation.models.styles import Style
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.prompts import MAX_MEASURES
from generation.music.score import score
from generation.services import library, piece_page

FORMAT_VERSION = 1
MANIFEST = "archive.json"


@dataclass(frozen=True)
class Section:
    """Columns that are not listed, such as who may see the row, start again from their defaults."""

    folder: str
    model: type[Owned]
    fields: tuple[str, ...]
    check: Callable[[Any], object]
    links: Mapping[str, type[Owned]] = field(default_factory=dict)
    file_name: Callable[[Any], str] = str
    after_save: Callable[[Any], object] = lambda row: None


def _check_piece(piece: Piece) -> None:
    if piece.original:
        check_size(piece.original.size, piece.is_midi)
    elif piece.is_midi or not piece.analysis_data:
        raise MusicError("Its file is missing.")
    if piece.analysis_data:
        piece_page.page_state(piece)


def _read_if_unread(piece: Piece) -> None:
    if not piece.ready:
        library.analyze.submit(piece)


def _check_composition(composition: Composition) -> None:
    brief, lead_in = composition.brief, composition.lead_in
    if not (1 <= brief.measures <= MAX_MEASURES and 1 <= brief.takes <= MAX_TAKES and brief.played_tempo > 0):
        raise MusicError("Its settings are out of range.")
    if lead_in:
        score(lead_in, brief.arrangement)


def _check_take(take: Take) -> None:
    if take.composition_id is None:
        raise MusicError("Its composition is missing.")
    if len(take.undo_data) + len(take.redo_data) > UNDO_STEPS:
        raise MusicError("It has too many steps to undo.")
    for step in (*take.undo_data, *take.redo_data):
        Draft.from_dict(step)
    score(take.draft.progression, take.draft.arrangement)


SECTIONS = (
    Section(
        "pieces",
        Piece,
        ("title", "filename", "is_midi", "text", "analysis_data", "corrections_data"),
        _check_piece,
        file_name=lambda piece: piece.filename,
        after_save=_read_if_unread,
    ),
    Section(
        "compositions",
        Composition,
        ("brief_data", "words", "lead_in_data"),
        _check_composition,
        links={"piece": Piece, "style": Style},
    ),
    Section("takes", Take, ("draft_data", "undo_data", "redo_data"), _check_take, links={"composition": Composition}),
)
