"""Reads the chord symbols of a MusicXML score, with its bars, keys, repeats and jumps."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from xml.etree.ElementTree import Element

from generation.music.charts.bars import Change, Jump, WrittenBar, assemble, join_split_bars, share_equally
from generation.music.charts.chart import Chart
from generation.music.charts.limits import MAX_BARS, MAX_REPEATS, check_limit
from generation.music.charts.musicxml_kinds import KINDS
from generation.music.charts.repeats import parse_jump, play_out
from generation.music.charts.written_keys import key_behind_blank_signature, with_checked_key
from generation.music.charts.xml_files import parse_xml
from generation.music.chords import Chord
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.notes import Degree, Note, degrees
from generation.music.numerals import read_chord
from generation.music.progression import COMMON_TIME, Meter
from generation.music.qualities import QUALITIES
from generation.music.suffixes import parse_suffix
from generation.music.symbols import MAX_SYMBOL_LENGTH, plain_signs

_DEGREES = {KINDS[quality.harte]: quality.degrees for quality in QUALITIES if quality.harte} | {
    kind: degrees(tones)
    for kind, tones in {
        "augmented-seventh": "1 3 #5 b7",
        "augmented-ninth": "1 3 #5 b7 9",
        "dominant-seventh": "1 3 5 b7",
        "half-diminished-seventh": "1 b3 b5 b7",
        "major-11th": "1 3 5 7 9 11",
        "Neapolitan": "1 3 5",
        "Italian": "1 3 b7",
        "French": "1 3 b5 b7",
        "German": "1 3 5 b7",
        "Tristan": "1 b3 b5 b7",
        "pedal": "1",
    }.items()
}
_MODE_FIFTHS = {"minor": 3, "aeolian": 3, "dorian": 2, "phrygian": 4, "locrian": 5, "lydian": -1, "mixolydian": 1}
_LONGEST_BAR = 400  # quarter notes


def read_musicxml(document: bytes | str) -> Chart:
    score = parse_xml(document)
    parts = _parts(score)
    measures = max(parts, key=lambda part: sum(len(measure.findall("harmony")) for measure in part), default=[])
    if not any(measure.find("harmony") is not None for measure in measures):
        raise MusicError("The score has no chord symbols. Export it as MIDI to have the chords found from its notes.")
    check_limit(len(measures), MAX_BARS, "bars")
    reader = _PartReader()
    for number, measure in enumerate(measures):
        try:
            # Programs write tempos and jumps into the top part only.
            reader.read(measure, top=parts[0][number] if number < len(parts[0]) else measure)
        except MusicError as error:
            raise MusicError(f"Bar {measure.get('number', str(number + 1))[:9]}: {error}") from None
    title = score.findtext("work/work-title") or score.findtext("movement-title") or ""
    progression = assemble(join_split_bars(play_out(reader.bars)), title=title, tempo=reader.tempo)
    notes = []
    if closing_key := key_behind_blank_signature(progression):
        notes.append(f"The score has no key signature. It is read in {closing_key}, as its chords suggest.")
        progression = replace(progression, key=closing_key)
    elif not reader.has_mode:
        # A signature alone leaves major or minor open.
        unsure = replace(progression, key=None, key_changes=())
        progression = unsure if progression.key_changes else with_checked_key(progression)
    if any(_number(each, "chromatic") % 12 for measure in measures for each in measure.iter("transpose")):
        notes.append("The part is for a transposing instrument. Its chords are read as written, not at concert pitch.")
    return Chart(progression, tuple(notes))


def _parts(score: Element) -> list[list[Element]]:
    if score.tag == "score-partwise":
        return [part.findall("measure") for part in score.findall("part")]
    if score.tag != "score-timewise":
        raise MusicError(f"This is XML, but not MusicXML: it holds {quoted(score.tag)}, not a score.")
    parts: dict[str | None, list[Element]] = {}
    for measure in score.findall("measure/part"):
        parts.setdefault(measure.get("id"), []).append(measure)
    return list(parts.values())


def _number(parent: Element, path: str) -> float:
    return _finite(parent.findtext(path) or "0", path)


def _finite(text: str, what: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)) and abs(number) < 1e9:
            return number
    raise MusicError(f"Its {what} is {quoted(text)}, not a number.")


class _PartReader:
    def __init__(self) -> None:
        self.bars: list[WrittenBar] = []
        self.meter = COMMON_TIME
        self.key: Key | None = None
        self.has_mode = False
        self.divisions = 1.0
        self.tempo: float | None = None
        self.ending_passes = 1

    def read(self, measure: Element, top: Element) -> None:
        position = length = 0.0
        changes: list[Change] = []
        for element in measure:
            if element.tag == "attributes":
                self._attributes(element)
            elif element.tag == "harmony":
                changes.append((max(position + _number(element, "offset") / self.divisions, 0), self._chord(element)))
            elif element.tag in ("note", "forward", "backup") and element.find("chord") is None:
                position += _number(element, "duration") / self.divisions * (-1 if element.tag == "backup" else 1)
                length = max(length, round(position, 6))
        check_limit(length, _LONGEST_BAR, "beats in a bar")
        bar = WrittenBar(self.meter, key=self.key, odd_length=length or None)
        bar.changes = _spread(changes, bar.length)
        for barline in measure.findall("barline"):
            self._barline(barline, bar)
        self._directions(measure, bar)
        self._directions(top, bar)
        self.bars.append(bar)

    def _attributes(self, attributes: Element) -> None:
        divisions = _number(attributes, "divisions")
        self.divisions = divisions if divisions > 1e-6 else self.divisions
        if beats := attributes.findtext("time/beats"):
            count = sum(round(_finite(part, "time signature")) for part in beats.split("+"))
            self.meter = Meter.parse(f"{count}/{attributes.findtext('time/beat-type')}")
        if attributes.find("key/fifths") is not None:
            mode = (attributes.findtext("key/mode") or "").strip()
            self.has_mode |= mode in ("major", "ionian", *_MODE_FIFTHS)
            tonic = _MODE_FIFTHS.get(mode, 0)
            key = Key(Note(round(_number(attributes, "key/fifths")) + tonic), minor=tonic >= 2)
            self.key = key if abs(key.sharps) <= 7 else Key.from_pitch_class(key.tonic.pitch_class, key.minor)

    def _barline(self, barline: Element, bar: WrittenBar) -> None:
        for ending in barline.findall("ending[@type='start']"):
            passes = [int(digit) for digit in re.findall("[1-9]", ending.get("number", ""))] or [1]
            bar.ending, self.ending_passes = passes[0], len(passes)
        bar.repeat_start |= barline.find("repeat[@direction='forward']") is not None
        for repeat in barline.findall("repeat[@direction='backward']"):
            times = _finite(repeat.get("times", str(self.ending_passes + 1)), "repeat count")
            check_limit(times, MAX_REPEATS, "repeats of one passage")
            bar.times, self.ending_passes = round(times), 1

    def _directions(self, measure: Element, bar: WrittenBar) -> None:
        for words in measure.findall("direction/direction-type/words"):
            text = (words.text or "").strip().lower()
            bar.jump = parse_jump(text) or bar.jump
            bar.fine |= text == "fine"
            bar.to_coda |= text == "to coda"
        for sound in measure.iter("sound"):
            if not bar.jump and (sound.get("dacapo") == "yes" or sound.get("dalsegno")):
                bar.jump = Jump(to_segno="dalsegno" in sound.attrib)
            bar.fine |= "fine" in sound.attrib
            bar.to_coda |= "tocoda" in sound.attrib
            bar.segno |= "segno" in sound.attrib
            bar.coda |= "coda" in sound.attrib
            self.tempo = self.tempo or _finite(sound.get("tempo", "0"), "tempo")
        bar.segno |= measure.find("direction/direction-type/segno") is not None
        bar.coda |= measure.find("direction/direction-type/coda") is not None and not bar.to_coda

    def _chord(self, harmony: Element) -> Chord | None:
        kind = harmony.find("kind")
        if function := harmony.findtext("function"):
            return read_chord(function, self.key)
        if kind is None:
            raise MusicError("A chord symbol has no kind.")
        if (kind.text or "").strip() == "none":
            return None
        root = self._root(harmony)
        bass = _note(harmony, "bass/bass") if harmony.find("bass") is not None else root
        return Chord(root, _intervals(harmony, kind), (bass.pitch_class - root.pitch_class) % 12)

    def _root(self, harmony: Element) -> Note:
        if harmony.find("numeral") is None or self.key is None:
            return _note(harmony, "root/root")
        step = self.key.scale[(round(_number(harmony, "numeral/numeral-root")) - 1) % 7]
        return Note(step.fifths + 7 * round(_number(harmony, "numeral/numeral-alter"))).plain()


def _note(harmony: Element, path: str) -> Note:
    try:
        step = Note.parse(harmony.findtext(f"{path}-step") or "")
    except MusicError as error:
        raise MusicError(f"Cannot read a chord symbol: {error}.") from None
    return Note(step.fifths + 7 * round(_number(harmony, f"{path}-alter"))).plain()


def _intervals(harmony: Element, kind: Element) -> frozenset[int]:
    name, text = (kind.text or "").strip(), plain_signs(kind.get("text", "")[:MAX_SYMBOL_LENGTH])
    tones = set(_DEGREES.get(name, ()))
    changes = harmony.findall("degree")
    if not tones and not changes and not text:
        raise MusicError(f"Cannot read a chord symbol: {quoted(name)} is not a kind of chord.")
    for change in changes:
        tones = _changed(tones or set(degrees("1")), change)
    intervals = frozenset(tone.semitones for tone in tones)
    if not changes and text:
        # Some programs put what the kind cannot say, such as the 7 of 7sus4, only into its printed text.
        with suppress(MusicError):
            printed = parse_suffix(text)
            intervals = printed if printed > intervals or "alt" in text else intervals
    if not intervals:
        raise MusicError(f"Cannot read a chord symbol: {quoted(text or name)} is not a kind of chord.")
    return intervals


def _changed(tones: set[Degree], change: Element) -> set[Degree]:
    number, alter = round(_number(change, "degree-value")), round(_number(change, "degree-alter"))
    action = (change.findtext("degree-type") or "").strip()
    others = {tone for tone in tones if tone.number != number}
    if action == "subtract":
        return others
    if number == 7 and action == "add":
        alter = 0 if alter > 0 else -1  # counted from a dominant chord's seventh
    elif number in (3, 7) and action == "alter":
        alter += next((tone.alter for tone in tones - others), 0)
    return (others if action == "alter" or number == 5 else tones) | {Degree(number, alter)}


def _spread(changes: list[Change], length: float) -> list[Change]:
    """Symbols written over one long note, with no offsets, share the time up to the next symbol."""
    ordered = sorted(changes, key=lambda change: change[0])
    places = [
        (min(round(beat, 6), length * 15 / 16) if beat >= length else round(beat, 6), [chord for _, chord in together])
        for beat, together in groupby(ordered, key=lambda change: change[0])
    ]
    ends = [beat for beat, _ in places[1:]] + [length]
    return [
        (beat + offset, chord)
        for (beat, chords), end in zip(places, ends, strict=False)
        for offset, chord in share_equally(list(dict.fromkeys(chords)), end - beat)
    ]
