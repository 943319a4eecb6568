"""Harte labels such as `Bb:9(#11)` and `D:hdim7/b3`. What is written parses with mir_eval."""

import re
from functools import lru_cache

from .chords import Chord
from .errors import MusicError, quoted
from .notes import Degree, Note, ascii_accidentals, degrees
from .qualities import QUALITIES, name_tones

_LABEL = re.compile(r"(?P<root>[^:/]*)(?::(?P<shorthand>[^(/]*)(?:\((?P<degrees>[^()]*)\))?)?(?:/(?P<bass>.*))?")
_SHORTHANDS = {quality.harte: quality.degrees for quality in QUALITIES if quality.harte} | {
    "": degrees("1"),
    "1": degrees("1"),
    # Not in the standard, but in published corpora.
    "6": degrees("1 3 5 6"),
    "hdim": degrees("1 b3 b5 b7"),
    "aug7": degrees("1 3 #5 b7"),
    "maj11": degrees("1 3 5 7 9 11"),
}


@lru_cache(maxsize=8192)
def parse_harte(label: str) -> Chord | None:
    """The chord of a label, or None for `N` (no chord) and `X` (no name)."""
    text = ascii_accidentals(label.strip())
    if text in ("N", "X"):
        return None
    try:
        return _parse(text)
    except MusicError as error:
        raise MusicError(f"Cannot read {quoted(label)}: {error}.") from None


def _parse(text: str) -> Chord:
    match = _LABEL.fullmatch(text)
    if not match:
        raise MusicError("a Harte label reads root:quality(degrees)/bass, with its bracket closed")
    root = Note.parse(match["root"])
    shorthand = "maj" if match["shorthand"] is None else match["shorthand"]
    if not shorthand and not match["degrees"]:
        raise MusicError("there is no quality after the colon")
    if shorthand not in _SHORTHANDS:
        raise MusicError(f"{quoted(shorthand)} is not a Harte quality")
    listed = [item.strip().replace("s", "#") for item in match["degrees"].split(",")] if match["degrees"] else []
    omitted = {Degree.parse(item[1:]).semitones for item in listed if item.startswith("*")}
    added = {Degree.parse(item).semitones for item in listed if not item.startswith("*")}
    intervals = {degree.semitones for degree in _SHORTHANDS[shorthand]} - omitted | added
    if not intervals:
        raise MusicError("it leaves out every tone")
    return Chord(root, frozenset(intervals), _bass(root, match["bass"]))


def _bass(root: Note, text: str | None) -> int:
    if text is None:
        return 0
    if not text:
        raise MusicError("there is no bass after the slash")
    if text[-1].isdigit():
        return Degree.parse(text.replace("s", "#")).semitones
    return (Note.parse(text).pitch_class - root.pitch_class) % 12


@lru_cache(maxsize=16384)
def to_harte(chord: Chord | None) -> str:
    if chord is None:
        return "N"
    quality, added, omitted = name_tones(chord.intervals, harte=True)
    listed = ",".join([*(f"*{degree}" for degree in omitted), *map(str, added)])
    bass = f"/{chord.bass_degree}" if chord.bass else ""
    return f"{chord.root}:{quality.harte}{f'({listed})' if listed else ''}{bass}"
