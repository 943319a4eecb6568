"""Chord labels as annotators write them in lab and JAMS files: Harte, or now and then a lead-sheet symbol."""

import re

from generation.music.chords import Chord
from generation.music.harte import parse_harte
from generation.music.symbols import parse_symbol

_HARTE = re.compile(r"X|[^:]*:.*|[A-G][b#]*/[b#]*\d+")
_ALTERED_FIFTH = re.compile(r"(:\w{1,9}\()(?=[^)]{0,40}[b#]5)")


def read_label(label: str) -> Chord | None:
    """Strict Harte adds the b5 of `G:min7(b5)` beside the fifth, but annotators mean it to take the fifth's place."""
    if not _HARTE.fullmatch(label):
        return parse_symbol(label)
    return parse_harte(_ALTERED_FIFTH.sub(r"\1*5,", label, count=1))
