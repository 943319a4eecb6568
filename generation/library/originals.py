"""A MIDI file's tracks as the piece page draws and plays them. They are kept, since reading a long file is slow."""

import zlib

import msgspec
import numpy as np
from msgspec import Struct

from generation.music.midi.performance import Performance

_BASS_BELOW = 48  # a track whose usual note is lower sounds as a bass


class TrackName(Struct):
    name: str
    sound: str  # "drums", "bass" or "original"


class PlayedTrack(TrackName):
    notes: list[tuple[float, float, int, int]]  # start and duration in the file's own seconds, pitch, velocity


def pack(performance: Performance) -> bytes:
    tracks = []
    for number, track in enumerate(performance.tracks):
        notes = performance.notes[performance.notes["track"] == number]
        times = (notes["start"].round(3), (notes["ring"] - notes["start"]).round(3))
        columns = (column.tolist() for column in (*times, notes["pitch"], notes["velocity"]))
        low = len(performance.tracks) > 2 and np.median(notes["pitch"]) < _BASS_BELOW
        sound = "drums" if track.drums else "bass" if low else "original"
        tracks.append(PlayedTrack(track.name, sound, list(zip(*columns, strict=True))))
    return zlib.compress(msgspec.json.encode({"tracks": tracks}))


def as_json(packed: bytes) -> bytes:
    return zlib.decompress(packed)


def track_names(packed: bytes) -> list[TrackName]:
    return msgspec.json.decode(as_json(packed), type=dict[str, list[TrackName]])["tracks"]
