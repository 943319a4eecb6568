"""Reads ABC tunes: the melody, the parts, and the chords, which take their lengths from the notes."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

from generation.music.charts.bars import WrittenBar, WrittenNote, assemble, join_split_bars
from generation.music.charts.repeats import play_out
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import Meter, Progression
from generation.music.symbols import parse_symbol

_FIELD = re.compile(r"([A-Za-z]):(?![|:])(.*)")
_TOKEN = re.compile(
    r"""(?P<text>"[^"]*")
      | ![^!]*! | \{[^}]*\}
      | (?P<barline>:*\|[|:\]]*|::)(?P<close_ending>[1-9])?
      | \[(?P<ending>[1-9])
      | \((?P<tuplet>[2-9])
      | (?P<broken>[<>])
      | (?P<tie>-)
      | (?:\[[^\]A-Ga-g]*[A-Ga-g][,']*(?P<inner>[\d/]*)[^\]]*\]|[_=^]*[A-Ga-gzx][,']*)(?P<length>[\d/]*)""",
    re.X,
)
_PITCH = re.compile(r"([_=^]*)([A-Ga-g])([,']*)")
_LENGTH = re.compile(r"([1-9]\d?)?(/{0,5})((?<=/)[1-9]\d?)?")
_CHORD = re.compile(r"([A-G][b#]?)(d|a)?([^/]*)(?:/([A-Ga-g])([+#b]?))?")
_TUPLET_TIME = {2: 3, 4: 3, 8: 3}  # n notes in the time of this many; two unless listed


def split_tunes(text: str) -> list[str]:
    return re.split(r"^(?=X:)", text, flags=re.M)[1:]


def read_abc(tune: str) -> Progression:
    reader = _TuneReader()
    for line in tune.splitlines():
        if found := _FIELD.match(line):
            reader.read_field(found[1], found[2].strip())
        else:
            reader.read_music(line.partition("%")[0])
    reader.end_bar()
    progression = assemble(join_split_bars(play_out(reader.bars)), title=reader.title)
    if not progression.chords:
        raise MusicError("There are no chords in it.")
    return progression


def _multiple(length: str) -> Fraction:
    found = _LENGTH.fullmatch(length)
    if not found:
        raise MusicError(f"{quoted(length)} is not the length of a note.")
    return Fraction(int(found[1] or 1), int(found[3] or 2 ** len(found[2])))


def _symbol(text: str) -> str | None:
    """Nottingham writes `Cd` for diminished, `Ca` for augmented and `D/f+` for D over F sharp."""
    found = _CHORD.fullmatch(text.replace(" ", ""))
    if not found or re.search(r"[a-z]{4}|'", text):
        return None  # an alternative in brackets, or a remark
    root, triad, rest, bass, accidental = found.groups("")
    quality = {"d": "dim", "a": "aug", "": ""}[triad] + rest
    return root + quality + (f"/{bass.upper()}{accidental.replace('+', '#')}" if bass else "")


class _TuneReader:
    def __init__(self) -> None:
        self.title = ""
        self.bars: list[WrittenBar] = []
        self.bar = WrittenBar(Meter(4, 4))
        self.unit: Fraction | None = None
        self.position = Fraction(0)
        self.last_note = Fraction(0)
        self.scales: list[Fraction] = []  # for the coming notes of a tuplet or broken rhythm
        self.accidentals: dict[str, int] = {}  # those written so far in this bar, by letter

    def read_field(self, name: str, value: str) -> None:
        if name == "T":
            self.title = self.title or value
        elif name == "M":
            self.bar.meter = Meter.parse({"C": "4/4", "C|": "2/2"}.get(value, value))
        elif name == "L":
            self.unit = 4 * _multiple(value)
        elif name == "K":
            self.bar.key = Key.parse(value)
        elif name == "P" and (self.bars or len(value) == 1):
            self.end_bar()
            self.bar.section = value if len(value) == 1 else None
            self.bar.repeat_start = True  # a part's repeat goes back no further than the part

    def read_music(self, line: str) -> None:
        for token in _TOKEN.finditer(line):
            if token["text"]:
                if symbol := _symbol(token["text"][1:-1]):
                    self.bar.changes.append((float(self.position), parse_symbol(symbol)))
            elif token["barline"]:
                self._barline(token["barline"])
                self.bar.ending = int(token["close_ending"] or self.bar.ending)
            elif token["ending"]:
                self.end_bar()
                self.bar.ending = int(token["ending"])
            elif token["tuplet"]:
                notes = int(token["tuplet"])
                self.scales = [Fraction(_TUPLET_TIME.get(notes, 2), notes)] * notes
            elif token["broken"]:
                shift = Fraction(1 if token["broken"] == ">" else -1, 2)
                self.position += self.last_note * shift
                self.scales = [1 - shift]
                self._alter_last_note(beats=float(self.last_note * (1 + shift)))
            elif token["tie"]:
                self._alter_last_note(tied=True)
            elif token["length"] is not None:
                self._note(token[0], _multiple(token["inner"] or "") * _multiple(token["length"]))

    def _note(self, written: str, multiple: Fraction) -> None:
        if self.unit is None:
            self.unit = Fraction(1, 4 if self.bar.meter.quarters < 3 else 2)
        self.last_note = self.unit * multiple * (self.scales.pop() if self.scales else 1)
        if pitches := [self._pitch(*found) for found in _PITCH.findall(written)]:
            self.bar.notes.append(WrittenNote(float(self.position), float(self.last_note), max(pitches)))
        self.position += self.last_note

    def _pitch(self, signs: str, letter: str, octaves: str) -> int:
        natural = Note.parse(letter.upper())
        if signs:
            self.accidentals[letter.upper()] = signs.count("^") - signs.count("_")
        # The signature's notes are the seven fifths from one below its count of sharps.
        in_signature = ((self.bar.key.sharps if self.bar.key else 0) + 5 - natural.fifths) // 7
        octave = 5 + letter.islower() + octaves.count("'") - octaves.count(",")
        return 12 * octave + natural.pitch_class + self.accidentals.get(letter.upper(), in_signature)

    def _alter_last_note(self, **changed: Any) -> None:
        if self.bar.notes:
            self.bar.notes[-1] = self.bar.notes[-1]._replace(**changed)

    def _barline(self, barline: str) -> None:
        self.end_bar()
        if barline.startswith(":"):
            if not self.bars:
                raise MusicError("The tune closes a repeat before its first note.")
            self.bars[-1].times = 2
        self.bar.repeat_start |= barline.endswith(":")

    def end_bar(self) -> None:
        if self.position:
            self.bars.append(replace(self.bar, odd_length=float(self.position)))
            self.bar = WrittenBar(self.bar.meter, key=self.bar.key)
            self.position = Fraction(0)
            self.accidentals = {}
