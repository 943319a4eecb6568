"""Reading, writing and engraving charts. Times are CPU time. `--data` adds the OpenEWLD lead sheets."""

import argparse
import resource
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import median
from typing import Any
from urllib.parse import quote

from generation.corpus.files import find_collections
from generation.music.arrangement import Arrangement
from generation.music.charts import PASTE, TYPED, UPLOAD, read_chart, read_chart_file, split_playlist
from generation.music.charts.xml_files import unpack_mxl
from generation.music.errors import MusicError
from generation.music.export.formats import musicxml_file
from generation.music.export.musicxml import to_musicxml
from generation.music.export.text import to_text
from generation.music.progression import Progression
from generation.sheets.engraver import engrave
from generation.sheets.orders import SheetOptions

_SAMPLED = 10  # music21 reads every tenth score, and every tenth is engraved
_PAGE = 226 / 186  # the height over the width of the music that fits a page at full size
_MOST_SQUEEZED = 1.6


def run(args: argparse.Namespace) -> dict[str, Any]:
    figures = {"at_the_limits_ms": _at_the_limits()}
    figures["peak_mb"] = {"after_those": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}
    for collection in find_collections(args.data) if args.data else ():
        if collection.name == "openewld":
            files = [data for path, data in sorted(collection.files().items()) if path.suffix == ".mxl"]
            figures |= _lead_sheets(files)
    return figures


def _cpu_ms(call: Callable[[], object]) -> float:
    started = time.process_time()
    with suppress(MusicError):
        call()
    return 1000 * (time.process_time() - started)


def _at_the_limits() -> dict[str, float]:
    def playlist(songs: int) -> bytes:
        return ("irealbook://" + quote("Tune=Anon=Swing=C=n={" + "C |G |" * 12 + "<100x>F }=") * songs).encode()

    sheet = "".join(f"G      Am7     D/F#\nthese are the words of line {number} of a song\n" for number in range(490))
    longest = read_chart("|: C G Am F :| x100\n" * 12)
    return {
        "typed 100 chords x100": _cpu_ms(lambda: read_chart("|: " + "C G " * 50 + ":| x100", budget=TYPED)),
        "pasted 800 songs x100": _cpu_ms(lambda: split_playlist(playlist(800), PASTE)),
        "uploaded 3,000 songs x100": _cpu_ms(lambda: split_playlist(playlist(3000), UPLOAD)),
        "pasted sheet of 1,470 chords": _cpu_ms(lambda: read_chart(sheet, budget=PASTE)),
        "4,800 bars as text": _cpu_ms(lambda: to_text(longest)),
        "4,800 bars as MusicXML": _cpu_ms(lambda: musicxml_file(longest, Arrangement())),
    }


def _lead_sheets(files: list[bytes]) -> dict[str, Any]:
    songs = {}
    for data in files:
        with suppress(MusicError):
            songs[data] = read_chart_file("song", data)
    sample = {data: chart.progression for data, chart in list(songs.items())[::_SAMPLED]}
    writers = {"text": to_text, "musicxml": lambda song: to_musicxml(song, Arrangement()).decode()}
    return {
        "openewld": {
            "files": len(files),
            "opened": len(songs),
            "with_melody": sum(bool(chart.progression.melody) for chart in songs.values()),
            "key_not_the_signature": sum("signature" in " ".join(chart.notes) for chart in songs.values()),
        },
        "read_back_the_same": {
            name: sum(_gist(read_chart(write(song))) == _gist(song) for song, _ in songs.values())
            for name, write in writers.items()
        },
        "beside_music21": _beside_music21(sample),
        "engraving": _engraving(list(sample.values())),
    }


def _gist(song: Progression) -> object:
    chords = [(chord, round(beats, 2)) for chord, beats in song.merged().spans]
    return chords, _notes(song), song.sections, song.key, song.key_changes, song.meter, song.title


def _notes(song: Progression) -> list[tuple[float, int]]:
    return [(round(note.start, 2), note.pitch) for note in song.melody]


def _beside_music21(sample: dict[bytes, Progression]) -> dict[str, float]:
    from music21 import converter, exceptions21, note

    def struck(data: bytes) -> list[tuple[float, int]]:
        played = converter.parseData(unpack_mxl(data), format="musicxml").getElementsByClass("Part")[0].expandRepeats()
        notes = (each for each in played.flatten().getElementsByClass(note.Note) if each.quarterLength)
        return [(round(float(n.offset), 2), n.pitch.midi) for n in notes if not n.tie or n.tie.type == "start"]

    agreed, theirs = [], []
    for data, song in sample.items():
        started = time.process_time()
        with suppress(exceptions21.Music21Exception):
            agreed.append(struck(data) == _notes(song))
        theirs.append(1000 * (time.process_time() - started))
    return {
        "scores": len(sample),
        "music21_played_out": len(agreed),
        "same_melody": sum(agreed),
        "ms": median(_cpu_ms(partial(read_chart_file, "song", data)) for data in sample),
        "music21_ms": median(theirs),
    }


def _engraving(songs: list[Progression]) -> dict[str, float]:
    times, tallness = [], []
    for song in songs:
        started = time.process_time()
        sheet = engrave(song, SheetOptions(figures="numerals"))
        times.append(1000 * (time.process_time() - started))
        boxes = [[float(number) for number in line.attributes["viewBox"].split()] for line in sheet.lines]
        if len(song.bar_lines) <= 37:
            tallness.append(sum(height / width for _, _, width, height in boxes))
    return {
        "ms": median(times),
        "of_36_bars_or_fewer": len(tallness),
        "on_one_page": sum(each <= _MOST_SQUEEZED for each in tallness),
        "at_full_size": sum(each <= _PAGE for each in tallness),
    }
