"""Single lines in a performance, and which of its tracks is most like a tune."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from generation.music.melodies import Melody, tidy
from generation.music.midi.clock import Clock
from generation.music.midi.performance import Notes, Track

# A melody's source is a track's number, or one of these.
TOP_LINE, NO_MELODY, OWN_MELODY = -1, -2, -3

_TOGETHER = 0.04  # seconds within which notes are one attack
_SUNG = re.compile(r"melod|\bmelo?\b|vocal|voice|\bvox\b|\bvoc\b|\btune\b|soprano|gesang|canto|\bvoz\b|旋律|メロ", re.I)
_LEAD = re.compile(r"\blead\b|\bhook\b|\btopline\b", re.I)
_BACKING = re.compile(r"bass|back|\bbg|chor|harmony|counter|\bsub|\bpad|\barp|\bcomp|left", re.I)
_BASS_PROGRAMS = range(32, 40)
_LEAST_TUNEFUL = 0.5  # of a track that is taken for the melody


def melody_track(notes: Notes, tracks: Sequence[Track]) -> int:
    """The one that is most like a tune among several, or NO_MELODY."""
    length = float(notes["end"].max() - notes["start"][0])
    numbers = np.unique(notes["track"]).tolist()
    scores = {n: tunefulness(notes[notes["track"] == n], tracks[n], length) for n in numbers}
    best: int = max(scores, key=scores.__getitem__)
    return best if len(scores) > 1 and scores[best] > _LEAST_TUNEFUL else NO_MELODY


def written(notes: Notes, clock: Clock) -> Melody:
    return tidy(clock.to_beats(notes["start"]), clock.to_beats(notes["end"]), notes["pitch"])


def is_tune_alone(notes: Notes) -> bool:
    """One note at a time, or in octaves, above the bass. Arpeggios are too, but they leap, and in even notes."""
    line = _highest_of_each_attack(notes)
    others = np.count_nonzero((line["pitch"][attacks(notes)] - notes["pitch"]) % 12)
    before, after = line[:-1], line[1:]
    overlapping = np.count_nonzero(after["start"] < (before["start"] + before["end"]) / 2)
    if others + overlapping > 0.06 * len(notes) or np.median(line["pitch"]) < 48 or len(line) < 2:
        return False
    gaps = np.diff(line["start"])
    even = np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.2) > 0.8
    return _share_of_steps(line) >= (0.3 if even else 0.1)


def is_backing(track: Track) -> bool:
    """By its name or its instrument."""
    return bool(_BACKING.search(track.name)) or (track.program in _BASS_PROGRAMS and not _SUNG.search(track.name))


def tunefulness(notes: Notes, track: Track, length: float) -> float:
    """Above 0 for a part that is more like a tune than not. `length` is the whole piece's, in seconds."""
    line = _highest_of_each_attack(notes)
    gaps = np.diff(line["start"], append=line["end"][-1])
    busy = np.minimum(gaps, 2).sum()
    height = float(np.median(line["pitch"]))
    leaps = np.abs(np.diff(line["pitch"], prepend=line["pitch"][0]))
    rate = len(line) / max(busy, 0.1)
    return float(
        (-3 if is_backing(track) else 6 if _SUNG.search(track.name) else 1 if _LEAD.search(track.name) else 0)
        + 2.5 * np.log(min(busy / length, 0.6) / 0.35 + 0.02)
        + 4 * (len(line) / len(notes) - 0.8)
        + 4 * (min(_share_of_steps(line), 0.55) - 0.4)
        - 3 * np.mean(leaps > 7)
        - 3 * max(np.mean(leaps == 0) - 0.45, 0)
        - 0.3 * max(57 - height, 0)
        - 0.1 * max(height - 79, 0)
        - 1.5 * max(abs(np.log2(rate / 2.2)) - 0.8, 0)
        - 2 * (len(np.unique(line["pitch"])) < 4)
    )


def attacks(notes: Notes) -> NDArray[np.int64]:
    """For each note, the number of the moment at which it is struck."""
    return np.cumsum(np.diff(notes["start"], prepend=-np.inf) > _TOGETHER) - 1


def one_line(notes: Notes) -> Notes:
    """The highest voice: without what is struck under a note, or well below it while it is held."""
    line = _highest_of_each_attack(notes)
    kept, held_until, last = [], -np.inf, 0
    for place, (start, end, pitch) in enumerate(line[["start", "end", "pitch"]].tolist()):
        if start >= held_until or pitch > last - 3:
            kept.append(place)
            held_until, last = end - max(0.4 * (end - start), _TOGETHER), pitch
    return line[kept]


def _highest_of_each_attack(notes: Notes) -> Notes:
    attack = attacks(notes)
    order = np.lexsort((-notes["pitch"], attack))
    return notes[order[np.diff(attack[order], prepend=-1) > 0]]


def _share_of_steps(line: Notes) -> float:
    """Among the moves to another pitch."""
    moves = np.abs(np.diff(line["pitch"]))
    return float(np.mean(moves[moves > 0] <= 2)) if moves.any() else 0.0
