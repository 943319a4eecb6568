"""Finds the passages that are played again at once, and writes each once between repeat signs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from generation.music.charts.sections import section_family
from generation.music.export.notation import StaffBar

_SHORTEST_PASSAGE = 4
_LONGEST_ENDING = 4
_LEAST_BEFORE_ENDINGS = 5


@dataclass
class PrintedBar:
    music: StaffBar
    place: int  # among the bars as they are played, the first time
    section: str | None
    opens_repeat: bool = False
    times: int = 0  # how often the repeat that it closes is played
    ending: int = 0


class Folded(NamedTuple):
    bars: list[PrintedBar]
    order: list[int]


class _Repeat(NamedTuple):
    saved: int
    length: int
    times: int
    ending: int  # its bars


def fold(bars: Sequence[StaffBar], with_signs: bool = True) -> Folded:
    finder, folded = _Finder(bars), Folded([], [])
    place = 0
    while place < len(bars):
        repeat = finder.best_at(place) if with_signs else None
        first = len(folded.bars)
        if repeat is None:
            folded.bars.append(PrintedBar(bars[place], place, bars[place].section))
            folded.order.append(first)
            place += 1
            continue
        _, length, times, ending = repeat
        for index in range(place, place + length):
            names = dict.fromkeys(bars[index + length * turn].section for turn in range(times))
            section = " / ".join(filter(None, names)) or bars[index].section
            folded.bars.append(PrintedBar(bars[index], index, section, ending=int(index >= place + length - ending)))
        folded.bars[first].opens_repeat, folded.bars[-1].times = True, times
        folded.order.extend([*range(first, first + length)] * (times - 1) + [*range(first, first + length - ending)])
        place += length * times - ending
        for index in range(place, min(place + ending, len(bars))):
            if index > place and bars[index].section is not None:
                break
            folded.order.append(len(folded.bars))
            folded.bars.append(PrintedBar(bars[index], index, bars[index].section, ending=2))
        place = len(folded.order)
    return folded


class _Finder:
    def __init__(self, bars: Sequence[StaffBar]) -> None:
        numbers: dict[Hashable, int] = {}
        self.looks = [numbers.setdefault(_look(bar), len(numbers)) for bar in bars]
        self.marks = [bar.section and section_family(bar.section) for bar in bars]
        self.bars = bars

    def best_at(self, start: int) -> _Repeat | None:
        """A repeat starts with a phrase, and one that spans several sections starts with a section."""
        section = next((place for place in range(start, -1, -1) if self.marks[place] is not None), 0)
        if (start - section - bool(self.bars[section].lead)) % 2 and self.marks[start] is None and any(self.marks):
            return None
        repeats = (self._repeat(start, length) for length in range(_SHORTEST_PASSAGE, len(self.looks) - start))
        return max(filter(None, repeats), key=lambda repeat: (repeat.saved, -repeat.ending), default=None)

    def _repeat(self, start: int, length: int) -> _Repeat | None:
        shared = 0
        while self._is_same(start + shared, start + length + shared, is_top=shared % length == 0):
            shared += 1
        if not shared:
            return None
        inner = [place for place in range(1, length) if self.marks[start + place] is not None]
        if inner and self.marks[start] is None and start > 1:
            return None
        if shared >= length:
            return _Repeat(shared // length * length, length, 1 + shared // length, 0)
        ending, second = length - shared, start + length + shared
        if ending > _LONGEST_ENDING or shared < max(_LEAST_BEFORE_ENDINGS, 2 * ending) or second >= len(self.bars):
            return None
        signatures = {(bar.key, bar.meter) for bar in self.bars[start + shared - 1 : start + length]}
        is_plain = len(signatures) == 1 and self.marks[second] is None and not (inner and inner[-1] >= shared)
        return _Repeat(shared, length, 2, ending) if is_plain else None

    def _is_same(self, first: int, second: int, is_top: bool) -> bool:
        if second >= len(self.looks) or self.looks[first] != self.looks[second]:
            return False
        return self.marks[first] == self.marks[second] or (is_top and self.marks[second] is None)


def _look(bar: StaffBar) -> Hashable:
    return (
        bar.key,
        bar.meter,
        bar.ticks,
        bar.notes,
        tuple((bar.tick_of(cell.start), cell.chord) for cell in bar.bar.cells),
    )
