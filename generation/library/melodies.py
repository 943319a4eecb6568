"""What the melody page shows and sends. Its notes are in beats from `origin`, a second of the piece's source."""

import hashlib
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from generation.library.models import TITLE_LENGTH, Piece
from generation.music.corrected_melody import timed
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.melodies import BY_HAND, Melody, tidy
from generation.music.midi.lines import OWN_MELODY
from generation.music.progression import BEAT_TOLERANCE, MelodyNote

MAX_NOTES, MAX_BEATS, MAX_LEAD_IN = 5_000, 4_000, 64
MAX_REQUEST_BYTES = 500_000

_Beat = Annotated[float, Meta(ge=-1e6, le=1e6)]
SentNote = tuple[_Beat, Annotated[float, Meta(ge=0, le=1e6)], Annotated[int, Meta(ge=0, le=127)]]


class PlayedNotes(Struct):
    """Start, length and pitch, as the keys went down and up."""

    notes: list[SentNote]


class MelodyEdit(PlayedNotes):
    origin: Annotated[float, Meta(ge=-1e5, le=1e5)] = 0
    based_on: str = ""  # the revision that the page began from
    pickup: Annotated[float, Meta(ge=0, le=32)] | None = None  # beats from the first note to the next bar line


class NewMelody(MelodyEdit):
    title: Annotated[str, Meta(max_length=TITLE_LENGTH)] = ""
    meter: str = "4/4"
    tempo: Annotated[float, Meta(ge=30, le=300)] = 90


def revision(corrections: Corrections) -> str:
    return hashlib.sha256(msgspec.json.encode(corrections.melody)).hexdigest()[:16] if corrections.melody else ""


def written_down(played: PlayedNotes) -> Melody:
    _check_size(played)
    starts, lengths, pitches = zip(*played.notes, strict=True) if played.notes else ((), (), ())
    return tidy(starts, [start + length for start, length in zip(starts, lengths, strict=True)], pitches, BY_HAND)


def edited(piece: Piece, edit: MelodyEdit) -> Corrections:
    """The piece's corrections with this as its melody. A note that runs into the next is cut short."""
    _check_size(edit)
    analysis, notes = piece.analysis, sorted(map(MelodyNote._make, edit.notes))
    cut = [note._replace(beats=min(note.beats, after.start - note.start)) for note, after in pairwise(notes)]
    melody = [note for note in (*cut, *notes[-1:]) if note.beats > 20 * BEAT_TOLERANCE]
    if not melody and not analysis.progression.chords:
        raise MusicError("A tune needs at least one note. To be rid of it, delete the piece.")
    shift = float(analysis.clock.to_beats(edit.origin))
    if melody and not -MAX_LEAD_IN <= melody[0].start + shift <= melody[-1].end + shift <= _last_beat(piece):
        raise MusicError(f"A melody may last {MAX_BEATS:,} beats, and start {MAX_LEAD_IN} before its piece.")
    own = timed(melody, analysis.clock.starting_at(shift))
    corrections = replace(piece.corrections, melody_from=OWN_MELODY, melody=own)
    if edit.pickup is None or not melody:
        return corrections
    first = melody[0].start + shift
    line = min(analysis.progression.bar_lines[1:], key=lambda line: abs(line - first))
    return replace(corrections, bar_shift=corrections.bar_shift + round(4 * (first + edit.pickup - line)) / 4)


def _last_beat(piece: Piece) -> float:
    return max(MAX_BEATS, piece.analysis.progression.bar_lines[-1]) + BEAT_TOLERANCE


def _check_size(played: PlayedNotes) -> None:
    if len(played.notes) > MAX_NOTES:
        raise MusicError(f"That is more than the limit of {MAX_NOTES:,} notes in a melody.")
