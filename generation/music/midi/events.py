"""Bytes to timed events.

mido decodes the numbers and messages. Its whole-file reader stops at flaws that every player shrugs off (an
impossible key signature, a vendor chunk, running status after a system message), so the walk over chunks is here.
"""

import io
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mido.messages.specs import SPEC_BY_STATUS
from mido.midifiles.meta import KeySignatureError
from mido.midifiles.midifiles import read_byte, read_meta_message, read_sysex, read_variable_int

from generation.music.errors import MusicError
from generation.music.recordings import refuse_recording

MAX_BYTES = 2 * 1024 * 1024
MAX_NOTES = 100_000
MAX_TRACKS = 1024

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
_SYSEX, _ESCAPE, _META = 0xF0, 0xF7, 0xFF
_DATA_BYTES = {status: spec["length"] - 1 for status, spec in SPEC_BY_STATUS.items() if status != _SYSEX}
_END_OF_TRACK = b"\xff\x2f\x00"
_WRAPPER_BYTES = 1024  # RIFF and MacBinary put their own header in front
_HIGH_BIT = bytes(byte >> 7 for byte in range(256))
_ENDLESS_NUMBER = b"\x01" * 4096  # mido would take minutes to add up such a run
_OTHER_FORMATS = {
    b"%PDF": "a PDF document",
    b"PK\x03\x04": "a ZIP archive",
    b"SMF2CLIP": "a MIDI 2.0 clip",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
}


@dataclass
class TrackEvents:
    """One track chunk. Times are ticks."""

    messages: list[tuple[int, int, int, int]] = field(default_factory=list)  # tick, status, data, data
    metas: list[tuple[int, Any]] = field(default_factory=list)  # tick, mido.MetaMessage
    sysex: list[tuple[int, bytes]] = field(default_factory=list)
    notes: int = 0
    end: int = 0


@dataclass(frozen=True)
class FileEvents:
    sequential: bool  # type 2: the tracks are patterns, not parts
    division: int  # ticks a quarter note; negative for SMPTE time
    tracks: list[TrackEvents]
    notices: list[str]


def looks_like_midi(data: bytes) -> bool:
    return b"MThd\0\0\0" in data[:_WRAPPER_BYTES]


def check_midi_size(size: int) -> None:
    if size > MAX_BYTES:
        raise MusicError(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB for a MIDI file.")


def read_events(data: bytes) -> FileEvents:
    check_midi_size(len(data))
    if not looks_like_midi(data):
        refuse_recording(data)
        raise MusicError(_why_not_midi(data))
    start = data.index(b"MThd\0\0\0")
    if len(data) < start + 14:
        raise MusicError("The file is cut off inside its header.")
    header_size, file_type, declared, division = struct.unpack_from(">LHHh", data, start + 4)
    if division == 0 or (division < 0 and division & 0xFF == 0):
        raise MusicError("The file's header gives 0 ticks a beat, so its notes have no times.")

    tracks: list[TrackEvents] = []
    notes = 0
    position = start + 8 + header_size
    while (position := _next_track(data, position)) >= 0:
        if len(tracks) == MAX_TRACKS:
            raise MusicError(f"The file has more than the limit of {MAX_TRACKS:,} tracks.")
        track, position = _read_track(data, position, len(tracks) + 1, MAX_NOTES - notes)
        tracks.append(track)
        notes += track.notes
    notices = []
    if len(tracks) < declared:
        damage = f"its header promises {declared} tracks, but it holds {len(tracks)}"
        if not notes:
            raise MusicError(f"The file is cut off before its first note: {damage}.")
        notices.append(f"The file may be cut off: {damage}.")
    return FileEvents(file_type == 2, division, tracks, notices)


def _why_not_midi(data: bytes) -> str:
    if not data:
        return "The file is empty."
    opening = data[:64].lower()
    for signature, name in _OTHER_FORMATS.items():
        if signature.lower() in opening:
            return f"This is not a MIDI file: it is {name}."
    return "This is not a MIDI file: it has no MIDI header."


def _next_track(data: bytes, position: int) -> int:
    """Where the next track chunk starts, past vendor chunks and padding, or -1."""
    while (name := data[position : position + 4]).isalnum() and name != b"MTrk":
        after = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        if after > len(data):
            break
        position = after
    return data.find(b"MTrk", position)


def _read_track(data: bytes, position: int, number: int, notes_allowed: int) -> tuple[TrackEvents, int]:
    """The events of the chunk at `position`, and where they end."""
    start = position + 8
    size = int.from_bytes(data[position + 4 : start])
    body = data[start : start + size]
    if _ENDLESS_NUMBER in body.translate(_HIGH_BIT):
        raise MusicError(f"Track {number} is damaged: it holds a long run of bytes that are not MIDI events.")
    track, stream = TrackEvents(), io.BytesIO(body)
    try:
        _read_messages(stream, track, number, notes_allowed)
    except (EOFError, OSError):
        missing = size - len(body)
        if missing > len(_END_OF_TRACK) or start > len(data):
            where = "in the middle of" if track.notes else "before the first note of"
            raise MusicError(f"The file is cut off {where} track {number}. Export or download it again.") from None
        if not missing and _END_OF_TRACK in data[start + size + len(_END_OF_TRACK) :].partition(b"MTrk")[0]:
            raise MusicError(f"Track {number} is damaged: it is longer than its header says.") from None
        if body.endswith(_END_OF_TRACK):
            raise MusicError(f"Track {number} is damaged: an event runs past the end of the track.") from None
    return track, start + stream.tell()


def _read_messages(stream: io.BytesIO, track: TrackEvents, number: int, notes_allowed: int) -> None:
    """Fill `track` up to its end-of-track event. Raises EOFError if there is none."""
    running = 0
    while True:
        tick = track.end + read_variable_int(stream)
        status = read_byte(stream)
        if status < 0x80:
            if not running:
                raise MusicError(f"Track {number} is damaged: it has data where an event should start.")
            status = running
            stream.seek(-1, io.SEEK_CUR)
        track.end = tick
        if status < _SYSEX:
            running = status
            first = min(read_byte(stream), 127)
            second = min(read_byte(stream), 127) if _DATA_BYTES[status] == 2 else 0
            track.messages.append((tick, status, first, second))
            if second and status & 0xF0 == NOTE_ON:
                track.notes += 1
                if track.notes > notes_allowed:
                    raise MusicError(f"The file has more than the limit of {MAX_NOTES:,} notes.")
        elif status == _META:
            with suppress(KeySignatureError, LookupError, ValueError):  # a bad value in one event spoils no other
                meta = read_meta_message(stream, 0)
                if meta.type == "end_of_track":
                    return
                track.metas.append((tick, meta))
        elif status in (_SYSEX, _ESCAPE):
            track.sysex.append((tick, bytes(read_sysex(stream, 0, clip=True).data)))
        else:
            stream.read(_DATA_BYTES.get(status, 0))
