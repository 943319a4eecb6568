"""Walks through one part of a MusicXML score, and says where in each measure its notes, symbols and words fall."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from generation.music.charts.bars import WrittenNote
from generation.music.charts.limits import check_limit
from generation.music.charts.xml_files import finite, number_in
from generation.music.errors import MusicError
from generation.music.notes import Note

_LONGEST_BAR = 400  # quarter notes
_BLOCK_CHORDS = 0.9  # the share of a staff's notes that are struck together, and with a symbol, if it has no tune


class Placed(NamedTuple):
    beat: float
    element: Element


@dataclass
class Measure:
    element: Element
    length: float = 0.0
    harmonies: list[Placed] = field(default_factory=list)
    directions: list[Placed] = field(default_factory=list)
    voices: dict[str, list[WrittenNote]] = field(default_factory=dict)  # of the top staff
    copies: int = 0  # how many bars back the bar lies that a repeat sign plays again

    def top_line(self) -> list[WrittenNote]:
        """The highest note of each beat in the first voice."""
        notes = self.voices[min(self.voices, key=lambda name: (len(name), name))] if self.voices else []
        return list({note.beat: note for note in sorted(notes, key=lambda note: (note.beat, note.pitch))}.values())


def bar_error(measure: Element, place: int, error: MusicError) -> MusicError:
    return MusicError(f"Bar {measure.get('number', str(place + 1))[:9]}: {error}")


def read_part(elements: Sequence[Element]) -> list[Measure]:
    walker, measures = _Walker(), []
    for place, element in enumerate(elements):
        try:
            measures.append(walker.read(element))
        except MusicError as error:
            raise bar_error(element, place, error) from None
    return measures


def has_tune(measures: Sequence[Measure]) -> bool:
    """Block chords that change with the symbols spell the harmony out, and their top notes are no melody."""
    struck = blocks = 0
    is_tied = False
    for measure in measures:
        together = [note.beat for notes in measure.voices.values() for note in notes]
        for note in measure.top_line():
            if not is_tied:
                struck += 1
                blocks += any(beat == note.beat for beat, _ in measure.harmonies) and together.count(note.beat) > 1
            is_tied = note.tied
    return blocks < _BLOCK_CHORDS * struck


class _Walker:
    def __init__(self) -> None:
        self.divisions = 1.0
        self.copies = 0
        self.is_slashed = False

    def read(self, element: Element) -> Measure:
        measure = Measure(element)
        position = onset = 0.0
        for child in element:
            if child.tag == "attributes":
                self._attributes(child)
            elif child.tag in ("harmony", "direction"):
                beat = round(max(position + number_in(child, "offset") / self.divisions, 0), 6)
                (measure.harmonies if child.tag == "harmony" else measure.directions).append(Placed(beat, child))
            elif child.tag in ("note", "forward", "backup"):
                beats = number_in(child, "duration") / self.divisions
                if child.find("chord") is None:
                    onset, position = position, position + (-beats if child.tag == "backup" else beats)
                    measure.length = max(measure.length, round(position, 6))
                if beats > 0 and onset > -1e-6 and not self.is_slashed and (pitch := _pitch(child)) is not None:
                    tied = any(tie.get("type") == "start" for tie in (*child.iter("tie"), *child.iter("tied")))
                    voice = measure.voices.setdefault(child.findtext("voice") or "1", [])
                    voice.append(WrittenNote(round(onset, 6), beats, pitch, tied))
        check_limit(measure.length, _LONGEST_BAR, "beats in a bar")
        check_limit(len(element), 2_000, "notes and signs in a bar")
        measure.copies = self.copies
        return measure

    def _attributes(self, attributes: Element) -> None:
        divisions = number_in(attributes, "divisions")
        self.divisions = divisions if divisions > 1e-6 else self.divisions
        for sign in attributes.findall("measure-style/measure-repeat"):
            self.copies = round(finite((sign.text or "").strip() or "1", "bar repeat")) * (sign.get("type") == "start")
        for sign in attributes.findall("measure-style/slash"):
            self.is_slashed = sign.get("type") == "start"


def _pitch(note: Element) -> int | None:
    """None for whatever is no note of the tune: rests, cues, slashes, hidden notes and the lower staves."""
    pitch = note.find("pitch")
    if pitch is None or note.find("cue") is not None or note.get("print-object") == "no":
        return None
    if (note.findtext("staff") or "1").strip() != "1" or note.findtext("notehead") in ("slash", "none"):
        return None
    step = Note.parse(pitch.findtext("step") or "")
    number = round(12 * (number_in(pitch, "octave") + 1) + step.pitch_class + number_in(pitch, "alter"))
    return number if 0 <= number <= 127 else None
