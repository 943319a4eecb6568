"""Finding a member's pieces, however the words and chords are spelled."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from django.db.models import Q

from generation.music.chords import Chord, merge_repeats
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.symbols import parse_symbol

_BETWEEN_CHORDS = re.compile(r"(?:[\s|,;>→–—%]|(?<!\S)[-/:.]+(?!\S)|:(?=\|)|(?<=\|):|-(?=[A-G]))+")


def folded(text: str) -> str:
    """Without case and accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def sounds(chords: Iterable[Chord]) -> str:
    """The changes by their pitches, so that A#m finds Bbm, each with a space on either side."""
    marks = (
        f"{c.root.pitch_class:x}{c.bass:x}{sum(1 << i for i in c.intervals):x}" for c in merge_repeats(list(chords))
    )
    return f" {' '.join(marks)} "


def matching(query: str) -> Q:
    """Pieces with every word in their title, or in that key, or with those chords in a row."""
    if not query:
        return Q()
    match = Q(*(Q(words__contains=word) for word in folded(query).split()))
    with suppress(MusicError):
        if " " in query:
            key = Key.parse(query)
            twins = (Key(Note(key.tonic.fifths + shift), key.minor, key.modal) for shift in (-12, 0, 12))
            match |= Q(key__in=[str(twin) for twin in twins])
    with suppress(MusicError):
        if chords := [chord for word in _BETWEEN_CHORDS.split(query) if word and (chord := parse_symbol(word))]:
            match |= Q(sounds__contains=sounds(chords))
    return match
