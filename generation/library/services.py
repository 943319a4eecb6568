"""Adding pieces to a member's library."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction

from generation.core import limits
from generation.library.models import TITLE_LENGTH, Piece
from generation.music.analysis import Analysis
from generation.music.charts import PASTE, interpret_chart, split_playlist
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Meter, Progression, Span
from generation.music.symbols import to_symbol

_BARS_A_ROW = 32  # saving the shortest song costs as much as reading this many bars
_MOST_NOTICES = 20


def plain_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def plain_title(*candidates: str) -> str:
    """The first that is not blank, on one line."""
    return next(filter(None, map(plain_line, candidates)), "Untitled")[:TITLE_LENGTH]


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


def read_songs(
    owner_id: int, songs: Sequence[tuple[str, str]], most_bars: float = inf
) -> tuple[list[Piece], list[str], int]:
    """A playlist's songs until they fill `most_bars`: their pieces, why the others failed, and how many were tried."""
    pieces, problems, bars = [], [], 0
    for title, link in songs:
        try:
            analysis = Analysis.of_chart(interpret_chart(link))
        except MusicError as error:
            problems.append(f"{quoted(title)} of this playlist was not added. {error}")
            continue
        pieces.append(_read_piece(owner_id, analysis, text=link))
        bars += max(len(analysis.progression.bar_lines) - 1, _BARS_A_ROW)
        if bars >= most_bars:
            break
    return pieces, problems, len(pieces) + len(problems)


def with_problems(analysis: Analysis, problems: Sequence[str]) -> Analysis:
    notices = (*analysis.notices, *problems)
    if len(notices) > _MOST_NOTICES:
        notices = (*notices[:_MOST_NOTICES], "More songs of this playlist could not be read either.")
    return replace(analysis, notices=notices)


def add_text(owner_id: int, text: str, title: str = "", key: Key | None = None) -> list[Piece]:
    """Read at once, so that a mistake comes back beside what was typed. A playlist gives a piece for each song."""
    songs = split_playlist(text.encode(), PASTE)
    if not songs:
        analysis = Analysis.of_chart(interpret_chart(text, key, PASTE))
        return save_all(owner_id, [_read_piece(owner_id, analysis, title, text)])
    PASTE.check_music(len(songs) * _BARS_A_ROW, 0)
    pieces, problems, _ = read_songs(owner_id, songs)
    if not pieces:
        raise MusicError(problems[0])
    pieces[0].analysis_data = with_problems(pieces[0].analysis, problems).to_dict()
    return save_all(owner_id, pieces)


def blank_piece(owner_id: int, title: str, meter: Meter, tempo: float) -> Piece:
    """One empty bar, not saved yet, for a melody to be played into."""
    blank = Progression((Span(None, meter.quarters),), meter=meter, tempo=tempo)
    return _read_piece(owner_id, Analysis.of_progression(blank), plain_title(title, "New melody"))
