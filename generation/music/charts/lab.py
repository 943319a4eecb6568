"""Reads .lab files: `start end label` on each line, in seconds."""

import re
from collections.abc import Iterator, Sequence

from generation.music.charts.labels import read_label
from generation.music.charts.seconds import Beat, TimedChord, from_seconds
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Progression

_SECONDS = r"\d{1,9}(?:[.,]\d*)?(?:[eE][-+]?\d{1,2})?"
_ROW = re.compile(rf'"?({_SECONDS})"?(?:[,;]\s*|\s+)"?({_SECONDS})"?(?:[,;]\s*|\s+)"?([A-Za-z][^"\t;]*+)["\s;]*')
_DAMAGED_ROW = re.compile(r'["+.-]?\d|(?!# ).*\d[\s,;"]{1,9}[A-GNX](?:[b#:/]|"?$)')


def looks_like_lab(text: str) -> bool:
    """Most lines are rows. A song sheet may count "1 2 And", and a number chart may open with "1 4 b7"."""
    lines = [line for line in map(str.strip, text[:2000].splitlines()) if line and not line.startswith("#")]
    rows = sum(bool(row and (row[3][0].isupper() or ":" in row[3])) for row in map(_ROW.fullmatch, lines))
    return rows > 0 and 3 * rows >= len(lines)


def timed_rows(text: str) -> Iterator[tuple[int, float, float, str]]:
    """The line number, start, end and label of each row. Headings and comments are passed over."""
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if row := _ROW.fullmatch(line):
            start, end = (float(seconds.replace(",", ".")) for seconds in row.group(1, 2))
            if end < start:
                raise MusicError(f"Line {number}: {quoted(line)} ends before it starts.")
            yield number, start, end, row[3].strip(" ,")
        elif _DAMAGED_ROW.match(line):
            raise MusicError(f"Line {number}: {quoted(line)} is not a start, an end and a chord.")


def read_lab(
    text: str, title: str = "", beats: Sequence[Beat] = (), keys: Sequence[tuple[float, Key]] = ()
) -> Progression:
    segments = []
    for number, start, end, label in timed_rows(text):
        try:
            segments.append(TimedChord(start, end, read_label(label)))
        except MusicError as error:
            raise MusicError(f"Line {number}: {error}") from None
    return from_seconds(segments, beats, keys, title)
