"""What the network is shown: for each frame (about an eighth note) and pitch class, how that pitch class sounds."""

import numpy as np
from numpy.typing import NDArray

from generation.music.midi.clock import Times
from generation.music.midi.performance import Notes

Floats = NDArray[np.float32]

FEATURES = 19
SOUNDING, HIGHEST, CHORDAL, BASS_STRUCK = 1, 6, 11, 12  # the features that are also read outside the network
_SLICES = 4  # of a frame
_PARTS = 16  # that are told apart; further tracks share their places
_PITCHES = 132  # whole octaves
_LOWNESS = np.clip((64 - np.arange(_PITCHES + 1)) / 28, 0, 1).astype(np.float32)


def frame_features(notes: Notes, edges: Times, melody_track: int) -> Floats:
    """(frames, 12, FEATURES), each from 0 to 1. `edges` are the frames' boundaries in seconds."""
    frames = len(edges) - 1
    start, end, ring = (np.interp(notes[name], edges, np.arange(frames + 1)) for name in ("start", "end", "ring"))
    pitch = notes["pitch"]
    first = np.minimum(np.round(start * _SLICES).astype(int), frames * _SLICES - 1)
    held, ringing = _roll(first, end, pitch, frames), _roll(first, ring, pitch, frames)
    lowest = np.where(ringing.any(axis=1), ringing.argmax(axis=1), _PITCHES)
    highest = np.where(held.any(axis=1), _PITCHES - 1 - held[:, ::-1].argmax(axis=1), _PITCHES)
    doubling = _octaves(ringing)
    sounding = _by_frame(doubling > 0)

    # A note a little early belongs to the frame that it was meant for.
    frame = np.minimum((start + 0.2).astype(int), frames - 1)
    on_frame = start - frame < 0.25
    _, attack, together = np.unique(
        np.round(start * 2).astype(int) * 65536 + notes["track"], return_inverse=True, return_counts=True
    )
    floor = np.pad(lowest.reshape(frames, _SLICES).min(axis=1), 3, constant_values=_PITCHES)
    floors = np.lib.stride_tricks.sliding_window_view(floor, 7)  # three frames back to three ahead

    def struck(values: NDArray[np.generic]) -> Floats:
        result = np.zeros(frames * 12, np.float32)
        np.maximum.at(result, frame * 12 + pitch % 12, np.clip(values.astype(np.float32), 0, 1))
        return result.reshape(frames, 12)

    return np.stack(
        [
            _by_frame(_octaves(held) > 0),
            sounding,
            _by_frame(np.minimum(doubling, 3)) / 3,
            _by_frame(_octaves(ringing[:, :60]) > 0),
            _by_frame(_pitch_class(lowest)),
            _by_frame(_pitch_class(lowest) * _LOWNESS[lowest, None]),
            _by_frame(_pitch_class(highest)),
            _pitch_class(floors[:, 3:].min(axis=1)),
            struck(on_frame),
            struck(~on_frame),
            struck(np.log2(1 + ring - start) / 3),
            struck((together[attack] - 1) / 3),
            struck((pitch <= floors[:, 1:5].min(axis=1)[frame]) * (0.3 + _LOWNESS[pitch])),
            struck((pitch - 24) / 72),
            _surroundings(sounding, 24),
            _surroundings(sounding, 160),
            *_parts(notes, start, ring, frames, melody_track),
        ],
        axis=-1,
        dtype=np.float32,
    )


def _parts(notes: Notes, start: Times, ring: Times, frames: int, melody_track: int) -> tuple[Floats, Floats, Floats]:
    """Who plays each pitch class: the melody, what share of the other parts that are playing, and how many of them."""
    track = np.unique(notes["track"], return_inverse=True)[1] % (_PARTS - 1) + 1
    track[notes["track"] == melody_track] = 0
    changes = np.zeros((2 * frames + 1, track.max() + 1, 12), np.int16)
    for times, change in ((start, 1), (ring, -1)):  # the shortest notes, such as muted strums, cancel out
        np.add.at(changes, (np.round(2 * times).astype(int), track, notes["pitch"] % 12), np.int16(change))
    halves = np.cumsum(changes[:-1], axis=0, dtype=np.int16) > 0
    playing = halves[0::2] | halves[1::2]
    votes = playing[:, 1:].sum(axis=1, dtype=np.float32)
    voters = np.maximum(playing[:, 1:].any(axis=2).sum(axis=1, keepdims=True, dtype=np.float32), 1)
    return playing[:, 0].astype(np.float32), votes / voters, np.minimum(votes, 4) / 4


def _roll(first: NDArray[np.int64], end: Times, pitch: NDArray[np.int32], frames: int) -> NDArray[np.bool_]:
    changes = np.zeros((frames * _SLICES + 1, _PITCHES), np.int16)
    np.add.at(changes, (first, pitch), np.int16(1))
    np.add.at(changes, (np.maximum(np.round(end * _SLICES).astype(int), first + 1), pitch), np.int16(-1))
    return np.cumsum(changes[:-1], axis=0, dtype=np.int16) > 0


def _octaves(roll: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """In how many octaves each pitch class sounds."""
    return np.einsum("top->tp", roll.view(np.uint8).reshape(len(roll), -1, 12))


def _pitch_class(pitches: NDArray[np.int64]) -> Floats:
    return np.eye(13, 12, dtype=np.float32)[np.where(pitches < _PITCHES, pitches % 12, 12)]


def _by_frame(slices: NDArray[np.generic]) -> Floats:
    return np.einsum("tsp->tp", slices.astype(np.float32).reshape(-1, _SLICES, 12)) / np.float32(_SLICES)


def _surroundings(sounding: Floats, reach: int) -> Floats:
    """How much each pitch class sounds within `reach` frames, against the one that sounds most."""
    totals = np.cumsum(np.pad(sounding, ((reach + 1, reach), (0, 0))), axis=0)
    near = totals[2 * reach + 1 :] - totals[: len(sounding)]
    return np.sqrt(near / np.maximum(near.max(axis=1, keepdims=True), 1))
