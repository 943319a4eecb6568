"""Plays written bars in the order that their repeats, endings and jumps ask for."""

import re
from collections import Counter
from collections.abc import Sequence

from generation.music.charts.bars import Jump, WrittenBar
from generation.music.charts.limits import MAX_BARS, check_limit

JUMP_PATTERN = r"D\.? ?[CS]\.? ?al\.? (?:coda|fine|[1-9](?:st|nd|rd|th) end(?:ing|\.)?)|D\.[CS]\.?"


def parse_jump(text: str) -> Jump | None:
    """Read a direction such as "D.S. al Coda" or "D.C. al 2nd ending"; None for any other text."""
    if not re.fullmatch(rf"{JUMP_PATTERN}|D\.? ?[CS]\.?", text, re.I):
        return None
    return Jump(to_segno="s" in text[:4].lower(), ending=int(re.sub("[^1-9]", "", text) or 0))


def play_out(bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    """List the bars as they are heard. After a D.C. or D.S., repeats already taken are not taken again."""
    check_limit(len(bars), MAX_BARS, "bars")
    form = _Form(bars)
    played: list[WrittenBar] = []
    returns: Counter[int] = Counter()
    jumps_taken: set[int] = set()
    jump: Jump | None = None
    index = 0
    while index < len(bars):
        if index in form.next_ending and form.skips_ending(index, returns, jump):
            index = form.next_ending[index]
            continue
        bar = bars[index]
        played.append(bar)
        check_limit(len(played), MAX_BARS, "bars, with its repeats played out")
        if jump and bar.fine:
            break
        if jump and bar.to_coda and form.coda > index:
            index, jump = form.coda, None
        elif returns[index] < bar.times - 1:
            returns[index] += 1
            index = form.repeat_start[index]
        elif bar.jump and index not in jumps_taken:
            jumps_taken.add(index)
            jump = bar.jump
            index = form.segno if jump.to_segno else 0
        else:
            index += 1
    return played


class _Form:
    """Where each sign of a chart leads."""

    def __init__(self, bars: Sequence[WrittenBar]) -> None:
        self.bars = bars
        self.segno = next((index for index, bar in enumerate(bars) if bar.segno), 0)
        self.coda = max((index for index, bar in enumerate(bars) if bar.coda), default=-1)
        self.repeat_start: dict[int, int] = {}
        self.next_ending: dict[int, int] = {}
        self.ending_close: dict[int, int] = {}
        self._link_repeats()

    def _link_repeats(self) -> None:
        start = 0  # A closing repeat with no opening one goes back to the top, or to the last closing one.
        endings_start = 0
        ending: int | None = None
        for index, bar in enumerate(self.bars):
            if bar.repeat_start:
                start = index
            if bar.ending > 1 and ending is not None:
                self.next_ending[ending] = index
                ending = index
                if not bar.repeat_start and self._ending_follows(index):
                    start = endings_start
            elif bar.ending:
                ending, endings_start = index, start
            if bar.times:
                self.repeat_start[index] = start
                if ending is not None and start == endings_start:
                    self.ending_close.setdefault(ending, index)
                start = index + 1
        for first_bar, close in self.ending_close.items():
            self.next_ending.setdefault(first_bar, close + 1)

    def _ending_follows(self, index: int) -> bool:
        following = (self.bars[later].ending for later in range(index + 1, len(self.bars)))
        return next(filter(None, following), 0) > self.bars[index].ending

    def skips_ending(self, index: int, returns: Counter[int], jump: Jump | None) -> bool:
        if jump and jump.ending:
            return self.bars[index].ending < jump.ending and self._ending_follows(index)
        close = self.ending_close.get(index)
        if close is None:
            return False
        if jump and any(bar.to_coda or bar.fine for bar in self.bars[index : close + 1]):
            return False
        return returns[close] >= self.bars[close].times - 1
