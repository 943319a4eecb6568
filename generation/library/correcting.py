"""The corrections that the piece page asks for."""

from dataclasses import replace

import msgspec
import numpy as np

from generation.library.models import Piece
from generation.library.originals import track_names
from generation.library.services import plain_line
from generation.music.analysis import Analysis
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.midi.lines import NO_MELODY, OWN_MELODY, TOP_LINE
from generation.music.numerals import read_chord
from generation.music.progression import BEAT_TOLERANCE, MAX_SECTION_NAME, Meter
from generation.music.stored import Finite

_Marks = list[tuple[Finite, str]]
MAX_SECTIONS = 200


def corrected(piece: Piece, action: str, text: str, beat: float, track: int | None, sections: str) -> Corrections:
    """The piece's corrections with one more. An empty key, meter, melody or sections goes back to what was read."""
    corrections = piece.corrections
    if action == "key":
        return replace(corrections, key=Key.parse(text) if text else None)
    if action == "meter":
        meter = Meter.parse(text) if text else None
        if meter and meter.quarters < 1:
            raise MusicError("A bar must last at least a quarter note.")
        return replace(corrections, meter=meter)
    if action == "shift":
        return replace(corrections, bar_shift=corrections.bar_shift + round(4 * beat) / 4)
    if action in ("hear", "leave_out"):
        pitched = _pitched_tracks(piece)
        if track is None or track not in pitched:
            raise MusicError("This piece has no such track.")
        left_out = corrections.left_out - {track} if action == "hear" else corrections.left_out | {track}
        if left_out >= pitched:
            raise MusicError("At least one track with pitched notes must stay in.")
        return replace(corrections, left_out=left_out)
    if action == "melody":
        return _choose_melody(piece, track)
    if action == "sections":
        return replace(corrections, sections=_section_marks(sections) if sections else None)
    return _correct_span(piece.analysis, corrections, action, beat, text)


def _pitched_tracks(piece: Piece) -> set[int]:
    tracks = track_names(piece.played_notes()) if piece.is_midi else []
    return {number for number, track in enumerate(tracks) if track.sound != "drums"}


def _choose_melody(piece: Piece, source: int | None) -> Corrections:
    corrections = replace(piece.corrections, melody_from=source)
    sources = {None, NO_MELODY, *_pitched_tracks(piece), *[TOP_LINE] * piece.is_midi}
    if source not in sources and not (source == OWN_MELODY and corrections.melody):
        raise MusicError("This piece has no such track.")
    if not piece.is_midi:
        left = corrections.apply(Analysis.from_dict(piece.analysis_data)).progression
        if not left.chords and not left.melody:
            raise MusicError("This piece is only its melody, so that would leave nothing.")
    return corrections


def _section_marks(text: str) -> tuple[tuple[float, str], ...]:
    try:
        marks = msgspec.json.decode(text, type=_Marks)
    except msgspec.DecodeError:
        raise MusicError("Those sections cannot be read. Reload the page.") from None
    if len(marks) > MAX_SECTIONS:
        raise MusicError(f"That is more than the limit of {MAX_SECTIONS} sections.")
    if any(len(name) > MAX_SECTION_NAME for _, name in marks):
        raise MusicError(f"A section's name may have {MAX_SECTION_NAME} characters at most.")
    return tuple((seconds, plain_line(name)) for seconds, name in sorted(marks))


def _correct_span(analysis: Analysis, corrections: Corrections, action: str, beat: float, text: str) -> Corrections:
    """Change the span that sounds at `beat`: "chord" to `text`, "split", "merge" with the next, or "restore"."""
    progression = analysis.progression
    index = int(np.searchsorted(progression.starts, beat + BEAT_TOLERANCE)) - 1
    if not 0 <= index < len(progression.spans):
        raise MusicError("There is no chord there any more. Reload the page.")
    chord = progression.spans[index].chord
    start, end, *after = analysis.clock.to_seconds(progression.starts[index : index + 3]).tolist()
    if action == "chord":
        return corrections.with_edit(start, end, read_chord(text, analysis.key_at(beat)))
    if action == "split":
        middle = float(analysis.clock.to_seconds(_split_point(analysis, index, beat)))
        return corrections.with_edit(start, middle, chord).with_edit(middle, end, chord)
    if action == "merge":
        if not after:
            raise MusicError("This is the last chord, so there is none to merge it with.")
        return corrections.with_edit(start, after[0], chord)
    return corrections.cleared(start, end)


def _split_point(analysis: Analysis, index: int, beat: float) -> float:
    """At the bar that was chosen if the chord is held into it, else at the bar line or beat nearest its middle."""
    progression = analysis.progression
    start, end = progression.starts[index : index + 2]
    if beat > start + BEAT_TOLERANCE:
        return beat
    bar = max(line for line in progression.bar_lines if line <= start + BEAT_TOLERANCE)
    for places in (progression.bar_lines, *(np.arange(bar, end, step) for step in (progression.meter.pulse, 0.5))):
        if inside := [float(place) for place in places if start + BEAT_TOLERANCE < place < end - BEAT_TOLERANCE]:
            return min(inside, key=lambda place: (abs(2 * place - start - end), -place))
    raise MusicError("This chord is too short to split.")
