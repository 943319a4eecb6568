"""Frames with their right answers, from labelled songs and from rendered progressions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.ml.recognition.decoding import chord_class, key_class
from generation.ml.recognition.features import frame_features
from generation.ml.recognition.grid import FRAME, opening_grid
from generation.ml.recognition.labelled import Label, LabelledSong
from generation.ml.recognition.rendering import render
from generation.music.arrangement import Arrangement, arrange
from generation.music.band.instruments import PARTS
from generation.music.chords import Chord
from generation.music.grooves import GROOVES
from generation.music.harte import parse_harte
from generation.music.keys import Key
from generation.music.midi.clock import Times
from generation.music.midi.lines import melody_track
from generation.music.midi.performance import NOTE, Notes, Track, read_midi
from generation.music.notes import Note
from generation.music.progression import Meter, Progression, Span
from generation.music.prompts import LEVELS
from generation.music.qualities import QUALITIES

UNKNOWN = -100  # an answer that is not scored
CHORD, BASS, KEY, CHANGE, DOWNBEAT = range(5)
ARRANGED = "arranged"  # a texture beside the renderer's: the site's own grooves
_BEAT_SECONDS = 0.55
_GAP = 6  # silent frames after each example


class Frames(NamedTuple):
    features: NDArray[np.uint8]  # (frames, 12, FEATURES), in 255ths
    answers: NDArray[np.int16]  # (frames, 5)


def joined(examples: Iterable[Frames]) -> Frames:
    return Frames(*(np.concatenate(arrays) for arrays in zip(*examples, strict=True)))


def _frames(
    notes: Notes, edges: Times, chords: list[Chord | None], keys: list[Key | None], downbeats: NDArray[np.bool_] | None
) -> Frames:
    answers = np.full((len(chords) + _GAP, 5), UNKNOWN, np.int16)
    known = answers[: len(chords)]
    known[:, CHORD] = [chord_class(chord) for chord in chords]
    known[:, BASS] = [chord.bass if chord else UNKNOWN for chord in chords]
    known[:, KEY] = [key_class(key) if key else UNKNOWN for key in keys]
    known[:, CHANGE] = np.diff(known[:, [CHORD, BASS]], axis=0, prepend=-1).any(axis=1)
    if downbeats is not None:
        known[:, DOWNBEAT] = downbeats
    tracks = [Track("", False, 0)] * (notes["track"].max() + 1)
    melody = melody_track(np.sort(notes, order="start"), tracks)
    features = np.round(frame_features(notes, edges, melody) * 255).astype(np.uint8)
    return Frames(np.pad(features, ((0, _GAP), (0, 0), (0, 0))), answers)


def song_frames(song: LabelledSong) -> Frames:
    performance = read_midi(song.midi)
    grid = opening_grid(performance)
    edges = grid.clock.to_seconds(grid.edges)

    def by_frame(labels: list[Label]) -> list[str]:
        places = np.searchsorted([label.start for label in labels], (edges[:-1] + edges[1:]) / 2) - 1
        return [labels[max(place, 0)].text if labels else "" for place in places]

    labels = by_frame(song.chords)
    keys = [Key.parse(text) if text else None for text in by_frame(song.keys)]
    frames = _frames(performance.pitched(), edges, [parse_harte(label) for label in labels], keys, None)
    answers = frames.answers[: len(labels)]
    answers[np.array(labels) == "X", CHORD] = UNKNOWN
    # Files' own bar lines are often a beat or two out, so a downbeat is where the labelled chords change most.
    place = np.arange(len(labels)) % 8
    changes = np.bincount(place, answers[:, CHANGE])
    runner_up, most = np.sort(changes)[-2:]
    if most > 1.15 * runner_up and most > 0.07 * len(labels):
        answers[:, DOWNBEAT] = place == changes.argmax()
    return frames


def rendered_frames(progression: Progression, notes: Notes, stretch: float = 1) -> Frames:
    """`notes` are timed in beats. `stretch` writes the same music in longer or shorter notes."""
    notes = notes.copy()
    for column in ("start", "end", "ring"):
        notes[column] *= _BEAT_SECONDS
    edges = np.arange(0, progression.beats + 0.01, FRAME / stretch)
    middles = (edges[:-1] + edges[1:]) / 2
    chords = [progression.spans[index].chord for index in np.searchsorted(progression.starts, middles) - 1]
    downbeats = np.isin(edges[:-1], progression.bar_lines) if stretch == 1 else None
    return _frames(notes, edges * _BEAT_SECONDS, chords, [progression.key_at(beat) for beat in middles], downbeats)


def excerpt(progression: Progression, rng: Random) -> Progression:
    """A few bars, with every change on a frame, and at times a rest before them."""
    bars = progression.bars()
    count = rng.choice((4, 4, 8, 8, 12, 16, 24))
    first = rng.choice((0, rng.randrange(max(len(bars) - count, 0) + 1)))
    spans, lengths = [], []
    if rng.random() < 0.4:
        lengths.append(rng.randint(1, max(round(progression.meter.quarters / FRAME), 1)) * FRAME)
        spans.append(Span(None, lengths[0]))
    for bar in bars[first : first + count]:
        cells = [
            (cell.chord, round((cell.end - bar.start) / FRAME) - round((cell.start - bar.start) / FRAME))
            for cell in bar.cells
        ]
        spans += [Span(chord, frames * FRAME) for chord, frames in cells if frames]
        lengths.append(sum(frames for _, frames in cells) * FRAME)
    keys = {progression.key_at(bar.start) for bar in bars[first : first + count]}
    key = keys.pop() if len(keys) == 1 else None
    return Progression(tuple(spans), key, progression.meter, bar_lengths=tuple(filter(None, lengths))).merged()


def invented(rng: Random) -> Progression:
    """Unrelated chords of every quality, so that a rare chord played plainly is heard for what it is."""
    meter = rng.choice((Meter(4, 4),) * 4 + (Meter(3, 4), Meter(6, 8)))
    spans = []
    for _ in range(rng.choice((4, 8, 12))):
        first = rng.choice((meter.quarters,) * 2 + (meter.pulse * (1 if meter.unit == 8 else 2),))
        for beats in filter(None, (first, meter.quarters - first)):
            quality = rng.choice(QUALITIES[: rng.choice((2, 12, 16, len(QUALITIES)))])
            spans.append(Span(Chord.from_degrees(Note.from_pitch_class(rng.randrange(12)), quality.degrees), beats))
    return Progression(tuple(spans), meter=meter)


def with_slashes(progression: Progression, rng: Random) -> Progression:
    """With another bass under some of the chords: mostly one of their own tones."""

    def slashed(chord: Chord) -> Chord:
        if chord.bass or chord.family not in ("maj", "min", "7", "min7", "maj7") or rng.random() > 0.3:
            return chord
        own = sorted(chord.intervals & {3, 4, 7, 10, 11})
        return replace(chord, bass=rng.choice(own if rng.random() < 0.9 or len(chord.intervals) > 3 else (2, 5)))

    return replace(
        progression, spans=tuple(Span(chord and slashed(chord), beats) for chord, beats in progression.spans)
    )


def random_arrangement(rng: Random) -> Arrangement:
    return Arrangement(
        rng.choice(list(GROOVES)), rng.choice(LEVELS), rng.choice(LEVELS), rng.random() < 0.5, rng.random() < 0.5
    )


def random_frames(progressions: Sequence[Progression], texture: str, rng: Random) -> Frames:
    """One of the progressions, or for a plain texture at times an invented one, rendered in that texture."""
    while True:
        source = invented(rng) if texture == "plain" and rng.random() < 0.4 else rng.choice(progressions)
        passage = excerpt(source, rng)
        if len(passage.chords) > 1:
            break
    if texture != "classical" and rng.random() < (0.4 if texture == "plain" else 0.1):
        passage = with_slashes(passage, rng)
    if texture == ARRANGED:
        events = arrange(passage, random_arrangement(rng))
        rows = [
            (e.start, *[e.start + e.duration] * 2, e.pitch, e.velocity, list(PARTS).index(e.track))
            for e in events
            if e.track != "drums"
        ]
        return rendered_frames(passage, np.array(rows, NOTE))
    return rendered_frames(passage, render(passage, texture, rng), rng.choice((1,) * 10 + (0.5, 2)))
