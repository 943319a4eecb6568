"""Has a sheet engraved by a process of its own, since Verovio would hold up every other request, and keeps it."""

import gzip
from functools import lru_cache

from generation.music.errors import MusicError
from generation.music.export.apart import order_for, write_apart
from generation.music.progression import Progression
from generation.sheets.orders import MOST_BARS, MOST_CHORDS, MOST_NOTES, SheetOptions

_KEPT = 200  # sheets. Most take 10 kB, and the largest 300 kB


def packed_sheet(progression: Progression, options: SheetOptions) -> bytes:
    """A `Sheet` as gzipped JSON. It is kept by its music, so an edit makes a new one and none goes stale."""
    check_size(progression)
    return _engraved(order_for(progression, options))


def check_size(progression: Progression) -> None:
    if not progression.spans:
        raise MusicError("There is no music to write down yet.")
    sizes = (
        (len(progression.bar_lines) - 1, MOST_BARS, "bars"),
        (len(progression.spans), MOST_CHORDS, "chords"),
        (len(progression.melody), MOST_NOTES, "melody notes"),
    )
    for count, limit, what in sizes:
        if count > limit:
            raise MusicError(
                f"A lead sheet holds at most {limit:,} {what}, and this has {count:,}. "
                "Download it as MusicXML to open it in a notation program."
            )


@lru_cache(maxsize=_KEPT)
def _engraved(order: bytes) -> bytes:
    return gzip.compress(write_apart("generation.sheets.engraver:sheet_json", order), compresslevel=4)
