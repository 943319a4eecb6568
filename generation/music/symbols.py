"""Lead-sheet symbols such as `F#m7b5` and `C6/9/E`. A minus sign means minor, never flat."""

import re
import unicodedata
from functools import lru_cache

from .chords import Chord
from .errors import MusicError, quoted
from .notes import NOTE_PATTERN, Note, ascii_accidentals
from .suffixes import parse_suffix, to_suffix

MAX_SYMBOL_LENGTH = 60
NO_CHORD = re.compile(r"N|N\.?/?C\.?|no chord", re.IGNORECASE)
_SECTION = re.compile(r"(?:intro|verse|(?:pre-?)?chorus|bridge|coda|ending|outro|solo|break|fine)\b", re.IGNORECASE)
_SIGNS = str.maketrans(
    dict.fromkeys("Δ△∆▵", "^")
    | dict.fromkeys("øØ∅", "h")
    | dict.fromkeys("°º˚", "o")
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("\u200b\ufeff\ufe0e\ufe0f", "")
    | {"⁄": "/"}
)
_TONE_AFTER_SLASH = re.compile(r"[b#+-]?\d\d?\)|9|[b#](?:9|11|13)")
_TONE_AFTER_SUFFIX = re.compile(r"[b#+-]?(?:[2469]|1[13])|7|[b#+-]5|5[b#+-]|add|sus")  # Brazil's D7/4 and Bm7/5-
# Spellings that musicians read in more than one way, and what is taken instead of the other reading.
_AMBIGUOUS = (
    (r"[a-g][b#]?", "a lower-case letter alone is major; add m for minor"),
    (r"[A-G][b#]?2", "2 adds a ninth; write sus2 to drop the third"),
    (r"[A-G][b#]?7\+", "7+ raises the fifth; write maj7 for a major seventh"),
    (r"Do7?", "o is diminished; for the solfège Do write C"),
    (r".*alt", "alt is voiced with b9, #9 and #5"),
)


def plain_signs(text: str) -> str:
    """Typeset signs (♭, Δ, ø, raised digits) as they are typed on a keyboard."""
    return unicodedata.normalize("NFKC", ascii_accidentals(text).translate(_SIGNS)).translate(_SIGNS).strip()


@lru_cache(maxsize=8192)
def parse_symbol(symbol: str) -> Chord | None:
    """The chord of a symbol, or None for `N.C.`."""
    try:
        if re.fullmatch(rf"{NOTE_PATTERN}h[0-68]?(?:/.*)?", symbol.strip()):
            raise MusicError("h alone is not a chord quality; write m7b5 or ø")
        return _parse(plain_signs(symbol))
    except MusicError as error:
        raise MusicError(f"Cannot read {quoted(symbol)}: {error}.") from None


def _parse(text: str) -> Chord | None:
    if NO_CHORD.fullmatch(text):
        return None
    _refuse_other_text(text)
    text = "".join(text.split())
    root = re.match(NOTE_PATTERN, text)
    if not root:
        raise MusicError(_why_no_root(text))
    root_note, suffix = Note.parse(root[0]), text[root.end() :]
    before, slash, after = suffix.rpartition("/")
    if not slash or _TONE_AFTER_SLASH.match(after) or (before and _TONE_AFTER_SUFFIX.match(after)):
        return Chord(root_note, parse_suffix(suffix))
    if not after:
        raise MusicError("there is no bass note after the slash")
    if not re.fullmatch(NOTE_PATTERN, after):
        raise MusicError(f"the bass {quoted(after)} is not a note")
    return Chord(root_note, parse_suffix(before), (Note.parse(after).pitch_class - root_note.pitch_class) % 12)


def _refuse_other_text(text: str) -> None:
    if not text:
        raise MusicError("there is no chord")
    if len(text) > MAX_SYMBOL_LENGTH:
        raise MusicError(f"a chord symbol has at most {MAX_SYMBOL_LENGTH} characters")
    if _SECTION.match(text):
        raise MusicError("it is a section name, not a chord")
    if re.search(r"[^/\s]\s+[A-G]", text):
        raise MusicError("it holds two chords where one is expected")


def _why_no_root(text: str) -> str:
    if text == "%":
        return "a repeat sign needs a bar before it"
    if text[0] == "H":
        return "H is the German name for B; write B, and Bb for the German B"
    if text[0].isupper():
        return f"{text[0]} is not a note (use A to G)"
    return "it has no root (start with a note from A to G)"


def ambiguity(symbol: str) -> str | None:
    """How a symbol with several usual readings was read, to show back to whoever typed it."""
    text = plain_signs(symbol)
    for pattern, explanation in _AMBIGUOUS:
        if re.fullmatch(pattern, text):
            return f"{quoted(symbol)} is read as {to_symbol(parse_symbol(symbol))}: {explanation}."
    return None


@lru_cache(maxsize=16384)
def to_symbol(chord: Chord | None) -> str:
    if chord is None:
        return "N.C."
    bass = f"/{chord.bass_note.plain()}" if chord.bass else ""
    return f"{chord.root}{to_suffix(chord.intervals)}{bass}"
