"""What the piece page draws and plays. Times count from the first bar line."""

from dataclasses import replace
from typing import Any

import numpy as np

from generation.core.score import score
from generation.library.models import Piece
from generation.music.analysis import DOUBTFUL
from generation.music.midi.performance import Performance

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
