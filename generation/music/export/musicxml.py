"""MusicXML: chord symbols over the voicings on a grand staff, each held for its chord's length."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..arrangement import Arrangement
from ..charts.musicxml_kinds import KINDS
from ..chords import Chord
from ..keys import Key
from ..notes import Note
from ..progression import BEAT_TOLERANCE, Bar, Cell, Meter, Progression
from ..qualities import name_tones
from ..suffixes import to_suffix
from ..voicing import Voicing
from .midi import bar_meters

DIVISIONS = 24
_TYPES = {96: "whole", 48: "half", 24: "quarter", 12: "eighth", 6: "16th", 3: "32nd"}
_DOTTED = {length * 3 // 2: name for length, name in _TYPES.items() if length > 3}
_TRIPLETS = {length * 2 // 3: name for length, name in _TYPES.items()}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def to_musicxml(progression: Progression, arrangement: Arrangement) -> bytes:
    root = Element("score-partwise", version="4.0")
    _add(_add(root, "work"), "work-title", _NOT_XML.sub(" ", progression.title))
    _add(SubElement(_add(root, "part-list"), "score-part", id="P1"), "part-name", "Piano")
    part = SubElement(root, "part", id="P1")
    voicings, bars, meters = arrangement.voicings(progression), progression.bars(), bar_meters(progression)
    pickup = len(bars) > 1 and meters[0].quarters < progression.meter.quarters
    key, meter = None, None
    for position, bar in enumerate(bars):
        measure = SubElement(part, "measure", number=str(position + 1 - pickup))
        bar_key, bar_meter = progression.key_at(bar.start), meters[position]
        if pickup and position == 0:
            measure.set("implicit", "yes")
            bar_meter = progression.meter
        if (bar_key, bar_meter) != (key, meter):
            _attributes(measure, bar_key if bar_key != key else None, bar_meter if bar_meter != meter else None)
            key, meter = bar_key, bar_meter
        if position == 0:
            _opening(measure, progression.tempo)
        _staves(measure, bar, progression, voicings)
    indent(root)
    return bytes(tostring(root, encoding="UTF-8", xml_declaration=True))


def _add(parent: Element, tag: str, text: object = None) -> Element:
    element = SubElement(parent, tag)
    element.text = None if text is None else str(text)
    return element


def _attributes(measure: Element, key: Key | None, meter: Meter | None) -> None:
    attributes = _add(measure, "attributes")
    _add(attributes, "divisions", DIVISIONS)
    if key:
        signature = _add(attributes, "key")
        _add(signature, "fifths", key.sharps)
        _add(signature, "mode", key.mode)
    if meter:
        time = _add(attributes, "time")
        _add(time, "beats", meter.beats)
        _add(time, "beat-type", meter.unit)


def _opening(measure: Element, tempo: float) -> None:
    attributes = measure[0]
    _add(attributes, "staves", 2)
    for number, sign, line in (("1", "G", 2), ("2", "F", 4)):
        clef = SubElement(attributes, "clef", number=number)
        _add(clef, "sign", sign)
        _add(clef, "line", line)
    direction = SubElement(measure, "direction", placement="above")
    metronome = _add(_add(direction, "direction-type"), "metronome")
    _add(metronome, "beat-unit", "quarter")
    _add(metronome, "per-minute", round(tempo))
    SubElement(direction, "sound", tempo=f"{tempo:g}")


def _staves(measure: Element, bar: Bar, progression: Progression, voicings: Sequence[Voicing | None]) -> None:
    def divisions(beat: float) -> int:
        return round((beat - bar.start) * DIVISIONS)

    for staff in (1, 2):
        for cell in bar.cells:
            if staff == 1 and not cell.held:
                _harmony(measure, cell.chord)
            voicing = voicings[cell.span_index]
            pitches = () if voicing is None else voicing.upper if staff == 1 else (voicing.bass,)
            goes_on = progression.starts[cell.span_index + 1] > bar.end + BEAT_TOLERANCE
            _notes(measure, cell, pitches, divisions(cell.end) - divisions(cell.start), staff, goes_on)
        if staff == 1:
            _add(_add(measure, "backup"), "duration", divisions(bar.cells[-1].end))


def _harmony(measure: Element, chord: Chord | None) -> None:
    harmony = _add(measure, "harmony")
    if chord is None:
        _add(_add(harmony, "root"), "root-step", "C").set("text", "")
        _add(harmony, "kind", "none").set("text", "N.C.")
        return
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


def _note_name(parent: Element, note: Note, prefix: str = "") -> None:
    _add(parent, f"{prefix}step", note.letter)
    if note.alter:
        _add(parent, f"{prefix}alter", note.alter)


def _notes(measure: Element, cell: Cell, pitches: Sequence[int], length: int, staff: int, goes_on: bool) -> None:
    spellings = (
        {note.pitch_class: note.plain() for note in (*cell.chord.notes, cell.chord.bass_note)} if cell.chord else {}
    )
    values = list(_note_values(length))
    for position, value in enumerate(values):
        ties = ["stop"] * (position > 0 or cell.held) + ["start"] * (position < len(values) - 1 or goes_on)
        if not pitches:
            note = _add(measure, "note")
            _add(note, "rest")
            _value(note, value, staff, [])
        for pitch in pitches:
            note, name = _add(measure, "note"), spellings[pitch % 12]
            if pitch != pitches[0]:
                _add(note, "chord")
            written = _add(note, "pitch")
            _note_name(written, name)
            _add(written, "octave", (pitch - name.alter) // 12 - 1)
            _value(note, value, staff, ties)


def _note_values(length: int) -> Iterator[int]:
    """A length as notes to tie together, longest first."""
    while length:
        values = _TYPES | _DOTTED if length % 3 == 0 else _TRIPLETS
        value = max((value for value in values if value <= length), default=length)
        yield value
        length -= value


def _value(note: Element, value: int, staff: int, ties: Sequence[str]) -> None:
    _add(note, "duration", value)
    for tie in ties:
        SubElement(note, "tie", type=tie)
    _add(note, "voice", staff)
    if name := (_TYPES | _DOTTED | _TRIPLETS).get(value):
        _add(note, "type", name)
    if value in _DOTTED:
        _add(note, "dot")
    if value in _TRIPLETS:
        modification = _add(note, "time-modification")
        _add(modification, "actual-notes", 3)
        _add(modification, "normal-notes", 2)
    _add(note, "staff", staff)
    if ties:
        notations = _add(note, "notations")
        for tie in ties:
            SubElement(notations, "tied", type=tie)
