"""Reads CoCoPops' Humdrum files: the first analyst's chords, the lead vocal and the sections.

The Billboard half gives each chord and note its length. In the Rolling Stone half the rows of a bar share it equally.
"""

import re
from dataclasses import dataclass, field

from generation.corpus.tonics import with_keys_on
from generation.music.charts.bars import WrittenBar, WrittenNote, assemble
from generation.music.errors import MusicError
from generation.music.harte import parse_harte
from generation.music.notes import Note
from generation.music.progression import COMMON_TIME, Meter, Progression

_NUMERALS, _CHORDS = 0, 1
_LENGTH = re.compile(r"(\d{1,3})(?:%(\d{1,2}))?(\.*)")
_PITCH = re.compile(r"([A-Ga-g])\1*([#-]*)")
_TONIC = re.compile(r"\*([A-Ga-g][#-]?):")
_METER = re.compile(r"\*M(\d+/\d+)")
_SECTION = re.compile(r"\*>(?!Letter>)(?:Label>+)?(.+)")
# Where only onsets are given, a note is taken to last until the next, but no more than this many beats.
_LONGEST_UNMEASURED = 2.0


@dataclass
class _KernMeasure:
    meter: Meter
    tonic: str
    section: str | None = None
    rows: list[list[str]] = field(default_factory=list)


def reference(text: str, code: str) -> str:
    """A file's record, such as OTL for its title or COC for its artist."""
    found = re.search(rf"^!!!{code}: *(.*)", text, re.M)
    return found[1].strip() if found else ""


def read_humdrum(text: str) -> Progression:
    rows = [line.split("\t") for line in text.splitlines() if line and not line.startswith("!")]
    if not rows or "**kern" not in rows[0][_CHORDS + 1 :] or any(len(row) != len(rows[0]) for row in rows):
        raise MusicError("Every row needs the same spines: numerals, chords and at least one voice.")
    voice = next((row.index("*Hstimme") for row in rows if "*Hstimme" in row), rows[0].index("**kern"))
    on_a_grid = any(row[0].startswith("*tb") for row in rows)
    measures = _measures(rows)
    bars = with_keys_on([each.tonic for each in measures], [_bar(each, voice, on_a_grid) for each in measures])
    if not any(chord for bar in bars for _, chord in bar.changes):
        raise MusicError("There are no chords in it.")
    return assemble(bars, title=reference(text, "OTL"))


def _bar(measure: _KernMeasure, voice: int, on_a_grid: bool) -> WrittenBar:
    chord_beats, note_beats = (_row_beats(measure, spine, on_a_grid) for spine in (_NUMERALS, voice))
    bar = WrittenBar(measure.meter, odd_length=chord_beats[-1], section=measure.section)
    for row, chord_beat, note_beat in zip(measure.rows, chord_beats, note_beats, strict=False):
        if row[_CHORDS] != "." or row[_NUMERALS] == "r":
            bar.changes.append((chord_beat, parse_harte(row[_CHORDS].replace("-", "b").replace(".", "N"))))
        token = row[voice].partition(" ")[0]
        beats, sung = _LONGEST_UNMEASURED if on_a_grid else _length(token), _PITCH.search(token)
        if sung and beats and note_beat < bar.length:
            bar.notes.append(WrittenNote(note_beat, beats, _pitch(sung), tied="[" in token or "_" in token))
    return bar


def _measures(rows: list[list[str]]) -> list[_KernMeasure]:
    measures = [_KernMeasure(COMMON_TIME, "C")]
    for row in rows:
        measure, first = measures[-1], row[0]
        if first.startswith("="):
            if measure.rows:
                measures.append(_KernMeasure(measure.meter, measure.tonic))
        elif meter := _METER.match(first):
            measure.meter = Meter.parse(meter[1])
        elif tonic := _TONIC.match(first):
            measure.tonic = tonic[1].capitalize().replace("-", "b")
        elif section := _SECTION.match(first):
            measure.section = measure.section or section[1].replace("_", " ").strip()
        elif not first.startswith("*"):
            measure.rows.append(row)
    return [measure for measure in measures if measure.rows]


def _row_beats(measure: _KernMeasure, spine: int, on_a_grid: bool) -> list[float]:
    """Where in the bar each row of a spine falls, and last where the spine ends."""
    beats = [0.0]
    for row in measure.rows:
        beats.append(beats[-1] + (measure.meter.quarters / len(measure.rows) if on_a_grid else _length(row[spine])))
    return [round(beat, 6) for beat in beats]


def _length(token: str) -> float:
    """In beats: `4.` is a dotted quarter, `8%5` five eighths, and a grace note nothing."""
    found = _LENGTH.match(token.lstrip("[({"))
    if not found or "q" in token.lower():
        return 0.0
    return 4 * int(found[2] or 1) / (int(found[1]) or 0.5) * (2 - 0.5 ** len(found[3]))


def _pitch(sung: re.Match[str]) -> int:
    """`c` is middle C, `cc` the octave above and `C` the octave below."""
    letter, accidentals = sung.groups()
    octaves = sung[0].count(letter) - 1
    step = Note.parse(letter.upper()).pitch_class + accidentals.count("#") - accidentals.count("-")
    return step + (60 + 12 * octaves if letter.islower() else 48 - 12 * octaves)
