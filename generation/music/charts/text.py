"""Reads typed and pasted charts, from `C Am F G` to ChordPro and chords above lyrics."""

import re
from dataclasses import dataclass

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.charts.chart import Chart
from generation.music.charts.limits import MAX_CHARACTERS, MAX_TEMPO, MIN_TEMPO, check_limit
from generation.music.charts.repeats import play_out
from generation.music.charts.text_bars import BarWriter, repeat_count
from generation.music.charts.text_lines import Line, read_lines
from generation.music.charts.text_tokens import SYMBOLS, Kind
from generation.music.charts.written_keys import parse_written_key
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Meter

_MOST_NOTES = 20


def read_text(text: str, key: Key | None = None) -> Chart:
    check_limit(len(text), MAX_CHARACTERS, "characters")
    lines = read_lines(text)
    is_one_line = sum(bool(line.text) for line in lines) == 1
    reader = _TextReader(key)
    for line in lines:
        if reader.writer.bars and any(name == "new_song" for name, _ in line.settings):
            reader.writer.notes.append(f"Another song starts on line {line.number}. Only the first is read.")
            break
        try:
            reader.read(line)
        except MusicError as error:
            raise (error if is_one_line else MusicError(f"Line {line.number}: {error}")) from None
    reader.end_section()
    if not reader.writer.bars:
        raise MusicError(_why_no_chords(lines))
    return reader.chart()


def _why_no_chords(lines: list[Line]) -> str:
    for line in lines:
        if line.section:
            return f"There are no chords here: {quoted(line.text)} is a section name."
        if line.has_words:
            return f"There are no chords here, only words such as {quoted(line.text)}. Write chords like C Am F G7."
    return "There are no chords here. Write them like C Am F G7."


@dataclass
class _Section:
    name: str = ""
    label: str = ""
    line: int = 0
    start: int = 0
    times: int = 1
    has_words: bool = False


class _TextReader:
    def __init__(self, key: Key | None) -> None:
        self.writer = BarWriter(key)
        self.titles: dict[str, str] = {}
        self.tempo: float | None = None
        self.meter: Meter | None = None
        self.section = _Section()
        self.sections: dict[str, list[WrittenBar]] = {}
        self.paragraph_start = 0
        self.repeat_line = 0
        self.has_lyrics = self.has_bar_lines = False

    def read(self, line: Line) -> None:
        writer = self.writer
        if line.section is not None:
            self.end_section()
            self.section.name = re.sub(r"\W", "", line.section.lower())
            self.section.line = line.number
            self.section.label = writer.next_bar.section = line.section[:1].upper() + line.section[1:]
            writer.next_bar.coda = self.section.name == "coda"
        if line.section is not None or not line.text:
            self.paragraph_start = len(writer.bars)
        for name, value in line.settings:
            self._set(name, value)
        if line.note:
            writer.notes.append(f"Line {line.number} {line.note}")
        self.section.has_words |= line.has_words
        self.has_lyrics |= line.has_words and bool(writer.bars or line.tokens)
        self.has_bar_lines |= bool(line.count(Kind.BARLINE, Kind.HOLD))
        counts = [token for token in line.tokens if token.kind is Kind.TIMES]
        if counts and not line.count(*SYMBOLS, Kind.BARLINE, Kind.SIMILE):
            if line.section:
                self.section.times = repeat_count(counts[0])
            else:
                writer.repeat_from(self.paragraph_start, repeat_count(counts[0]))
        elif line.tokens:
            self.repeat_line = self.repeat_line if writer.is_repeat_open else line.number
            writer.write_line(line.tokens)

    def _set(self, name: str, value: str) -> None:
        writer = self.writer
        if name in ("title", "heading"):
            self.titles.setdefault(name, " ".join(value.split()).strip("*_="))
        elif name == "key" or (name == "likely_key" and writer.next_bar.key is None):
            key, given = parse_written_key(value), writer.next_bar.key
            if given and given != key and not writer.bars:
                writer.notes.append(f"The chart names its own key, {key}, which is used instead of {given}.")
            writer.next_bar.key = key
        elif name == "time":
            writer.next_bar.meter = Meter.parse({"C": "4/4", "C|": "2/2"}.get(value, value))
            self.meter = self.meter if writer.bars else writer.next_bar.meter
        elif name == "tempo" and (number := re.search(r"\d+(?:[.,]\d+)?", value)):
            tempo = float(number[0].replace(",", "."))
            if not MIN_TEMPO <= tempo <= MAX_TEMPO:
                raise MusicError(
                    f"Cannot read the tempo {quoted(value)}: use {MIN_TEMPO} to {MAX_TEMPO} beats a minute."
                )
            self.tempo = self.tempo or tempo
        elif name in ("capo", "transpose") and value.strip("0"):
            writer.notes.append(f"The chords are read as written, without “{name} {value[:4]}”.")
        elif name == "recall":
            self.end_section()

    def end_section(self) -> None:
        """A name with nothing under it, such as a second "Chorus", calls for that section again."""
        section, writer = self.section, self.writer
        bars = writer.bars[section.start :]
        if bars:
            self.sections[section.name] = bars
            writer.copy(bars, section.times - 1)
        elif section.name and section.name in self.sections and not section.has_words:
            writer.copy(self.sections[section.name], section.times)
        elif section.name and section.has_words:
            writer.notes.append(f"The section on line {section.line} has words but no chords, so it is left out.")
        self.section = _Section(start=len(writer.bars))

    def chart(self) -> Chart:
        if self.writer.is_repeat_open:
            raise MusicError(f"Line {self.repeat_line}: A repeat opens with |: and is never closed with :|.")
        notes = list(dict.fromkeys(self.writer.notes))[:_MOST_NOTES]
        if self.has_lyrics and not self.has_bar_lines:
            notes.append("The chart has no bar lines, so each chord is given one bar.")
        if len(self.writer.notations) > 1:
            notes.append("The chart has both symbols and numerals. Each is read as a chord of its own.")
        title = self.titles.get("title") or self.titles.get("heading", "")
        bars = play_out(self.writer.bars)
        return Chart(
            assemble(bars, key=self.writer.next_bar.key, title=title, tempo=self.tempo, meter=self.meter), tuple(notes)
        )
