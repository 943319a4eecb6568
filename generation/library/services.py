"""Adding pieces to a member's library."""

from dataclasses import replace

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction

from generation.core import limits
from generation.library.models import TITLE_LENGTH, Piece
from generation.music.analysis import Analysis
from generation.music.charts import interpret_chart, split_playlist
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.symbols import to_symbol


def plain_title(*candidates: str) -> str:
    """The first that is not blank, on one line."""
    lines = (" ".join("".join(c if c.isprintable() else " " for c in text).split()) for text in candidates)
    return next(filter(None, lines), "Untitled")[:TITLE_LENGTH]


def _read_piece(owner_id: int, analysis: Analysis, title: str = "", text: str = "") -> Piece:
    progression = analysis.progression
    opening = " ".join(map(to_symbol, progression.chords[:4]))
    return Piece(
        owner_id=owner_id,
        title=plain_title(title, progression.title, opening),
        text=text,
        analysis_data=analysis.to_dict(),
    )


def save_all(owner_id: int, pieces: list[Piece]) -> list[Piece]:
    limits.check_storage(owner_id, sum(piece.measure() for piece in pieces))
    with transaction.atomic():
        for piece in pieces:
            piece.save()
    return pieces


def save_progression(owner: AbstractBaseUser, progression: Progression, title: str = "") -> Piece:
    if not progression.chords and not progression.melody:
        raise MusicError("There are no chords to save yet.")
    return save_all(owner.pk, [_read_piece(owner.pk, Analysis.of_progression(progression), title)])[0]


def read_playlist(owner_id: int, data: bytes) -> list[Piece]:
    """A piece for each song of an iReal Pro playlist, or none for other data. The first names the songs that fail."""
    analyses, problems = [], []
    for title, link in split_playlist(data):
        try:
            analyses.append((Analysis.of_chart(interpret_chart(link)), link))
        except MusicError as error:
            problems.append(f"{quoted(title)} of this playlist was not added. {error}")
    if problems and not analyses:
        raise MusicError(problems[0])
    if problems:
        first, link = analyses[0]
        analyses[0] = replace(first, notices=(*first.notices, *problems)), link
    return [_read_piece(owner_id, analysis, text=link) for analysis, link in analyses]


def add_text(owner_id: int, text: str, title: str = "", key: Key | None = None) -> list[Piece]:
    """Read at once, so that a mistake comes back beside what was typed. A playlist gives a piece for each song."""
    pieces = read_playlist(owner_id, text.encode())
    return save_all(
        owner_id, pieces or [_read_piece(owner_id, Analysis.of_chart(interpret_chart(text, key)), title, text)]
    )
