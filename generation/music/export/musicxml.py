"""MusicXML: chord symbols and section names over the melody, and the voicings on a grand staff."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from ..arrangement import Arrangement
from ..charts.musicxml import SOFTWARE
from ..charts.musicxml_kinds import KINDS
from ..charts.musicxml_signs import END_OF_SECTION
from ..chords import Chord
from ..notes import Note
from ..progression import BEAT_TOLERANCE, Progression
from ..qualities import name_tones
from ..suffixes import to_suffix
from ..voicing import Voicing
from .notation import StaffBar, StaffNote, staff_bars
from .rhythm import TICKS, BarRhythm

_TYPES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "16th", 32: "32nd"}
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def to_musicxml(progression: Progression, arrangement: Arrangement) -> bytes:
    root = Element("score-partwise", version="4.0")
    _add(_add(root, "work"), "work-title", _NOT_XML.sub(" ", progression.title))
    _add(_add(_add(root, "identification"), "encoding"), "software", SOFTWARE)
    _add(root, "part-list")
    bars = staff_bars(progression)
    has_piano = bool(progression.chords)
    has_lead = bool(progression.melody) or not has_piano
    if has_lead:
        for measure, bar in _part(root, "Melody", bars, ("G",), progression.tempo):
            _lead(measure, bar, has_chords=has_piano)
    if has_piano:
        voicings = arrangement.voicings(progression)
        for measure, bar in _part(root, "Piano", bars, ("G", "F"), None if has_lead else progression.tempo):
            _piano(measure, bar, progression, voicings, has_symbols=not has_lead)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode").encode()


def _add(parent: Element, tag: str, text: object = None) -> Element:
    element = SubElement(parent, tag)
    element.text = None if text is None else str(text)
    return element


def _part(
    root: Element, name: str, bars: Sequence[StaffBar], clefs: Sequence[str], tempo: float | None
) -> Iterator[tuple[Element, StaffBar]]:
    """Each measure, with its signatures. The top part is given the tempo, and has the section names too."""
    part_id = f"P{len(root.findall('part')) + 1}"
    _add(SubElement(root.findall("part-list")[0], "score-part", id=part_id), "part-name", name)
    part = SubElement(root, "part", id=part_id)
    for place, (before, bar) in enumerate(zip([None, *bars], bars, strict=False)):
        measure = SubElement(part, "measure", number=str(place + (not bars[0].lead)))
        measure.tail = "\n"
        if bar.lead:
            measure.set("implicit", "yes")
        if before is None or (bar.key, bar.meter) != (before.key, before.meter):
            _attributes(measure, bar, before, clefs)
        if tempo and before is None:
            direction = SubElement(measure, "direction", placement="above")
            metronome = _add(_add(direction, "direction-type"), "metronome")
            _add(metronome, "beat-unit", "quarter")
            _add(metronome, "per-minute", round(tempo))
            SubElement(direction, "sound", tempo=f"{tempo:g}")
        if tempo and bar.section is not None:
            mark = _add(SubElement(measure, "direction", placement="above"), "direction-type")
            if bar.section:
                _add(mark, "rehearsal", _NOT_XML.sub(" ", bar.section))
            else:
                _add(mark, "other-direction", END_OF_SECTION).set("print-object", "no")
        yield measure, bar
        if place + 1 == len(bars) or bars[place + 1].section is not None:
            style = "light-heavy" if place + 1 == len(bars) else "light-light"
            _add(SubElement(measure, "barline", location="right"), "bar-style", style)


def _attributes(measure: Element, bar: StaffBar, before: StaffBar | None, clefs: Sequence[str]) -> None:
    attributes = _add(measure, "attributes")
    _add(attributes, "divisions", TICKS)
    if bar.key and (before is None or bar.key != before.key):
        signature = _add(attributes, "key")
        _add(signature, "fifths", bar.key.sharps)
        _add(signature, "mode", bar.key.mode)
    if before is None or bar.meter != before.meter:
        time = _add(attributes, "time")
        _add(time, "beats", bar.meter.beats)
        _add(time, "beat-type", bar.meter.unit)
    if before is None:
        _add(attributes, "staves", len(clefs))
        for number, sign in enumerate(clefs, start=1):
            clef = SubElement(attributes, "clef", number=str(number))
            _add(clef, "sign", sign)
            _add(clef, "line", 2 if sign == "G" else 4)


def _lead(measure: Element, bar: StaffBar, has_chords: bool) -> None:
    """A symbol that falls inside a note stands before it, with an offset."""
    symbols = [(bar.tick_of(cell.start), cell.chord) for cell in bar.bar.cells if has_chords and not cell.held]
    notes = bar.notes or tuple(map(StaffNote, BarRhythm(bar.meter, (), bar.lead).values(0, bar.ticks, is_rest=True)))
    beams = {place: "continue" for beam in bar.beams for place in beam}
    beams |= {beam[edge]: word for beam in bar.beams for edge, word in ((0, "begin"), (-1, "end"))}
    for place, note in enumerate(notes):
        for tick, chord in symbols:
            if 0 <= tick - note.value.start < note.value.ticks:
                measure.append(harmony := _harmony(chord))
                if tick > note.value.start:
                    _add(harmony, "offset", tick - note.value.start)
        _note(measure, note, beam=beams.get(place), brackets=_brackets(notes, place))


def _brackets(notes: Sequence[StaffNote], place: int) -> list[str]:
    together = [index for index, note in enumerate(notes) if note.value.triplet == notes[place].value.triplet]
    edges = (("start", together[0]), ("stop", together[-1]))
    return [edge for edge, index in edges if index == place and notes[place].value.triplet is not None]


def _piano(
    measure: Element, bar: StaffBar, progression: Progression, voicings: Sequence[Voicing | None], has_symbols: bool
) -> None:
    cells = bar.bar.cells
    rhythm = BarRhythm(bar.meter, [0, *(bar.tick_of(cell.end) for cell in cells)], bar.lead)
    for staff in (1, 2):
        for cell in cells:
            if staff == 1 and has_symbols and not cell.held:
                measure.append(_harmony(cell.chord))
            voicing, chord = voicings[cell.span_index], cell.chord
            pitches = () if voicing is None else voicing.upper if staff == 1 else (voicing.bass,)
            names = {note.pitch_class: note.plain() for note in (*chord.notes, chord.bass_note)} if chord else {}
            goes_on = progression.starts[cell.span_index + 1] > bar.bar.end + BEAT_TOLERANCE
            values = list(rhythm.values(bar.tick_of(cell.start), bar.tick_of(cell.end), is_rest=not pitches))
            for value in values:
                ties = (value is not values[0] or cell.held, value is not values[-1] or goes_on)
                if not pitches:
                    _note(measure, StaffNote(value), staff)
                for pitch in pitches:
                    name = names.get(pitch % 12) or Note.from_pitch_class(pitch % 12)
                    note = StaffNote(value, name, (pitch - name.alter) // 12 - 1, None, *ties)
                    _note(measure, note, staff, is_stacked=pitch != pitches[0])
        if staff == 1:
            _add(_add(measure, "backup"), "duration", bar.tick_of(cells[-1].end))


def _harmony(chord: Chord | None) -> Element:
    harmony = Element("harmony")
    if chord is None:
        _add(_add(harmony, "root"), "root-step", "C").set("text", "")
        _add(harmony, "kind", "none").set("text", "N.C.")
        return harmony
    quality, added, omitted = name_tones(chord.intervals, harte=True)
    _note_name(_add(harmony, "root"), chord.root, "root-")
    _add(harmony, "kind", KINDS[str(quality.harte)]).set("text", to_suffix(chord.intervals))
    if chord.bass:
        _note_name(_add(harmony, "bass"), chord.bass_note.plain(), "bass-")
    for change, degrees in (("subtract", omitted), ("add", added)):
        for number, alter in degrees:
            # The kind's text already shows it.
            degree = SubElement(harmony, "degree", {"print-object": "no"})
            _add(degree, "degree-value", number)
            # An added degree is counted on a dominant chord, whose seventh is flat.
            _add(degree, "degree-alter", alter + (number == 7) if change == "add" else 0)
            _add(degree, "degree-type", change)
    return harmony


def _note_name(parent: Element, note: Note, prefix: str = "") -> None:
    _add(parent, f"{prefix}step", note.letter)
    if note.alter:
        _add(parent, f"{prefix}alter", note.alter)


def _note(
    measure: Element,
    note: StaffNote,
    staff: int = 1,
    is_stacked: bool = False,
    beam: str | None = None,
    brackets: Sequence[str] = (),
) -> None:
    element, value = _add(measure, "note"), note.value
    if is_stacked:
        _add(element, "chord")
    sound = _add(element, "pitch" if note.name else "rest")
    if note.name:
        _note_name(sound, note.name)
        _add(sound, "octave", note.octave)
    _add(element, "duration", value.ticks)
    ties = ["stop"] * note.tied_back + ["start"] * note.tied_on
    for tie in ties:
        SubElement(element, "tie", type=tie)
    _add(element, "voice", staff)
    _add(element, "type", _TYPES.get(value.denominator, "32nd"))
    if value.is_dotted:
        _add(element, "dot")
    if note.sign is not None:
        _add(element, "accidental", _ACCIDENTALS[note.sign])
    if value.triplet is not None:
        modification = _add(element, "time-modification")
        _add(modification, "actual-notes", 3)
        _add(modification, "normal-notes", 2)
    _add(element, "staff", staff)
    if beam:
        _add(element, "beam", beam).set("number", "1")
    if ties or brackets:
        notations = _add(element, "notations")
        for tag, kind in (*(("tied", tie) for tie in ties), *(("tuplet", edge) for edge in brackets)):
            SubElement(notations, tag, type=kind)
