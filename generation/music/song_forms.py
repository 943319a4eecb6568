"""A song's form: its sections in order, each with its length. A name that is used again repeats its section."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .errors import MusicError, quoted
from .progression import MAX_SECTION_NAME, Section
from .prompts import role_of

MAX_BARS = 256
MAX_SECTION_BARS = 64
MAX_SECTIONS = 64
MAX_FORM_LENGTH = 1000
BLUES_BARS = 12
# This one stands for whichever form the genre's songs usually have.
WHOLE_SONG = "song"
USUAL_FORMS = {
    "verse-chorus": "Intro Verse Chorus Verse Chorus Outro",
    "verse-chorus-bridge": "Intro Verse Pre-chorus Chorus Verse Pre-chorus Chorus Bridge Chorus Outro",
    "twelve-bar": "Blues:12",
}
_SHORT_ROLES = ("intro", "pre-chorus", "interlude", "outro")
_NO_BRACKETS = str.maketrans("", "", "[]")
SECTION_WORDS = (
    "intro|verse|pre[ -]?chorus|post[ -]?chorus|chorus|hook|refrain|bridge|middle[ -](?:8|eight)|solo|interlude|outro"
    "|coda"
)
_BETWEEN = re.compile(r"->|[,;>→|/+&\n]|\s[-–—]\s|\b(?:and|then|an?(?= \w{3}| \d+[ -]?bar)|the)\b")
_PART = re.compile(
    r"""\s*(?:(?P<before>\d+)[ -]?bars?\ (?:of\ )?)?
    (?P<name>(?:pre|post)[ -]?chorus|middle[ -]?(?:8|eight)|(?:guitar|piano|sax|bass|drum)\ solo|[^\W\d_][\w'’-]*)
    (?:\ [1-3](?![\d.]|[ -]?bars?))?  # "Verse 2" is the verse again.
    (?:\ ?[:=(\ ]\ ?(?P<after>\d+)(?:[ -]?bars?)?\)?)?
    (?:\ ?[x×*]\ ?(?P<times>\d+)|\ (?P<twice>twice))?\.?(?=\s|$)""",
    re.VERBOSE | re.IGNORECASE,
)


class FormPart(NamedTuple):
    name: str
    bars: int


def parse_form(text: str, blues: bool = False) -> tuple[FormPart, ...]:
    """A part with no length is as long as it was before, or as its role usually is: twelve bars in a `blues`.

    >>> write_form(parse_form("intro, verse:16, chorus x2, verse 2")), write_form(parse_form("AABA"))
    ('intro:4 verse:16 chorus:8 chorus:8 verse:16', 'A:8 A:8 B:8 A:8')
    """
    if len(text) > MAX_FORM_LENGTH:
        raise MusicError(f"Write the form in at most {MAX_FORM_LENGTH:,} characters.")
    text = without_list_marks(unicodedata.normalize("NFKC", text).lstrip("\ufeff"))
    usual = re.sub(r"[ _/]+", "-", text.strip().lower()).replace("12", "twelve").removesuffix("-blues")
    if re.fullmatch(r"(?:[a-d]-?){2,}", usual):
        text = " ".join(usual.replace("-", "").upper())
    elif re.match(r"\s*verse\s", text, re.IGNORECASE):
        usual = ""  # "Verse Chorus" lists two sections.
    parts: list[FormPart] = []
    for name, bars, times in _read(USUAL_FORMS.get(usual, text)):
        earlier = next((part for part in reversed(parts) if part.name.casefold() == name.casefold()), None)
        if bars is None:
            bars = earlier.bars if earlier else usual_bars(name, blues)
        if not 1 <= bars <= MAX_SECTION_BARS:
            raise MusicError(f"{quoted(name)} cannot have {bars} bars: a section has from 1 to {MAX_SECTION_BARS}.")
        parts += [FormPart(earlier.name if earlier else name, bars)] * min(times, MAX_SECTIONS + 1)
    if not parts:
        raise MusicError("Name the form's sections, such as “intro:4 verse:8 chorus:8”.")
    check_size(len(parts), sum(part.bars for part in parts))
    return tuple(parts)


def without_list_marks(text: str) -> str:
    """For sections that are pasted from a lyric sheet or a list.

    >>> without_list_marks("1. [Verse] - 16 bars").strip()
    'Verse:16'
    """
    text = re.sub(r"(?m)^[ \t]*(?:\d{1,2}[.)]|[-*•])[ \t]+", "", text.replace("][", " ").translate(_NO_BRACKETS))
    return re.sub(rf"(?im)((?:{SECTION_WORDS})(?: [1-3])?) [-–—] (\d+) bars?(?=[ \t\r]*(?:$|[,;]))", r"\1:\2", text)


def check_size(sections: int, bars: int, most_bars: int = MAX_BARS) -> None:
    if sections > MAX_SECTIONS:
        raise MusicError(f"A song may have at most {MAX_SECTIONS} sections.")
    if bars > most_bars:
        raise MusicError(f"That makes {bars} bars, and a song may have at most {most_bars}.")


def _read(text: str) -> Iterator[tuple[str, int | None, int]]:
    for piece in _BETWEEN.split(text):
        rest = " ".join(piece.split())
        while rest:
            match = _PART.match(rest)
            if not match or len(match["name"]) > MAX_SECTION_NAME:
                raise MusicError(f"Cannot read {quoted(rest.strip())} in the form: write a section like “verse:8”.")
            bars = match["before"] or match["after"]
            yield (
                match["name"].replace(" ", "-"),
                int(bars) if bars else None,
                int(match["times"] or 1 + bool(match["twice"])),
            )
            rest = rest[match.end() :]


def usual_bars(name: str, blues: bool = False) -> int:
    if role_of(name) in _SHORT_ROLES:
        return 4
    return BLUES_BARS if name.lower() == "blues" or (blues and role_of(name) != "bridge") else 8


def write_form(parts: Sequence[FormPart]) -> str:
    return " ".join(f"{name}:{bars}" for name, bars in parts)


def song_of_length(bars: int) -> str:
    """Verses and choruses, with a bridge if there is room and an intro of whatever bars are left over."""
    count, over = divmod(bars, 8)
    names = [("Verse", "Chorus")[place % 2] for place in range(count)]
    if count >= 6:
        names[-2 - count % 2 :] = ["Bridge", *["Chorus"] * (1 + count % 2)]
    return write_form([FormPart("Intro", over)] * bool(over) + [FormPart(name, 8) for name in names])


def sections_of(parts: Sequence[FormPart], bar_beats: float) -> tuple[Section, ...]:
    names, sections, start = [part.name for part in parts], [], 0.0
    for place, (name, bars) in enumerate(parts):
        first = names.index(name)
        sections.append(Section(name, start, start + bars * bar_beats, first if first < place else None))
        start += bars * bar_beats
    return tuple(sections)
