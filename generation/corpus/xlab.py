"""Reads xlab files: `bar:beat start_seconds beats end_seconds harte symbol key`, always four beats to the bar."""

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.errors import MusicError
from generation.music.harte import parse_harte
from generation.music.keys import Key
from generation.music.progression import Meter, Progression

_METER = Meter(4, 4)


def read_xlab(text: str, title: str) -> Progression:
    bars: list[WrittenBar] = []
    for line in filter(str.strip, text.splitlines()):
        try:
            place, _start, beats, _end, harte, _symbol, key = line.split()
            bar, beat = (int(number) - 1 for number in place.split(":"))
            last_bar = bar + (beat + int(beats) - 1) // _METER.beats
        except ValueError:
            raise MusicError(f"{line!r} is not a line of an xlab file.") from None
        bars += [WrittenBar(_METER, key=Key.parse(key)) for _ in range(len(bars), last_bar + 1)]
        bars[bar].changes.append((beat, parse_harte(harte)))
    return assemble(bars, title=title)
