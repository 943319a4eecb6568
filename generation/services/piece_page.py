"""What the piece page draws and plays, and the corrections that it asks for. Times count from the first bar line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from generation.models.library import Piece
from generation.music.analysis import DOUBTFUL, Analysis
from generation.music.corrections import Corrections
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.midi.performance import Performance, Track
from generation.music.numerals import read_chord
from generation.music.progression import BEAT_TOLERANCE, Meter
from generation.music.score import score

_BASS_BELOW = 48  # a track whose usual note is lower sounds as a bass


def page_state(piece: Piece) -> dict[str, Any]:
    """The chart with its chords voiced, at the source's own tempos so that it keeps time with the original."""
    analysis, corrections = piece.analysis, piece.corrections
    progression, origin = analysis.progression, float(analysis.clock.to_seconds(0))

    def seconds(beats: Any) -> Any:
        return (analysis.clock.to_seconds(beats) - origin).round(4).tolist()

    drawn = score(replace(progression, tempo=60))  # at which seconds are beats
    parts = [part for bar in drawn["bars"] for part in (bar, *bar["cells"])]
    for part, times in zip(parts, seconds([(part["start"], part["end"]) for part in parts]), strict=True):
        part["beat"], (part["start"], part["end"]) = part["start"], times
    notes = drawn["notes"]
    for note, (start, end) in zip(notes, seconds([(note[0], note[0] + note[1]) for note in notes]), strict=True):
        note[:2] = start, round(end - start, 4)

    middles = analysis.clock.to_seconds(np.convolve(progression.starts, [0.5, 0.5], "valid"))
    edges = [time for edit in corrections.edits for time in edit[:2]]
    return {
        "score": drawn | {"tempo": progression.tempo, "duration": seconds(progression.bar_lines[-1])},
        "origin": origin,
        "key": str(analysis.key),
        "key_changes": [[seconds(beat), str(key)] for beat, key in progression.key_changes],
        "doubtful": [
            index
            for index, (span, sure) in enumerate(zip(progression.spans, analysis.confidence, strict=True))
            if span.chord and sure < DOUBTFUL
        ],
        "edited": np.flatnonzero(np.searchsorted(edges, middles) % 2).tolist(),
        "corrections": corrections.to_dict() | {"edits": len(corrections.edits)},
    }


def original_notes(performance: Performance) -> dict[str, Any]:
    """Each track with its notes as [start, duration, pitch, velocity], in the file's own seconds."""
    tracks = []
    for number, track in enumerate(performance.tracks):
        notes = performance.notes[performance.notes["track"] == number]
        columns = (
            notes["start"].round(3),
            (notes["ring"] - notes["start"]).round(3),
            notes["pitch"],
            notes["velocity"],
        )
        low = len(performance.tracks) > 2 and np.median(notes["pitch"]) < _BASS_BELOW
        tracks.append(
            {
                "name": track.name,
                "sound": "drums" if track.drums else "bass" if low else "original",
                "notes": list(zip(*(column.tolist() for column in columns), strict=True)),
            }
        )
    return {"tracks": tracks}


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
