"""Reads xlab files: `bar:beat start_seconds beats end_seconds harte symbol key`, always four beats to the bar."""

import re

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.errors import MusicError, quoted
from generation.music.harte import parse_harte
from generation.music.keys import Key
from generation.music.progression import Meter, Progression

_METER = Meter(4, 4)
_ROW = re.compile(r"([1-9]\d{0,3}):([1-4]) \S+ ([1-9]\d{0,3}) \S+ (\S+) \S+ (\S+)")


def read_xlab(text: str, title: str) -> Progression:
    bars: list[WrittenBar] = []
    for line in filter(str.strip, text.splitlines()):
        row = _ROW.fullmatch(line.strip())
        if not row:
            raise MusicError(f"{quoted(line)} is not a line of an xlab file.")
        bar, beat, beats, harte, key = int(row[1]) - 1, int(row[2]) - 1, int(row[3]), row[4], row[5]
        last_bar = bar + (beat + beats - 1) // _METER.beats
        bars += [WrittenBar(_METER, key=Key.parse(key)) for _ in range(len(bars), last_bar + 1)]
        bars[bar].changes.append((beat, parse_harte(harte)))
    return assemble(bars, title=title)
