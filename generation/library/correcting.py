"""The corrections that the piece page asks for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from generation.library.models import Piece
from generation.music.analysis import Analysis
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.midi.performance import Track
from generation.music.numerals import read_chord
from generation.music.progression import BEAT_TOLERANCE, Meter


def corrected(piece: Piece, tracks: Sequence[Track], action: str, text: str, beat: float, track: int) -> Corrections:
    """The piece's corrections with one more. An empty key or meter goes back to the one that was read."""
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
        pitched = {number for number, part in enumerate(tracks) if not part.drums}
        if track not in pitched:
            raise MusicError("This piece has no such track.")
        left_out = corrections.left_out - {track} if action == "hear" else corrections.left_out | {track}
        if left_out >= pitched:
            raise MusicError("At least one track with pitched notes must stay in.")
        return replace(corrections, left_out=left_out)
    return _correct_span(piece.analysis, corrections, action, beat, text)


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
