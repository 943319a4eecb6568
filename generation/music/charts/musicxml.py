"""Reads a MusicXML score as a lead sheet: chord symbols, melody and sections, with its repeats played out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from statistics import mode
from xml.etree.ElementTree import Element

from generation.music.charts.bars import Change, WrittenBar, assemble, join_split_bars, share_equally
from generation.music.charts.chart import Chart
from generation.music.charts.limits import MAX_BARS, check_limit
from generation.music.charts.musicxml_harmony import read_harmony
from generation.music.charts.musicxml_measures import Measure, bar_error, has_tune, read_part
from generation.music.charts.musicxml_signs import SignReader
from generation.music.charts.repeats import play_out
from generation.music.charts.written_keys import with_keys_behind_signatures
from generation.music.charts.xml_files import finite, number_in, parse_xml
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import COMMON_TIME, Meter
from generation.music.symbols import parse_symbol

SOFTWARE = "Chordsite"

_MODE_FIFTHS = {"minor": 3, "aeolian": 3, "dorian": 2, "phrygian": 4, "locrian": 5, "lydian": -1, "mixolydian": 1}
_BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
# A bare letter, A1 or B2 is more likely a rehearsal mark.
_CHORD_AS_WORDS = re.compile(r"[A-G](?![1-3]?$|[oh]$)[^A-G]*(?:/[A-G].?)?|(?i:N\.? ?C\.?|no chord)")
_FONT_ACCIDENTALS = str.maketrans("\ue10c\ue10d\ue262\ue260", "#b#b")  # MuseScore's and SMuFL's


def read_musicxml(document: bytes | str) -> Chart:
    score = parse_xml(document)
    parts = _parts(score)
    check_limit(max(map(len, parts), default=0), MAX_BARS, "bars")
    with_chords = max(parts, key=lambda part: _count(part, "harmony"), default=[])
    measures = read_part(with_chords)
    top = measures if not parts or parts[0] is with_chords else read_part(parts[0])
    tune, tune_measures = _tune(parts, with_chords, measures)
    if not tune and not _count(with_chords, "harmony"):
        raise MusicError("The score has no chord symbols and no melody.")
    reader = _BarReader(_likely_meter(measures), melody_shift=_transposition(tune) - _transposition(with_chords))
    for place, measure in enumerate(measures):
        try:
            reader.read(measure, top[place : place + 1], tune_measures[place : place + 1])
        except MusicError as error:
            raise bar_error(measure.element, place, error) from None
    title = score.findtext("work/work-title") or score.findtext("movement-title") or ""
    written = assemble(join_split_bars(play_out(reader.signs.finish())), title=title, tempo=reader.tempo)
    is_own = score.findtext("identification/encoding/software") == SOFTWARE
    progression = written if is_own else with_keys_behind_signatures(written, reader.has_mode)
    notes = []
    if written.key and progression.key and progression.key != written.key:
        notes.append(f"The key signature says {written.key}, but the music is in {progression.key}.")
    if reader.worded:
        notes.append(f"Chords typed as plain text, such as {quoted(reader.worded[0])}, are read as chord symbols.")
    if not progression.chords:
        notes.append(
            "The score has no chord symbols, so only its melody is read. "
            "To have the chords found from all of its notes, export it as MIDI."
        )
    if _transposition(with_chords) % 12:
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


def _count(part: Sequence[Element], tag: str) -> int:
    return sum(1 for measure in part for _ in measure.iter(tag))


def _transposition(part: Sequence[Element]) -> int:
    return next((round(number_in(each, "chromatic")) for measure in part for each in measure.iter("transpose")), 0)


def _tune(
    parts: list[list[Element]], with_chords: list[Element], measures: list[Measure]
) -> tuple[list[Element], list[Measure]]:
    """The first part that has a tune: of those with words, then the one with the symbols, then those above it."""
    last = next(
        (place for place, part in enumerate(parts) if part is with_chords and _count(part, "harmony")), len(parts)
    )
    for part in [*(part for part in parts if _count(part, "lyric")), *parts[last : last + 1], *parts[:last]]:
        read = measures if part is with_chords else read_part(part)
        if has_tune(read):
            return part, read
    return [], []


def _likely_meter(measures: Sequence[Measure]) -> Meter:
    """For a score that has no time signature."""
    usual = mode(measure.length for measure in measures)
    return Meter(round(usual), 4) if usual in range(2, 8) else COMMON_TIME


class _BarReader:
    def __init__(self, meter: Meter, melody_shift: int) -> None:
        self.signs = SignReader()
        self.melody_shift = melody_shift
        self.meter = meter
        self.key: Key | None = None
        self.has_mode = False
        self.tempo: float | None = None
        self.worded: list[str] = []

    def read(self, measure: Measure, top: list[Measure], tune: list[Measure]) -> None:
        """Programs write tempos and jumps into the top part only."""
        for attributes in measure.element.findall("attributes"):
            self._attributes(attributes)
        bar = WrittenBar(self.meter, key=self.key, odd_length=measure.length or None)
        bar.changes = _spread(self._changes(measure), bar.length)
        notes = (note._replace(pitch=note.pitch + self.melody_shift) for each in tune for note in each.top_line())
        bar.notes = [note for note in notes if 0 <= note.pitch <= 127 and note.beat < bar.length]
        earlier = self.signs.bars
        if not bar.changes and 0 < measure.copies <= len(earlier):
            bar.changes = earlier[-measure.copies].changes
        if not bar.notes and tune and 0 < tune[0].copies <= len(earlier):
            bar.notes = earlier[-tune[0].copies].notes
        together = [measure, *(each for each in top if each is not measure)]
        self.tempo = self.tempo or next(filter(None, (_tempo(each.element) for each in together)), None)
        self.signs.read(bar, together)

    def _changes(self, measure: Measure) -> list[Change]:
        played = [(beat, harmony) for beat, harmony in measure.harmonies if harmony.get("type") != "alternate"]
        changes = [(beat, read_harmony(harmony, self.key)) for beat, harmony in played]
        taken = {beat for beat, _ in changes}
        for beat, direction in measure.directions:
            text = (direction.findtext("*/words") or "").strip().translate(_FONT_ACCIDENTALS)
            if beat not in taken and _CHORD_AS_WORDS.fullmatch(text):
                with suppress(MusicError):
                    changes.append((beat, parse_symbol(text)))
                    self.worded.append(text)
        return changes

    def _attributes(self, attributes: Element) -> None:
        if (time := attributes.find("time[beats]")) is not None:
            self.meter = _meter(time)
        if attributes.find("key/fifths") is not None:
            named = (attributes.findtext("key/mode") or "").strip()
            self.has_mode |= named in ("major", "ionian", *_MODE_FIFTHS)
            tonic = _MODE_FIFTHS.get(named, 0)
            key = Key(
                Note(round(number_in(attributes, "key/fifths")) + tonic),
                minor=tonic >= 2,
                modal=named in ("dorian", "mixolydian"),
            )
            self.key = (
                key if abs(key.sharps) <= 7 else Key.from_pitch_class(key.tonic.pitch_class, key.minor, key.modal)
            )


def _meter(time: Element) -> Meter:
    """3+2/8 is 5/8, and 2/4 + 3/8 is 7/8."""
    meters = [
        Meter.parse(
            f"{sum(round(finite(part, 'time signature')) for part in (count.text or '').split('+'))}/{unit.text}"
        )
        for count, unit in zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    ]
    unit = max((meter.unit for meter in meters), default=4)
    return Meter.parse(f"{sum(meter.beats * unit // meter.unit for meter in meters)}/{unit}")


def _tempo(measure: Element) -> float | None:
    for sound in measure.iter("sound"):
        if "tempo" in sound.attrib:
            return finite(sound.attrib["tempo"], "tempo")
    for mark in measure.iter("metronome"):
        if rate := re.search(r"\d{1,3}(?:\.\d+)?", mark.findtext("per-minute") or ""):
            dots = len(mark.findall("beat-unit-dot"))
            return float(rate[0]) * _BEAT_UNITS.get(mark.findtext("beat-unit") or "", 1) * (2 - 0.5**dots)
    return None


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
