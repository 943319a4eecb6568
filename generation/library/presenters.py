"""What the piece and melody pages draw and play. Times count from the first bar line."""

from typing import Any

import numpy as np
from msgspec import Struct

from generation.core.score import score, seconds
from generation.library.melodies import revision
from generation.library.models import Piece
from generation.music.analysis import DOUBTFUL
from generation.music.midi.lines import OWN_MELODY


class Settings(Struct):
    """What the member has chosen. None is "as read"."""

    key: str | None
    meter: str | None
    left_out: list[int]
    melody_from: int | None
    has_own_melody: bool
    named_sections: bool


class PieceState(Struct):
    score: dict[str, Any]
    origin: float  # the source's second at the first bar line
    key: str
    doubtful: list[int]  # spans
    edited: list[int]
    has_chords: bool
    has_melody: bool
    melody_from: int | None  # as it was read
    settings: Settings
    reading: str | None = None  # how a typed chord with several readings was taken


class MelodyState(Struct):
    score: dict[str, Any]  # the chords alone
    origin: float
    revision: str
    notes: list[tuple[float, float, int]]
    bar_lines: list[float]
    bar_seconds: list[float]
    bar: float  # the beats in a whole bar, and in a felt beat
    pulse: float
    has_chords: bool
    replaces_own: bool  # the member's own notes are put aside, and an edit would replace them


def page_state(piece: Piece) -> PieceState:
    """The chart with its chords voiced, at the source's own tempos so that it keeps time with the original."""
    analysis, corrections = piece.analysis, piece.corrections
    progression = analysis.progression
    middles = analysis.clock.to_seconds(np.convolve(progression.starts, [0.5, 0.5], "valid"))
    edges = [time for edit in corrections.edits for time in edit[:2]]
    spans = enumerate(zip(progression.spans, analysis.confidence, strict=True))
    return PieceState(
        score=score(progression, clock=analysis.clock),
        origin=float(analysis.clock.to_seconds(0)),
        key=str(analysis.key),
        doubtful=[index for index, (span, sure) in spans if span.chord and sure < DOUBTFUL],
        edited=np.flatnonzero(np.searchsorted(edges, middles) % 2).tolist(),
        has_chords=bool(progression.chords),
        has_melody=bool(progression.melody),
        melody_from=analysis.melody_from,
        settings=Settings(
            key=str(corrections.key) if corrections.key else None,
            meter=str(corrections.meter) if corrections.meter else None,
            left_out=sorted(corrections.left_out),
            melody_from=corrections.melody_from,
            has_own_melody=bool(corrections.melody),
            named_sections=corrections.sections is not None,
        ),
    )


def melody_state(piece: Piece) -> MelodyState:
    analysis, corrections = piece.analysis, piece.corrections
    progression = analysis.progression
    return MelodyState(
        score=score(progression.without_melody(), clock=analysis.clock),
        origin=float(analysis.clock.to_seconds(0)),
        revision=revision(corrections),
        notes=list(progression.melody),
        bar_lines=list(progression.bar_lines),
        bar_seconds=seconds(progression, progression.bar_lines, analysis.clock).tolist(),
        bar=progression.meter.quarters,
        pulse=progression.meter.pulse,
        has_chords=bool(progression.chords),
        replaces_own=bool(corrections.melody) and corrections.melody_from != OWN_MELODY,
    )
