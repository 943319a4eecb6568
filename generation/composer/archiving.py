"""Compositions and takes in an archive."""

from generation.composer.models import UNDO_STEPS, Composition, Take
from generation.core.archiving import Record, RowKind, require
from generation.core.score import score
from generation.library.models import Piece
from generation.music.briefs import MAX_TAKES
from generation.music.drafts import Draft
from generation.music.song_forms import MAX_BARS
from generation.styles.models import Style


class Compositions(RowKind[Composition]):
    folder, model = "compositions", Composition
    fields = ("brief_data", "words", "lead_in_data")
    links = {"piece": Piece, "style": Style}

    def check(self, row: Composition, record: Record) -> None:
        brief = row.brief
        in_range = 1 <= brief.measures <= MAX_BARS and 1 <= brief.takes <= MAX_TAKES and brief.played_tempo > 0
        require(brief.prompt and brief.title and in_range, "Its settings are out of range.")
        if row.lead_in:
            score(row.lead_in, brief.arrangement)


class Takes(RowKind[Take]):
    folder, model = "takes", Take
    fields = ("draft_data", "undo_data", "redo_data")
    links = {"composition": Composition}

    def check(self, row: Take, record: Record) -> None:
        require(row.composition_id, "Its composition is missing.")
        require(len(row.undo_data) + len(row.redo_data) <= UNDO_STEPS, "It has too many steps to undo.")
        for step in (*row.undo_data, *row.redo_data):
            Draft.from_dict(step)
        score(row.draft.progression, row.draft.arrangement)
