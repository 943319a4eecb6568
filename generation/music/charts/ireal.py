"""Reads iReal Pro links: `irealb://` as the app shares them, and the older, unscrambled `irealbook://`."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from urllib.parse import quote, unquote

from generation.music.charts.bars import Jump, WrittenBar, assemble, share_equally
from generation.music.charts.limits import MAX_CHARACTERS, MAX_REPEATS, MAX_SONGS, check_limit
from generation.music.charts.repeats import is_fine, parse_jump, play_out, playing_order
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Meter, Progression
from generation.music.symbols import parse_symbol, to_symbol

# A percent-encoded link ends at the first space. One that was typed by hand has spaces, and ends with its line.
LINK = re.compile(r"irealb(ook)?://((?=[^\s\"]*%[0-9A-F]{2})(?:[^\s\"=]*=){5}[^\s\"<>]*|[^\"\r\n]*)", re.I)

_SCRAMBLED = "1r34LbKcu7"
_SWAPPED = {*range(5), *range(10, 24)}
_UNSCRAMBLED_ORDER = [49 - place if {place, 49 - place} & _SWAPPED else place for place in range(50)]
_TOKEN = re.compile(
    r"""(?P<comment><[^<>]*>)
      | (?P<section>\*\w)
      | (?P<silent>\([^()|]*\)|[slfYU,])
      | (?P<meter>T\d\d)
      | (?P<ending>N\d)
      | (?P<root>[A-GW][b\#]?)(?P<quality>(?:[\d^+\#bho-]|sus|alt|add|min|maj|\((?:add|[b\#])\d+\))*)
        (?:\*(?![A-DVvi])(?P<free>[^*|]{1,12})\*)?(?P<bass>/[A-G][b\#]?)?
      | (?P<barline>[|\[\]{}Z])
      | (?P<sign>.)""",
    re.X | re.S,
)
_TIMES = re.compile(r"(?:repeat )?(?:(\d{1,3}) ?x|x ?(\d{1,3}))", re.I)
_AFTER_SOLOS = re.compile(r"solos|on cue", re.I)  # a way back to the head, which is already read once
_AFTER_THE_END = re.compile(r"(?<=Z)\s[^|\[\]{}<Z]*$")  # words on the line of a link that was typed by hand
_COMMENT_HEIGHT = re.compile(r"^\*\d\d")
_SECTION_NAMES = {"i": "Intro", "v": "Verse", "V": "Verse"}
_CELLS_IN_A_ROW = 16
_CLOSING_BARLINES = "]}Z"
_JUMP_REACH = 4  # bars by which a long "D.S. al Coda" may be written ahead of the barline that it belongs to


@dataclass(frozen=True)
class IrealSong:
    """One song of a link, with its music not yet read, so that a faulty chart spoils no other."""

    title: str
    style: str
    key: str
    music: str
    link: str  # to this song alone
    tempo: str = ""
    composer: str = ""
    played_in: str = ""  # the key that it was moved to in the app, as semitones from C major or A minor

    @property
    def notes(self) -> tuple[str, ...]:
        note = f"The chart is written in {self.key.replace('-', 'm')}, and read in the key that iReal Pro was set to."
        return (note,) if self._shift else ()

    @property
    def _shift(self) -> int:
        if not (self.key and re.fullmatch("[0-9]|1[01]", self.played_in)):
            return 0
        return (int(self.played_in) - 7 * Key.parse(self.key).sharps) % 12

    def played_size(self) -> tuple[int, int]:
        """The bars and chords that reading it would play out. A faulty chart counts as far as it would be read."""
        bars = chords = 0
        with suppress(MusicError):
            written = self._written_bars()
            for index in playing_order(written):
                bars, chords = bars + 1, chords + len(written[index].changes)
        return max(bars, len(self.music) // _CELLS_IN_A_ROW), chords

    def _written_bars(self) -> list[WrittenBar]:
        check_limit(len(self.music), MAX_CHARACTERS, "characters")
        return _ChartReader().read(self.music)

    def progression(self) -> Progression:
        key = Key.parse(self.key) if self.key else None
        tempo = int(self.tempo) if re.fullmatch(r"[1-9][0-9]{1,2}", self.tempo) else None
        return assemble(play_out(self._written_bars()), key=key, title=self.title, tempo=tempo).transposed(self._shift)


def ireal_songs(text: str) -> list[IrealSong]:
    """The songs of the first link in `text`, which may be the HTML page that the app exports."""
    link = LINK.search(text)
    if not link:
        raise MusicError("There is no iReal Pro link (irealb://...) here.")
    fields = unquote(html.unescape(link[2])).split("=")
    if link[1]:
        starts = list(range(0, len(fields) - 5, 6))
    else:
        starts = [place - 6 for place, value in enumerate(fields) if place >= 6 and value.startswith(_SCRAMBLED)]
    if not starts:
        raise MusicError("The iReal Pro link holds no chart. It may have been cut short when it was copied.")
    check_limit(len(starts), MAX_SONGS, "songs")
    return [(_open_song if link[1] else _scrambled_song)(fields[start : start + 9]) for start in starts]


def _open_song(fields: list[str]) -> IrealSong:
    title, composer, style, key, other, music = fields[:6]
    music = _AFTER_THE_END.sub("", music)
    key = other if key == "n" else key  # older links have the two the other way round
    return IrealSong(
        title.strip(), style.strip(), key, music, _link("irealbook", fields[:6]), composer=composer.strip()
    )


def _scrambled_song(fields: list[str]) -> IrealSong:
    if len(fields) < 9:
        # The scrambling works in blocks, so the end of a cut link would read as other chords.
        raise MusicError("The iReal Pro link is cut short. Copy the whole of it.")
    title, composer, _unused, style, key, played_in, music, _groove, tempo = fields
    music = _unscramble(music.removeprefix(_SCRAMBLED))
    return IrealSong(
        title.strip(), style.strip(), key, music, _link("irealb", [*fields, "0"]), tempo, composer.strip(), played_in
    )


def _link(scheme: str, fields: list[str]) -> str:
    return f"{scheme}://{quote('='.join(fields), safe='=', errors='replace')}"


def _unscramble(music: str) -> str:
    blocks = range(0, len(music) - 51, 50)
    clear = "".join(music[start + place] for start in blocks for place in _UNSCRAMBLED_ORDER)
    clear += music[len(clear) :]
    return clear.replace("Kcl", "| x").replace("LZ", " |").replace("XyQ", "   ")


@dataclass
class _Cells:
    """What has been written since the last barline."""

    opened_by: str = "]"
    count: int = 0
    chords: list[tuple[int, Chord | None]] = field(default_factory=list)
    copies: int = 0
    is_written: bool = False


class _ChartReader:
    """Turns a chart's grid of cells into written bars."""

    def __init__(self) -> None:
        self.bars: list[WrittenBar] = []
        self.bar = WrittenBar(Meter(4, 4))
        self.cells = _Cells()
        self.last_chord: Chord | None = None
        self.second_copy: WrittenBar | None = None
        self.section_ends: set[int] = set()
        self.times = 0
        self.inside_repeat = False
        self.coda_signs: list[int] = []

    def read(self, music: str) -> list[WrittenBar]:
        for token in _TOKEN.finditer(music + "Z"):
            if token["root"]:
                self._write(self._chord(token))
            elif token["barline"]:
                self._barline(token[0])
            elif token["comment"]:
                self._comment(_COMMENT_HEIGHT.sub("", token[0][1:-1]).strip())
            elif token["section"]:
                self.bar.section = _SECTION_NAMES.get(token[0][1], token[0][1].upper())
            elif token["meter"]:
                self.bar.meter = Meter.parse("12/8" if token[0] == "T12" else "/".join(token[0][1:]))
            elif token["ending"]:
                self.bar.ending = int(token[0][1])
            elif token["sign"]:
                self._sign(token[0])
        self._place_jumps()
        self._place_coda()
        return self.bars

    def _chord(self, token: re.Match[str]) -> Chord | None:
        bass = token["bass"] or ""
        if token["root"].startswith("W"):
            if self.last_chord is None or not bass:
                return self.last_chord
            return parse_symbol(to_symbol(replace(self.last_chord, bass=0)) + bass)
        named = token["root"] + token["quality"].replace("h", "ø")
        try:
            return parse_symbol(named + (token["free"] or "") + bass)
        except MusicError:
            if not token["free"]:
                raise
            return parse_symbol(named + bass)  # the free text was a remark

    def _write(self, chord: Chord | None) -> None:
        self.cells.chords.append((self.cells.count, chord))
        self.cells.count += 1
        self.cells.is_written = True
        self.last_chord = chord or self.last_chord

    def _sign(self, sign: str) -> None:
        if sign == "n":
            self._write(None)
        elif sign == "S":
            self.bar.segno = True
        elif sign == "Q":
            self.coda_signs.append(len(self.bars))
        elif sign in " pxr":
            self.cells.count += 1
            self.cells.is_written |= sign != " "
            self.cells.copies = {"x": 1, "r": 2}.get(sign, self.cells.copies)

    def _comment(self, text: str) -> None:
        after_barline = self.cells.opened_by in _CLOSING_BARLINES and not self.cells.is_written
        bar = self.bars[-1] if after_barline and self.bars else self.bar
        if times := _TIMES.fullmatch(text):
            count = min(int(times[1] or times[2]), MAX_REPEATS)
            if self.inside_repeat or not bar.times:
                self.times = count
            else:
                bar.times = count
        elif (jump := parse_jump(text)) and not _AFTER_SOLOS.search(text):
            bar.jump = jump
        elif is_fine(text):
            bar.fine = True

    def _barline(self, barline: str) -> None:
        cells = self.cells
        # Blank cells between barlines pad a row and are no bar, except as the second half of a two-bar repeat.
        if cells.is_written or (self.second_copy and cells.count):
            self._end_bar()
        if barline == "{":
            self.bar.repeat_start = self.inside_repeat = True
            self.times = 0
        elif barline == "}" and self.bars:
            self.bars[-1].times = self.times or 2
            self.times, self.inside_repeat = 0, False
        if barline != "|":
            self.section_ends.add(len(self.bars) - 1)
        self.cells = _Cells(opened_by=barline)

    def _end_bar(self) -> None:
        bar, cells = self.bar, self.cells
        copied, self.second_copy = self.second_copy, None
        if cells.copies and len(self.bars) >= cells.copies:
            copied = self.bars[-cells.copies]
            self.second_copy = self.bars[-1] if cells.copies == 2 else None
        bar.changes = _place_in_bar(cells, bar.meter)
        if copied:
            until = bar.changes[0][0] if bar.changes else bar.length
            bar.changes = [change for change in copied.changes if change[0] < until] + bar.changes
        self.bars.append(bar)
        self.bar = WrittenBar(bar.meter)

    def _place_jumps(self) -> None:
        for index, bar in reversed(list(enumerate(self.bars))):
            end = next((end for end in range(index, index + _JUMP_REACH) if end in self.section_ends), index)
            if bar.jump and end > index:
                self.bars[end].jump, bar.jump = bar.jump, None

    def _place_coda(self) -> None:
        """One sign serves for "to coda" and for the coda itself, which comes last."""
        signs = [index for index in self.coda_signs if index < len(self.bars)]
        if len(signs) < 2:
            return
        coda = signs[-1]
        self.bars[coda].coda = True
        self.bars[signs[-2]].to_coda = True
        if coda and not any(bar.jump for bar in self.bars):
            # The app takes such a coda on the last chorus, so the form is heard whole once before it.
            self.bars[coda - 1].jump = Jump(to_segno=True)


def _place_in_bar(cells: _Cells, meter: Meter) -> list[tuple[float, Chord | None]]:
    """Cells are layout, not beats: each chord goes to the beat nearest to its share of the bar."""
    for beat in (meter.pulse, min(1.0, 4 / meter.unit)):
        beats = max(round(meter.quarters / beat), 1)
        places = [min(int(cell * beats / cells.count + 0.5), beats - 1) for cell, _ in cells.chords]
        if all(earlier < later for earlier, later in pairwise(places)):
            return [(place * beat, chord) for place, (_, chord) in zip(places, cells.chords, strict=True)]
    return share_equally([chord for _, chord in cells.chords], meter.quarters)
