"""Adding pieces to a member's library, reading them, and finding them again."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from django.contrib.auth.base_user import AbstractBaseUser
from django.core.files import File
from django.db import transaction
from django.db.models import Q

from generation import jobs, limits
from generation.ml.recognition.files import analyze_file, check_size, is_midi
from generation.ml.recognition.network import load_weights
from generation.models import Queue
from generation.models.library import TITLE_LENGTH, Piece, PieceQuerySet
from generation.music.analysis import Analysis
from generation.music.charts import interpret_chart, split_playlist
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.symbols import parse_symbol, to_symbol

_OPENING_BYTES = 2048


def _title(*candidates: str) -> str:
    """The first that is not blank, on one line."""
    lines = (" ".join("".join(c if c.isprintable() else " " for c in text).split()) for text in candidates)
    return next(filter(None, lines), "Untitled")[:TITLE_LENGTH]


def _read_piece(owner_id: int, analysis: Analysis, title: str = "", text: str = "") -> Piece:
    progression = analysis.progression
    opening = " ".join(map(to_symbol, progression.chords[:4]))
    return Piece(
        owner_id=owner_id, title=_title(title, progression.title, opening), text=text, analysis_data=analysis.to_dict()
    )


def _save_all(owner_id: int, pieces: list[Piece]) -> list[Piece]:
    limits.check_storage(owner_id, sum(piece.measure() for piece in pieces))
    with transaction.atomic():
        for piece in pieces:
            piece.save()
    return pieces


def save_progression(owner: AbstractBaseUser, progression: Progression, title: str = "") -> Piece:
    if not progression.chords:
        raise MusicError("There are no chords to save yet.")
    return _save_all(owner.pk, [_read_piece(owner.pk, Analysis.of_progression(progression), title)])[0]


def _read_playlist(owner_id: int, data: bytes) -> list[Piece]:
    """A piece for each song of an iReal Pro playlist, or none for other data. The first names the songs that fail."""
    analyses, problems = [], []
    for title, link in split_playlist(data):
        try:
            analyses.append((Analysis.of_progression(*interpret_chart(link)), link))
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
    pieces = _read_playlist(owner_id, text.encode())
    return _save_all(
        owner_id, pieces or [_read_piece(owner_id, Analysis.of_progression(*interpret_chart(text, key)), title, text)]
    )


def add_file(owner_id: int, filename: str, file: File) -> Piece:
    """Keep the file as it came, and queue its analysis."""
    midi = is_midi(file.read(_OPENING_BYTES), filename)
    check_size(file.size, midi)
    limits.check_storage(owner_id, file.size)
    piece = Piece(owner_id=owner_id, title=_title(PurePath(filename).stem), filename=_title(filename), is_midi=midi)
    piece.original.save(filename, file, save=False)
    try:
        with transaction.atomic():
            piece.save()
            analyze.submit(piece)
    except BaseException:
        piece.original.delete(save=False)
        raise
    return piece


@jobs.handler("analyze", Queue.QUICK, deadline=60)
def analyze(run: jobs.Run) -> None:
    source: Piece = run.subject
    data, left_out = source.read_original(), source.corrections.left_out
    songs = [] if source.is_midi else _read_playlist(source.owner_id, data)
    analysis = songs[0].analysis if songs else analyze_file(data, source.filename, left_out)
    with run.commit() as piece:
        if piece.corrections.left_out != left_out:
            return  # other tracks were chosen meanwhile, and that queued another job
        if not piece.ready:
            if piece.title == _title(PurePath(piece.filename).stem):
                piece.title = _title(analysis.progression.title, piece.title)
            if songs[1:]:
                run.result = {"more": len(_save_all(piece.owner_id, songs[1:]))}
        piece.analysis_data = analysis.to_dict()
        piece.save()


@jobs.on_start(Queue.QUICK)
def load_recogniser() -> None:
    load_weights()


def search(pieces: PieceQuerySet, query: str) -> PieceQuerySet:
    """Pieces with every word in their title, or in that key, or with those chords in a row."""
    if not query:
        return pieces
    match = Q(*(Q(title__icontains=word) for word in query.split()))
    with suppress(MusicError):
        if " " in query:
            match |= Q(key=str(Key.parse(query)))
    with suppress(MusicError):
        match |= Q(symbols__contains=f" {' '.join(to_symbol(parse_symbol(word)) for word in query.split())} ")
    return pieces.filter(match)
