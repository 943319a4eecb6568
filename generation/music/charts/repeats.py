"""Plays written bars in the order that their repeats, endings and jumps ask for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from generation.music.charts.bars import Jump, WrittenBar
from generation.music.charts.limits import MAX_BARS, check_limit

_GOAL = r"al\.? ?(?:coda|fine?|[1-9](?:st|nd|rd|th|\.)? ?end(?:ing|\.)?)"
JUMP_PATTERN = rf"(?:D\.? ?[CS]\.?|da capo|dal segno),? ?{_GOAL}|D\. ?[CS]\.?|da capo|dal segno"
_JUMP = re.compile(rf"(?<![\w.])(?:{JUMP_PATTERN}|^D ?[CS]$|D\.? ?[CS]\.?(?= (?:al|to|con|senza)\b))(?![a-z])", re.I)
_SHORTEST_SECTION = 8  # bars. A shorter passage that is repeated is a vamp, and stays one section


def parse_jump(text: str) -> Jump | None:
    """Find a direction such as "D.S. al Coda" or "3 times, then D.C. al 2nd ending"; None for any other text."""
    found = _JUMP.search(text[:200])
    if not found:
        return None
    to_segno = bool(re.match(r"D\.? ?S|dal", found[0], re.I))
    return Jump(to_segno, ending=int(re.sub("[^1-9]", "", found[0]) or 0))


def is_fine(text: str) -> bool:
    return text.strip("()[]. ").lower() in ("fine", "fin")


def play_out(bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    """List the bars as they are heard, with a section's name on the first bar of each time that it is played."""
    order = list(playing_order(bars))
    if all(bar.section is None for bar in bars):
        return [bars[index] for index in order]
    # For each bar, the first bar of the section that it is written in.
    starts = (index if bar.section is not None or bar.coda else 0 for index, bar in enumerate(bars))
    homes = list(accumulate(starts, max))
    closes = {home: index for index, home in enumerate(homes) if bars[index].times or bars[index].ending}
    ends = {home: index for index, home in enumerate(homes)}
    played = []
    for before, index in zip([None, *order], order, strict=False):
        home, name = homes[index], None
        if before is None or homes[before] != home:
            name = bars[home].section or ("Coda" if bars[home].coda else "")
        elif index <= before and index - home <= (bars[home].length < bars[home].meter.quarters):
            close = closes.get(home, before)
            is_whole = bars[before].jump or bars[close].ending > 1 or close == ends[home]
            name = bars[home].section if is_whole and before - index + 1 >= _SHORTEST_SECTION else None
        played.append(bars[index] if name == bars[index].section else replace(bars[index], section=name))
    return played


def playing_order(bars: Sequence[WrittenBar]) -> Iterator[int]:
    """The place of each bar that is heard. After a D.C. or D.S., repeats already taken are not taken again."""
    check_limit(len(bars), MAX_BARS, "bars")
    form = _Form(bars)
    jumps_taken: set[int] = set()
    jump: Jump | None = None
    index = count = 0
    while index < len(bars):
        if index in form.next_ending and form.skips_ending(index, jump):
            index = form.next_ending[index]
            continue
        bar = bars[index]
        count += 1
        check_limit(count, MAX_BARS, "bars, with its repeats played out")
        yield index
        returns = form.returns_from(index)
        if jump and bar.fine and not (returns and bar.repeats_after_jump):
            break
        if jump and bar.to_coda and form.coda > index:
            index, jump = form.coda, None
        elif returns:
            index = form.go_back(index)
        elif bar.jump and index not in jumps_taken:
            jumps_taken.add(index)
            jump = bar.jump
            form.reopen_repeats()
            index = form.segno if jump.to_segno else 0
        else:
            index += 1


class _Form:
    """Where each sign of a chart leads, and how often each repeat has been taken."""

    def __init__(self, bars: Sequence[WrittenBar]) -> None:
        self.bars = bars
        self.segno = next((index for index, bar in enumerate(bars) if bar.segno), 0)
        self.coda = max((index for index, bar in enumerate(bars) if bar.coda), default=-1)
        self.repeat_start: dict[int, int] = {}
        self.next_ending: dict[int, int] = {}
        self.ending_close: dict[int, int] = {}
        self.returns: Counter[int] = Counter()  # by closing bar
        self.passes_done: Counter[int] = Counter()  # by opening bar
        self.last_pass: dict[int, int] = {}  # by opening bar, for repeats with an ending such as "1, 3"
        self._following = self._following_endings()
        self._link_repeats()

    def _following_endings(self) -> list[int]:
        later = accumulate((bar.ending for bar in reversed(self.bars)), lambda last, own: own or last, initial=0)
        return list(later)[-2::-1]

    def _link_repeats(self) -> None:
        start = 0  # A closing repeat with no opening one goes back to the top, or to the last closing one.
        endings_start = highest = 0
        ending: int | None = None
        for index, bar in enumerate(self.bars):
            if bar.repeat_start:
                start = index
            if bar.ending > 1 and ending is not None:
                self.next_ending[ending] = index
                ending, highest = index, max(highest, bar.ending, *bar.passes)
                if not bar.repeat_start and (self._ending_follows(index) or highest > bar.ending):
                    start = endings_start
            elif bar.ending:
                ending, endings_start, highest = index, start, max((bar.ending, *bar.passes))
            if bar.ending and (bar.passes or endings_start in self.last_pass):
                # "1, 2" with no third ending written is followed by a third pass all the same.
                self.last_pass[endings_start] = highest + (bar.ending == 1 and not self._ending_follows(index))
            if bar.times:
                self.repeat_start[index] = start
                if ending is not None and start == endings_start:
                    self.ending_close.setdefault(ending, index)
                start = index + 1
        for first_bar, close in self.ending_close.items():
            self.next_ending.setdefault(first_bar, close + 1)

    def _ending_follows(self, index: int) -> bool:
        return self._following[index] > self.bars[index].ending

    def returns_from(self, index: int) -> bool:
        if not self.bars[index].times:
            return False
        start = self.repeat_start[index]
        if start in self.last_pass:
            return self.passes_done[start] + 1 < self.last_pass[start]
        return self.returns[index] < self.bars[index].times - 1

    def go_back(self, index: int) -> int:
        self.returns[index] += 1
        self.passes_done[self.repeat_start[index]] += 1
        return self.repeat_start[index]

    def reopen_repeats(self) -> None:
        for close in self.returns:
            if self.bars[close].repeats_after_jump:
                self.returns[close] = self.passes_done[self.repeat_start[close]] = 0

    def skips_ending(self, index: int, jump: Jump | None) -> bool:
        bar = self.bars[index]
        if jump and jump.ending:
            return bar.ending < jump.ending and self._ending_follows(index)
        close = self.ending_close.get(index)
        if close is None:  # a first ending may close with a jump instead of a repeat sign
            return bool(jump) and any(each.jump for each in self.bars[index : self.next_ending[index]])
        if jump and any(each.to_coda or each.fine for each in self.bars[index : close + 1]):
            return False
        if (start := self.repeat_start[close]) in self.last_pass:
            return self.passes_done[start] + 1 not in (bar.passes or (bar.ending,))
        return not self.returns_from(close)
