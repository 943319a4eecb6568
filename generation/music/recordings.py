"""Telling a recording from the files that can be read, so that its refusal says what it is."""

import re
from pathlib import PurePath

from generation.music.errors import MusicError

READABLE = "a MIDI file, MusicXML, a chord chart as text or ChordPro, or an iReal Pro link"

# How each kind of file opens, and its usual endings.
_KINDS = {
    "WAV audio": (rb"(?:RIFF|RF64)....WAVE", ".wav"),
    "AIFF audio": (rb"FORM....AIF[FC]", ".aif .aiff"),
    "MP3 audio": (rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", ".mp3"),
    "AAC audio": (rb"\xff[\xf1\xf9]|....ftypM4[ABP]", ".aac .m4a"),
    "Ogg audio": (rb"OggS\0", ".ogg .oga .opus"),
    "FLAC audio": (rb"fLaC[\0\x80]", ".flac"),
    "Core Audio": (rb"caff\0", ".caf"),
    "Windows Media audio": (rb"\x30\x26\xb2\x75", ".wma"),
    "audio or video": (rb"\0...ftyp(?!hei|avi)|\x1a\x45\xdf\xa3|#!AMR", ".mp4 .mov .webm .mkv .amr"),
}


def refuse_recording(opening: bytes | None, filename: str = "") -> None:
    """By its first bytes, or by its name where they are not at hand."""
    suffix = PurePath(filename).suffix.lower()
    for kind, (signature, suffixes) in _KINDS.items():
        if suffix in suffixes.split() if opening is None else re.match(signature, opening, re.DOTALL):
            raise MusicError(f"This is {kind}, and Chordsite cannot hear chords in a recording. Give it {READABLE}.")
