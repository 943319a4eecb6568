"""Has a sheet engraved by a process of its own, since Verovio would hold up every other request, and keeps it."""

import gzip
import os
import subprocess
import sys
import threading
from functools import lru_cache
from pathlib import Path

import msgspec

from generation.core.limits import LimitExceeded
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.sheets.orders import MOST_BARS, MOST_CHORDS, MOST_NOTES, SheetOptions, SheetOrder

AT_ONCE = 2
_KEPT = 200  # sheets. Most take 10 kB, and the largest 300 kB
_PATIENCE_SECONDS = 20

_room = threading.Semaphore(AT_ONCE)


def packed_sheet(progression: Progression, options: SheetOptions) -> bytes:
    """A `Sheet` as gzipped JSON. It is kept by its music, so an edit makes a new one and none goes stale."""
    check_size(progression)
    return _engraved(msgspec.json.encode(SheetOrder(progression.to_dict(), options)))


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
    if not _room.acquire(timeout=_PATIENCE_SECONDS):
        raise LimitExceeded("Many lead sheets are being written just now. Try again in a moment.")
    try:
        command = [sys.executable, "-P", "-m", f"{__package__}.engraver"]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        done = subprocess.run(
            command, input=order, stdout=subprocess.PIPE, env=environment, timeout=_PATIENCE_SECONDS, check=True
        )
    finally:
        _room.release()
    return gzip.compress(done.stdout, compresslevel=4)
