"""Writes a sheet's bars in MEI, the notation that Verovio engraves."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from generation.music.export.notation import StaffBar, StaffNote
from generation.music.export.rhythm import TICKS, BarRhythm
from generation.music.keys import Key
from generation.music.progression import Cell
from generation.music.symbols import to_symbol
from generation.sheets.folding import PrintedBar
from generation.sheets.parts import PlayerPart, with_signs

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
# A root, numeral or number with its triad; what is raised after it; and what follows a slash.
_NAME = re.compile(r"((?:[A-G][♭♯]*|[♭♯]*(?:[IViv]+|[1-7]))(?:m(?!aj)|dim|aug|\+|°)?)(.*?)(/(?!9)[^/]*(?:/.*)?)?")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\uf8ff\ufffe\uffff]")
_LONGEST_NAME = 36


def to_mei(part: PlayerPart, bars: Sequence[PrintedBar], line_starts: Sequence[int]) -> str:
    root = Element("mei", {"xmlns": "http://www.music-encoding.org/ns/mei", "meiversion": "5.0"})
    score = _nested(root, "music", "body", "mdiv", "score")
    first = bars[0].music
    staff = _nested(score, "scoreDef", "staffGrp", "staffDef")
    staff.attrib = {"n": "1", "lines": "5", "clef.shape": "G", "clef.line": "2"}
    if part.octaves:
        staff.attrib |= {"clef.dis": "8" if abs(part.octaves) == 1 else "15"}
        staff.attrib |= {"clef.dis.place": "above" if part.octaves > 0 else "below"}
    score[0].attrib = _signatures(first, None)
    section = SubElement(score, "section")
    writer = _MeasureWriter(part, bars, set(line_starts))
    for ending, places in groupby(range(len(bars)), key=lambda place: bars[place].ending):
        parent = section
        for place in places:
            if place in line_starts[1:]:
                SubElement(parent, "pb")
            if place and (changes := _signatures(bars[place].music, bars[place - 1].music)):
                SubElement(parent, "scoreDef", changes)
            if ending and parent is section:
                parent = SubElement(section, "ending", n=f"{ending}.", lendsym="angledown" if ending == 1 else "none")
            parent.append(writer.measure(place))
    return tostring(root, encoding="unicode")


def _nested(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent


def _signatures(bar: StaffBar, before: StaffBar | None) -> dict[str, str]:
    def sharps(key: Key | None) -> int:
        return key.sharps if key else 0

    attributes = {}
    if before is None or sharps(bar.key) != sharps(before.key):
        count = sharps(bar.key)
        attributes["keysig"] = f"{abs(count)}{'s' if count > 0 else 'f'}" if count else "0"
    if before is None or bar.meter != before.meter:
        attributes |= {"meter.count": str(bar.meter.beats), "meter.unit": str(bar.meter.unit)}
    return attributes


class _MeasureWriter:
    def __init__(self, part: PlayerPart, bars: Sequence[PrintedBar], line_starts: set[int]) -> None:
        self.part, self.bars, self.line_starts = part, bars, line_starts
        self.is_silent = [not any(note.name for note in bar.music.notes) for bar in bars]

    def measure(self, place: int) -> Element:
        printed, following = self.bars[place], self.bars[place + 1 : place + 2]
        bar = printed.music
        number = printed.place + (not self.bars[0].music.lead)
        measure = Element("measure", n=str(number))
        if bar.ticks != bar.meter.quarters * TICKS:
            measure.set("metcon", "false")
        if printed.opens_repeat:
            measure.set("left", "rptstart")
        if printed.times or not following:
            measure.set("right", "rptend" if printed.times else "end")
        elif following[0].section is not None or following[0].music.key != bar.key:
            measure.set("right", "dbl")
        staff = SubElement(measure, "staff", n="1")
        layer = SubElement(staff, "layer", n="1")
        # One bar without the tune is a rest in it. In a longer stretch, the band keeps time.
        if self.is_silent[place] and (not bar.notes or sum(self.is_silent[max(place - 1, 0) : place + 2]) > 1):
            _slashes(layer, bar)
        elif self.is_silent[place] and "metcon" not in measure.attrib:
            SubElement(layer, "mRest")
        else:
            self._notes(measure, layer, place)
        self._chords(measure, place)
        if printed.section:
            name = _UNPRINTABLE.sub(" ", printed.section)
            mark = SubElement(measure, "reh", staff="1", tstamp="0", place="above")
            text = SubElement(mark, "rend", rend="box", halign="left", fontweight="bold", fontsize="90%")
            text.text = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        if printed.times > 2:
            count = SubElement(measure, "dir", staff="1", tstamp=str(bar.meter.beats + 1), place="above")
            SubElement(count, "rend", halign="right").text = f"{printed.times} times"
        return measure

    def _notes(self, measure: Element, layer: Element, place: int) -> None:
        bar = self.bars[place].music
        beams = {index: beam for beam in bar.beams for index in beam}
        for triplet, indexes in groupby(range(len(bar.notes)), key=lambda index: bar.notes[index].value.triplet):
            group = layer if triplet is None else SubElement(layer, "tuplet", num="3", numbase="2")
            for beam, together in groupby(indexes, key=beams.get):
                parent = SubElement(group, "beam") if beam else group
                for index in together:
                    parent.append(_note(bar.notes[index], f"note-{place}-{index}"))
                    self._ties(measure, place, index)

    def _ties(self, measure: Element, place: int, index: int) -> None:
        """Where a repeat parts two tied notes on the page, each has half of the tie."""
        bars, own = self.bars, f"#note-{place}-{index}"
        notes = bars[place].music.notes
        if notes[index].tied_on and index + 1 < len(notes):
            SubElement(measure, "tie", startid=own, endid=f"#note-{place}-{index + 1}")
        elif notes[index].tied_on and place + 1 < len(bars) and not bars[place].times:
            SubElement(measure, "tie", startid=own, endid=f"#note-{place + 1}-0")
        elif notes[index].tied_on:
            SubElement(measure, "tie", startid=own, tstamp2=f"0m+{bars[place].music.meter.beats + 1}", staff="1")
        if index == 0 and notes[0].tied_back and place and bars[place - 1].times:
            SubElement(measure, "tie", tstamp="0", endid=own, staff="1")

    def _chords(self, measure: Element, place: int) -> None:
        printed = self.bars[place]
        bar = printed.music
        is_entry = place in self.line_starts or printed.opens_repeat or printed.ending != self.bars[place - 1].ending
        is_entry = is_entry or bool(self.bars[place - 1].times)
        for cell in bar.bar.cells:
            is_needless = cell.chord is None and (cell.held or not self.part.music.chords or bar.lead)
            if (cell.held and not is_entry) or is_needless:
                continue
            _name(measure, bar, cell, to_symbol(cell.chord), "above")
            if figure := self.part.figures[cell.span_index]:
                _name(measure, bar, cell, figure, "below")


def _name(measure: Element, bar: StaffBar, cell: Cell, text: str, side: str) -> None:
    beat = 1 + bar.tick_of(cell.start) / TICKS * bar.meter.unit / 4
    harm = SubElement(measure, "harm", staff="1", tstamp=f"{beat:.4f}", place=side, n=side, type=side)
    found = _NAME.fullmatch(with_signs(text))
    plain, raised, bass = found.groups() if found else (text, "", "")
    SubElement(harm, "rend").text = plain
    if raised:
        SubElement(harm, "rend", rend="sup", fontsize="125%").text = raised
    if bass:
        SubElement(harm, "rend").text = bass


def _note(note: StaffNote, name: str) -> Element:
    element = Element("note" if note.name else "rest", {"xml:id": name, "dur": str(note.value.denominator)})
    if note.value.is_dotted:
        element.set("dots", "1")
    if note.name:
        element.attrib |= {"pname": note.name.letter.lower(), "oct": str(note.octave)}
    if note.sign is not None:
        element.set("accid", _ACCIDENTALS[note.sign])
    return element


def _slashes(layer: Element, bar: StaffBar) -> None:
    pulse = min(round(bar.meter.pulse * TICKS), TICKS * 3 // 2 if bar.meter.unit > 4 else TICKS)
    edges = sorted({0, bar.ticks, *range(-bar.lead % pulse, bar.ticks, pulse)})
    rhythm = BarRhythm(bar.meter, (), bar.lead)
    for start, end in pairwise(edges):
        for value in rhythm.values(start, end):
            slash = {"pname": "b", "oct": "4", "head.shape": "slash", "stem.visible": "false", "type": "slash"}
            SubElement(layer, "note", slash, dur=str(value.denominator), dots=str(int(value.is_dotted)))
