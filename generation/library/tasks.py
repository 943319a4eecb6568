"""Reading an uploaded file, in the quick worker."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from django.core.files import File
from django.core.files.base import ContentFile

from generation.core import jobs, limits
from generation.core.models import Queue
from generation.library import originals
from generation.library.models import Piece
from generation.library.services import add_text, plain_title, read_songs, save_all, with_problems
from generation.ml.recognition.files import analyze_file, check_file, is_midi
from generation.ml.recognition.network import load_weights
from generation.ml.recognition.recogniser import recognise
from generation.music.analysis import Analysis
from generation.music.charts import OverBudgetError, interpret_chart, split_playlist
from generation.music.charts.ireal import LINK
from generation.music.corrected_melody import in_beats, timed
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.melodies import with_melody
from generation.music.midi.performance import read_midi
from generation.music.progression import BEAT_TOLERANCE

_OPENING_BYTES = 2048
BARS_A_TURN = 8_000  # of a playlist, after which other members' jobs get the worker


def add_file(owner_id: int, filename: str, file: File) -> Piece:
    """Keep the file as it came, and queue its analysis."""
    opening = file.read(_OPENING_BYTES)
    midi = is_midi(opening, filename)
    check_file(opening, file.size, midi)
    limits.check_storage(owner_id, file.size)
    piece = Piece(
        owner_id=owner_id, title=plain_title(PurePath(filename).stem), filename=plain_title(filename), is_midi=midi
    )
    piece.original.save(filename, file, save=False)
    with piece.keeping_files_only_if_saved():
        piece.save()
        analyze.submit(piece)
    return piece


def add_pasted(owner_id: int, text: str, title: str = "", key: Key | None = None) -> list[Piece]:
    """What is too long to read while the member waits is read as a file would be."""
    try:
        return add_text(owner_id, text, title, key)
    except OverBudgetError:
        if key and not LINK.search(text):
            raise  # a file has no key beside it, for numerals to be read in
        return [add_file(owner_id, f"{plain_title(title, 'Pasted chords')}.txt", ContentFile(text.encode()))]


@jobs.handler("analyze", Queue.QUICK, deadline=60)
def analyze(run: jobs.Run) -> None:
    source: Piece = run.subject
    songs = split_playlist(source.read_original()) if source.original and not source.is_midi else []
    if songs:
        first, problems, reached = read_songs(source.owner_id, songs, most_bars=1)
        if not first:
            raise MusicError(problems[0])
        analysis, notes = with_problems(first[0].analysis, problems), b""
    else:
        analysis, notes = _read(source)
    with run.commit() as piece:
        if piece.corrections.heard != source.corrections.heard:
            return  # other tracks were chosen meanwhile, and that queued another job
        if not piece.ready:
            if piece.title == plain_title(PurePath(piece.filename).stem):
                piece.title = plain_title(analysis.progression.title, piece.title)
            if songs and reached < len(songs):
                add_songs.submit(piece, {"done": reached})
        piece.analysis_data, piece.packed_notes = analysis.to_dict(), notes
        piece.save()


@jobs.handler("playlist", Queue.QUICK, deadline=60)
def add_songs(run: jobs.Run) -> None:
    """The next songs of the playlist whose first song is the subject. Each turn queues the one after it."""
    source: Piece = run.subject
    songs, done = split_playlist(source.read_original()), run.params["done"]
    run.progress(done / len(songs), f"Adding the playlist: {done:,} of {len(songs):,} songs")
    pieces, problems, reached = read_songs(source.owner_id, songs[done:], BARS_A_TURN)
    with run.commit() as first:
        save_all(first.owner_id, pieces)
        if problems:
            first.analysis_data = with_problems(Analysis.from_dict(first.analysis_data), problems).to_dict()
            first.save()
        if done + reached < len(songs):
            add_songs.submit(first, {"done": done + reached})


@jobs.handler("complete", Queue.QUICK, deadline=60)
def complete(run: jobs.Run) -> None:
    """Give a piece that was read before melodies and sections were kept its own. Its chords and key stay as stored."""
    source: Piece = run.subject
    stored, notes = Analysis.from_dict(source.analysis_data), b""
    with suppress(MusicError):
        fresh, notes = _read(source)
        progression = stored.progression
        melody = in_beats(timed(fresh.progression.melody, fresh.clock), stored.clock)
        if not source.is_midi:  # its tempo may be read otherwise now, so only bars that still agree can be trusted
            agrees = abs(fresh.progression.beats - progression.beats) < BEAT_TOLERANCE
            fresh, melody = (replace(fresh, clock=stored.clock), fresh.progression.melody) if agrees else (stored, ())
        melody = with_melody(progression, melody).between(0, progression.beats).melody
        stored = replace(stored, progression=replace(progression, melody=melody), melody_from=fresh.melody_from)
        stored = Corrections(sections=fresh.section_marks()).apply(stored)
    with run.commit() as piece:
        if piece.incomplete:
            piece.analysis_data, piece.packed_notes = stored.to_dict(), notes
            piece.save()


def _read(piece: Piece) -> tuple[Analysis, bytes]:
    """Its source's analysis, and a MIDI file's packed notes."""
    if piece.is_midi:
        performance = read_midi(piece.read_original())
        return recognise(performance, *piece.corrections.heard), originals.pack(performance)
    if piece.original:
        return analyze_file(piece.read_original(), piece.filename), b""
    return Analysis.of_chart(interpret_chart(piece.text, piece.key_as_read)), b""


@jobs.on_start(Queue.QUICK)
def load_recogniser() -> None:
    load_weights()
