"""Reading an uploaded file, in the quick worker."""

from pathlib import PurePath

from django.core.files import File
from django.db import transaction

from generation.core import jobs, limits
from generation.core.models import Queue
from generation.library.models import Piece
from generation.library.services import plain_title, read_playlist, save_all
from generation.ml.recognition.files import analyze_file, check_size, is_midi
from generation.ml.recognition.network import load_weights

_OPENING_BYTES = 2048


def add_file(owner_id: int, filename: str, file: File) -> Piece:
    """Keep the file as it came, and queue its analysis."""
    midi = is_midi(file.read(_OPENING_BYTES), filename)
    check_size(file.size, midi)
    limits.check_storage(owner_id, file.size)
    piece = Piece(
        owner_id=owner_id, title=plain_title(PurePath(filename).stem), filename=plain_title(filename), is_midi=midi
    )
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
    songs = [] if source.is_midi else read_playlist(source.owner_id, data)
    analysis = songs[0].analysis if songs else analyze_file(data, source.filename, left_out)
    with run.commit() as piece:
        if piece.corrections.left_out != left_out:
            return  # other tracks were chosen meanwhile, and that queued another job
        if not piece.ready:
            if piece.title == plain_title(PurePath(piece.filename).stem):
                piece.title = plain_title(analysis.progression.title, piece.title)
            if songs[1:]:
                run.result = {"more": len(save_all(piece.owner_id, songs[1:]))}
        piece.analysis_data = analysis.to_dict()
        piece.save()


@jobs.on_start(Queue.QUICK)
def load_recogniser() -> None:
    load_weights()
