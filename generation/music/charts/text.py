"""Reads typed and pasted charts, from `C Am F G` to ChordPro and chords above lyrics."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.charts.chart import Chart
from generation.music.charts.limits import MAX_CHARACTERS, MAX_TEMPO, MIN_TEMPO, check_limit
from generation.music.charts.repeats import play_out
from generation.music.charts.sections import section_family
from generation.music.charts.text_bars import BarWriter, repeat_count
from generation.music.charts.text_flow import read_flow
from generation.music.charts.text_line import Line, LineReport
from generation.music.charts.text_lines import read_lines
from generation.music.charts.text_melody import read_melody
from generation.music.charts.text_tokens import SYMBOLS, Kind
from generation.music.charts.written_keys import key_of_chords, parse_written_key
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Meter, Progression

_MOST_NOTES = 20
_FRETS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI")


def read_text(text: str, key: Key | None = None) -> Chart:
    return _TextReader(text, key).read()


def report_text(text: str, key: Key | None = None) -> tuple[LineReport, ...]:
    """What each line was taken for. If the chart is refused, the line at fault says why."""
    reader = _TextReader(text, key)
    try:
        reader.read()
    except MusicError as error:
        reader.line.remarks.append(re.sub(r"^Line \d+: ", "", str(error)))
    return tuple(line.report() for line in reader.lines)


def _why_no_chords(lines: list[Line]) -> str:
    for line in lines:
        if line.section:
            return f"There are no chords here: {quoted(line.text)} is a section name."
        if line.is_sung:
            return f"There are no chords here, only words such as {quoted(line.text)}. Write chords like C Am F G7."
        if line.role == "tablature":
            return "There are no chords here, only tablature. Write chords like C Am F G7."
    return "There are no chords here. Write them like C Am F G7."


@dataclass
class _OpenSection:
    line: Line | None = None  # the one that names it
    start: int = 0
    times: int = 1
    has_content: bool = False


class _TextReader:
    def __init__(self, text: str, key: Key | None) -> None:
        check_limit(len(text), MAX_CHARACTERS, "characters")
        self.lines, self.dialect = read_lines(text)
        self.line = Line(0, "", "")
        self.writer = BarWriter(key)
        self.titles: dict[str, str] = {}
        self.tempo: float | None = None
        self.meter: Meter | None = None
        self.capo = 0
        self.key_line: Line | None = None
        self.is_key_sure = True
        self.section = _OpenSection()
        self.sections: dict[str, list[WrittenBar]] = {}  # the latest of each name, and of each family of names
        self.openings: list[tuple[Line, int]] = []  # each named section, and its first bar
        self.flow: tuple[Line, str] | None = None
        self.paragraph_start = 0
        self.repeat_line = self.line
        self.notes: list[str] = []
        self.is_song_sheet = any(line.is_sung for line in self.lines)

    def read(self) -> Chart:
        is_one_line = sum(bool(line.text) for line in self.lines) == 1
        for line in self.lines:
            self.line = line
            if self.writer.bars and "new_song" in dict(self.line.settings):
                self.line.guess("starts another song. Only the first is read.")
                for later in self.lines[self.line.number :]:
                    later.pass_over(
                        "remark" if later.text else "blank", "This is part of another song." * bool(later.text)
                    )
                break
            try:
                self._read_line(self.line)
            except MusicError as error:
                raise (error if is_one_line else MusicError(f"Line {self.line.number}: {error}")) from None
        self._end_section(None)
        if not self.writer.bars:
            raise MusicError(_why_no_chords(self.lines))
        if self.flow:
            self._follow_flow(*self.flow)
        return self._chart()

    def _read_line(self, line: Line) -> None:
        writer = self.writer
        if line.section is not None:
            self._end_section(line)
            writer.next_bar.section = line.section
            writer.next_bar.coda = line.section.lower() == "coda"
        if line.section is not None or not line.text:
            self.paragraph_start = len(writer.bars)
        for name, value in line.settings:
            self._set_or_pass_over(name, value)
        self.section.has_content |= line.is_sung or line.role == "tablature"
        self._write(line)
        if "recall" in dict(line.settings) and "chorus" in self.sections:
            self._end_section(None)
        line.remarks += writer.notes
        self.notes += writer.notes
        writer.notes.clear()

    def _write(self, line: Line) -> None:
        tokens = [token for token in line.tokens if token.kind not in (Kind.REMARK, Kind.READING)]
        self.writer.notes += [token.text for token in line.tokens if token.kind is Kind.READING]
        for is_remark, together in groupby(line.tokens, key=lambda token: token.kind is Kind.REMARK):
            if is_remark and (remark := " ".join(token.text for token in together)):
                if remark.startswith("(") or not line.has_chords:
                    line.remarks.append(f"{quoted(remark)} is passed over.")
                else:
                    line.guess(f"has {quoted(remark)} beside its chords, which is passed over.")
        counts = [token for token in tokens if token.kind is Kind.TIMES]
        if counts and not line.count(*SYMBOLS, Kind.BARLINE, Kind.SIMILE):
            if line.section:
                self.section.times = repeat_count(counts[0])
            else:
                self.writer.repeat_from(self.paragraph_start, repeat_count(counts[0]))
        elif tokens:
            self.repeat_line = self.repeat_line if self.writer.is_repeat_open else line
            self.writer.write_line(tokens)

    def _set_or_pass_over(self, name: str, value: str) -> None:
        """A typed chart is refused for a faulty header, but on a song sheet the header is the least of it."""
        try:
            self._set(name, value)
        except MusicError as error:
            if name == "melody" or not (self.is_song_sheet or name == "likely_key"):
                raise
            self.line.guess(f"is passed over. {error}")

    def _set(self, name: str, value: str) -> None:
        writer = self.writer
        if name in ("title", "heading"):
            self.titles.setdefault(name, value if name == "title" else value.strip("*_= "))
        elif name == "key" or (name == "likely_key" and writer.next_bar.key is None):
            self._set_key(parse_written_key(value), is_sure=name == "key")
        elif name == "likely_key":
            self.line.remarks.append("The chart's own key is used, not this one.")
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
            fret = _FRETS.index(value) + 1 if value in _FRETS else int(re.sub(r"\D", "", value)[:2] or 0)
            self.capo = self.capo or fret * (name == "capo")
        elif name == "flow":
            self.flow = self.line, value
        elif name == "melody":
            self._set_melody(value)

    def _set_key(self, key: Key, is_sure: bool) -> None:
        writer, given = self.writer, self.writer.next_bar.key
        if not writer.bars:
            if given and given != key and self.key_line is None:
                writer.notes.append(f"The chart names its own key, {key}, which is used instead of {given}.")
            self.key_line, self.is_key_sure = self.line, is_sure
        writer.next_bar.key = key

    def _set_melody(self, text: str) -> None:
        bars = read_melody(text)
        if len(bars) > len(self.writer.bars):
            raise MusicError("The melody has more bars than the chords above it.")
        for bar, notes in zip(self.writer.bars[-len(bars) :], bars, strict=True):
            if notes and notes[-1].beat >= bar.length:
                raise MusicError(f"A bar of the melody has more than its {bar.length:g} beats.")
            bar.notes = notes

    def _end_section(self, following: Line | None) -> None:
        """A name with nothing under it, such as a second "Chorus", calls for that section again."""
        section, writer = self.section, self.writer
        bars = writer.bars[section.start :]
        if (line := section.line) and (name := line.section):
            self.openings.append((line, section.start))
            exact, family = re.sub(r"\W", "", name.lower()), section_family(name)
            if bars:
                self.sections |= dict.fromkeys((exact, family, dict(line.settings).get("block", family)), bars)
                writer.play_again(bars, name, section.times - 1)
            elif section.has_content:
                line.guess("names a section with no chords, which is left out.")
            elif (
                following
                and {"block", "recall"} & dict(following.settings).keys()
                and "recall" not in dict(line.settings)
            ):
                line.remarks.append("This is read as a caption for the next section.")
            elif line.recalls and (earlier := self.sections.get(exact) or self.sections.get(family)):
                writer.play_again(earlier, name, section.times)
                if exact in self.sections:
                    line.remarks.append("With no chords under it, this plays the earlier section again.")
                else:
                    line.guess("has no chords of its own, and plays the last section of its kind again.")
            elif line.recalls and not line.is_label_unknown:
                line.guess("names a section with no chords, which is left out.")
            else:
                line.remarks.append("There are no chords under this, and it is passed over.")
            writer.next_bar.section = ""
        self.section = _OpenSection(following, len(writer.bars))

    def _follow_flow(self, line: Line, flow: str) -> None:
        """Bars with no name go with the section before them, or open the song."""
        writer, edges = self.writer, [*(start for _, start in self.openings), len(self.writer.bars)]
        written = zip(self.openings, (writer.bars[start:end] for start, end in pairwise(edges)), strict=True)
        # Of a caption and the section under it, the one with the chords is meant.
        lines, sections = [], []
        for (opening, _), bars in sorted(written, key=lambda each: not each[1]):
            lines.append(opening)
            sections.append(bars)
        entries = read_flow(flow, [each.section or "" for each in lines])
        played = [(place, count) for _, place, count in entries if place is not None]
        if 2 * len(played) <= len(entries) or not any(sections[place] for place, _ in played):
            line.guess("names sections that the chart does not have, so it is played as written.")
            return
        del writer.bars[edges[0] :]
        for place, count in played:
            if sections[place]:
                writer.play_again(sections[place], lines[place].section or "", repeat_count(count) if count else 1)
        line.guess("gives the order in which the sections are played.")
        for entry in entries:
            if entry.section is None:
                line.guess(f"has {quoted(entry.text)}, which is no section of the chart and is passed over.")
        for place in sorted(set(range(len(lines))) - {place for place, _ in played}):
            if sections[place]:
                lines[place].guess("starts a section that the flow leaves out, so it is not played.")

    def _chart(self) -> Chart:
        writer = self.writer
        if writer.is_repeat_open:
            self.line = self.repeat_line
            if not self.is_song_sheet:
                raise MusicError(f"Line {self.line.number}: A repeat opens with |: and is never closed with :|.")
            self.line.guess("opens a repeat that is never closed, so it is played once.")
        title = self.titles.get("title") or self.titles.get("heading", "")
        bars = play_out(writer.bars)
        progression = self._in_key_of_chords(
            assemble(bars, key=writer.next_bar.key, title=title, tempo=self.tempo, meter=self.meter)
        )
        guesses = (guess for line in self.lines for guess in line.guesses)
        notes = [*filter(None, dict.fromkeys([self.dialect.note, *self.notes, *guesses]))][:_MOST_NOTES]
        if self.is_song_sheet and not any(line.count(Kind.BARLINE, Kind.HOLD) for line in self.lines):
            notes.append("The chart has no bar lines, so each chord is given one bar.")
        if len(writer.notations) > 1:
            notes.append("The chart has both symbols and numerals. Each is read as a chord of its own.")
        return Chart(progression, tuple(notes))

    def _in_key_of_chords(self, progression: Progression) -> Progression:
        stated, is_sure = progression.key, self.is_key_sure and not self.is_song_sheet
        if not self.key_line or not stated or True in self.writer.notations or (is_sure and not self.capo):
            return progression
        opening = progression.between(0, progression.key_changes[0][0]) if progression.key_changes else progression
        key = key_of_chords(opening, stated, self.capo, is_sure or bool(progression.key_changes))
        if key == stated:
            return progression
        if key is None:
            self.key_line.guess(f"names {stated}, but the chords are not in that key, so it is found from them.")
            return replace(progression, key=None)
        self.key_line.guess(f"names {stated}, which sounds with the capo. The chords as written are in {key}.")
        changes = tuple((beat, later.transposed(-self.capo)) for beat, later in progression.key_changes)
        return replace(progression, key=key, key_changes=changes)
