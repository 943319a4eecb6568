"""Tells the formats apart by their content, and hands each to its reader."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from charset_normalizer import from_bytes

from generation.music.charts.budgets import PASTE, UPLOAD, Budget
from generation.music.charts.chart import Chart
from generation.music.charts.ireal import LINK, IrealSong, ireal_songs
from generation.music.charts.jams import read_jams
from generation.music.charts.lab import looks_like_lab, read_lab
from generation.music.charts.limits import (
    MAX_FILE_BYTES,
    MAX_LAB_CHARACTERS,
    MAX_TITLE_CHARACTERS,
    check_limit,
)
from generation.music.charts.musicxml import read_musicxml
from generation.music.charts.text import read_text, report_text
from generation.music.charts.text_line import LineReport
from generation.music.charts.xml_files import unpack_mxl
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.recordings import refuse_recording

CHART_SUFFIXES = (
    *(".txt", ".md", ".cho", ".chopro", ".chordpro", ".crd", ".pro", ".onsong"),
    *(".musicxml", ".xml", ".mxl", ".html", ".htm", ".lab", ".jams"),
)
_ZIP = b"PK\x03\x04"
_XML = re.compile(r"<(?:\?xml|!--|!DOCTYPE score|score-)")
_JSON = re.compile(r'\{\s*"|[\[{][^{]*\{.*"annotations"\s*:', re.S)
_BEFORE_A_TITLE = re.compile(
    r'(?:(?:^|\{)\s*(?:t|title|section)\s*:|"title"\s*:|-title>|<rehearsal>)[^\n<]*\Z', re.I | re.M
)
_CODE_FENCE = re.compile(r"^```\w*(?=\r?$)", re.M)
_OTHER_DOCUMENTS = {"%pdf": "a PDF", r"{\rtf": "rich text (RTF)", "<!doctype html": "a web page", "<html": "a web page"}
_NOT_A_CHART = "This is not a text chart, ChordPro, MusicXML, iReal Pro, lab or JAMS file."
_ESTIMATED = "The chords are timed in seconds only, so the tempo and the bar lines are estimated."


def read_chart(text: str, key: Key | None = None, budget: Budget = UPLOAD) -> Progression:
    """Anything typed or pasted. `key` serves for numerals, and as the progression's key, unless the text names one."""
    return interpret_chart(text, key, budget).progression


def interpret_chart(text: str, key: Key | None = None, budget: Budget = UPLOAD) -> Chart:
    """As `read_chart`, with the readings to show back to the user."""
    budget.check_text(len(text))
    progression, notes = _interpret(text, key)
    budget.check_music(len(progression.bar_lines) - 1, len(progression.spans))
    return Chart(replace(progression, key=progression.key or key), notes)


def read_chart_file(name: str, data: bytes) -> Chart:
    """An uploaded chart. The name serves only as the title of a chart that has none."""
    check_limit(len(data), MAX_FILE_BYTES, "bytes")
    refuse_recording(data)
    if data.startswith(_ZIP):
        progression, notes = read_musicxml(unpack_mxl(data))
    else:
        text = chart_text(data)
        # XML names its own encoding.
        progression, notes = read_musicxml(data.lstrip()) if _is_xml(text) else _interpret(text, None)
    return Chart(replace(progression, title=progression.title or PurePath(name).stem), notes)


def split_playlist(data: bytes, budget: Budget = UPLOAD) -> list[tuple[str, str]]:
    """The title and a link of its own for each song of an iReal Pro playlist. Empty for anything else.

    All of the songs together must fit the budget, which is checked before any is built.
    """
    check_limit(len(data), MAX_FILE_BYTES, "bytes")
    text = chart_text(data) if b"ireal" in data.replace(b"\0", b"").lower() else ""
    if not _is_ireal(text):
        return []
    budget.check_text(len(text))
    songs = ireal_songs(text)
    if len(songs) == 1:
        return []
    bars = chords = 0
    for song_bars, song_chords in map(IrealSong.played_size, songs):
        bars, chords = bars + song_bars, chords + song_chords
        budget.check_music(bars, chords)
    return [(song.title, song.link) for song in songs]


def chart_text(data: bytes) -> str:
    """The text of an uploaded chart, in whichever encoding it was saved."""
    # A chart is too short, and too full of odd signs, to tell the old encodings apart or to doubt valid Unicode.
    readings = from_bytes(data, cp_isolation=[json.detect_encoding(data).removesuffix("-sig"), "cp1252"], threshold=99)
    if not readings:
        raise MusicError(_NOT_A_CHART)
    return str(min(readings, key=lambda reading: reading.encoding == "cp1252"))


def report_lines(source: str | bytes, key: Key | None = None) -> tuple[LineReport, ...]:
    """What each line of a text or ChordPro chart was taken for. Empty for other formats, and past a paste's length."""
    if len(source) > PASTE.characters or (isinstance(source, bytes) and source.startswith(_ZIP)):
        return ()
    with suppress(MusicError):
        text = _without_fences(source if isinstance(source, str) else chart_text(source))
        content = text.lstrip()
        if not (_is_ireal(content) or _is_xml(content) or _JSON.match(content) or looks_like_lab(text)):
            return report_text(text, key)
    return ()


def _without_fences(text: str) -> str:
    return _CODE_FENCE.sub("", text.removeprefix("\ufeff"))


def _is_ireal(text: str) -> bool:
    """A link that stands in a title is only part of the title."""
    link = LINK.search(text)
    return bool(
        link and not _BEFORE_A_TITLE.search(text, max(link.start() - 2 * MAX_TITLE_CHARACTERS, 0), link.start())
    )


def _is_xml(text: str) -> bool:
    return bool(_XML.match(text.lstrip())) and not _is_ireal(text)


def _interpret(text: str, key: Key | None) -> Chart:
    text = _without_fences(text)
    content = text.lstrip()
    if _is_ireal(content):
        first, *others = ireal_songs(content)
        note = f"The playlist has {len(others) + 1:,} songs. Only the first, {quoted(first.title)}, is read."
        return Chart(first.progression(), (note,) * bool(others) + first.notes)
    if _is_xml(content):
        return read_musicxml(content)
    if _JSON.match(content):
        progression, has_beats = read_jams(content)
        return Chart(progression, () if has_beats else (_ESTIMATED,))
    for opening, what in _OTHER_DOCUMENTS.items():
        if content[: len(opening)].lower() == opening:
            raise MusicError(f"This is {what}, not a chart. Copy its chords, or save them as plain text.")
    if "\0" in content:
        raise MusicError(_NOT_A_CHART)
    if looks_like_lab(text):
        check_limit(len(text), MAX_LAB_CHARACTERS, "characters")
        return Chart(read_lab(text), (_ESTIMATED,))
    return read_text(text, key)
