"""Reads RomanText analyses. music21 names each distinct figure once; the bars around them are read here."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.chords import Chord
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import COMMON_TIME, Meter, Progression

_MEASURE = re.compile(r"m(\d{1,4})([a-z]?):?\s+(.*)")
_COPY = re.compile(r"m(\d{1,4})(?:-m?(\d{1,4}))?\s*=\s*m?(\d{1,4})")
_BEAT = re.compile(r"b(?=[\d.])(\d{0,2})(\.\d+)?(\.5)?:?")
_KEY = re.compile(r"([A-Ga-g])([b#-]?):")
_SIGNATURE = re.compile(r"time signature\s*:\s*(slow|fast)?\s*(\d+/\d+|cut|c)", re.I)
_TITLE = re.compile(r"title\s*:(.*)", re.I)
_AUGMENTED_SIXTH = re.compile("It|Ger|Fr")


class _Entry(NamedTuple):
    beat: float  # from 0, in the beats that the analyst counts
    figure: str
    new_key: Key | None


@dataclass
class _Measure:
    meter: Meter
    beat_length: float
    entries: list[_Entry] = field(default_factory=list)


def read_romantext(text: str) -> Progression:
    """Repeat signs are marked too seldom to follow, so of two endings only the second is kept."""
    measures: dict[int, _Measure] = {}
    blank = _Measure(COMMON_TIME, 1.0)
    title = ""
    for line in map(str.strip, text.splitlines()):
        if signature := _SIGNATURE.match(line):
            blank = _blank_measure(signature[2].lower(), (signature[1] or "").lower())
        elif heading := _TITLE.match(line):
            title = heading[1].strip()
        elif copy := _COPY.match(line):
            first, source = int(copy[1]), int(copy[3])
            for offset in range(int(copy[2] or first) - first + 1):
                measures[first + offset] = replace(blank, entries=_copied(measures, source + offset, offset == 0))
        elif measure := _MEASURE.match(line):
            number = int(measure[1])
            if measure[2] == "b" and number in measures:
                measures = {earlier: kept for earlier, kept in measures.items() if earlier < number}
            if number in measures and not measure[2] and number < max(measures):
                continue  # a slip in the numbering must not overwrite an earlier measure
            measures[number] = replace(blank, entries=_entries(measure[3]))
    if not measures:
        raise MusicError("There are no measures in it.")
    return assemble(_bars(measures), title=title)


def _blank_measure(signature: str, speed: str) -> _Measure:
    meter = Meter.parse({"c": "4/4", "cut": "2/2"}.get(signature, signature))
    is_compound = meter.beats % 3 == 0 and speed != "slow" and (meter.beats > 3 or meter.unit >= 8)
    return _Measure(meter, (12 if is_compound else 4) / meter.unit)


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    beat, key = 0.0, None
    for token in re.sub(r"(?<=[A-Ga-g#]):", ": ", text).split():
        if found := _BEAT.fullmatch(token):
            # Thirds are written .33 and .66, and b1.66.5 lies half a third later.
            beat = round(24 * (int(found[1] or 1) - 1 + float(found[2] or 0) + bool(found[3]) / 6)) / 24
        elif found := _KEY.fullmatch(token):
            key = Key.parse(f"{found[1].upper()}{found[2].replace('-', 'b')} {'minor' if found[1].islower() else ''}")
        elif token.strip(":|"):
            entries.append(_Entry(beat, token, key))
            key = None
    return entries


def _copied(measures: dict[int, _Measure], number: int, opens_copy: bool) -> list[_Entry]:
    entries = measures[number].entries if number in measures else []
    if opens_copy and not (entries and entries[0].beat == 0):
        earlier = [entry for before in sorted(measures) if before < number for entry in measures[before].entries]
        return [_Entry(0, entry.figure, None) for entry in earlier[-1:]] + entries
    return entries


def _bars(measures: dict[int, _Measure]) -> list[WrittenBar]:
    bars = []
    key = None
    measure = measures[min(measures)]
    for number in range(min(measures), max(measures) + 1):
        measure = measures.get(number) or replace(measure, entries=[])
        bar = WrittenBar(measure.meter, key=key)
        for beat, figure, new_key in measure.entries:
            key = new_key or key
            if key is None:
                raise MusicError(f"Measure {number} has a chord before any key.")
            if bar.key is None or 2 * beat * measure.beat_length < bar.length:
                bar.key = key  # a change of key is kept at the nearer bar line
            chord = _chord_in_c(figure, key.minor)
            root = Note(chord.root.fifths + key.tonic.fifths).plain()
            bar.changes.append((beat * measure.beat_length, replace(chord, root=root)))
        bars.append(bar)
    return bars


@cache
def _chord_in_c(figure: str, minor: bool) -> Chord:
    from music21 import exceptions21, roman

    cautionary = roman.Minor67Default.CAUTIONARY
    try:
        numeral = roman.RomanNumeral(
            re.sub(r"(?<=\d)/(?=\d)", "", figure).replace("/o", "ø"),
            "c" if minor else "C",
            sixthMinor=cautionary,
            seventhMinor=cautionary,
        )
        root = numeral.root()
    except (exceptions21.Music21Exception, ValueError):
        raise MusicError(f"{quoted(figure)} is not a Roman numeral.") from None
    if _AUGMENTED_SIXTH.match(figure):
        # A lead sheet names these as sevenths on the flat sixth degree.
        root = root.transpose("d3" if "Fr" not in figure else "d5")
    root_note = Note.parse(root.name.replace("-", "b"))
    intervals = frozenset((pitch.pitchClass - root.pitchClass) % 12 for pitch in numeral.pitches)
    return Chord(root_note, intervals, (numeral.bass().pitchClass - root.pitchClass) % 12)
