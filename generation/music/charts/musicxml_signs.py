"""Reads what a MusicXML score says about its form: repeats, endings, jumps and the names of sections."""

import re
from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from generation.music.charts.bars import Jump, WrittenBar
from generation.music.charts.limits import MAX_REPEATS, check_limit
from generation.music.charts.musicxml_measures import Measure
from generation.music.charts.repeats import is_fine, parse_jump
from generation.music.charts.sections import SECTION_PATTERN
from generation.music.charts.xml_files import finite

END_OF_SECTION = "end of section"  # the text of a hidden mark, since MusicXML has no sign for this

_SECTION = re.compile(rf"[(\[]?({SECTION_PATTERN})[)\]:.]*", re.I)
_TO_CODA = re.compile(r"\(?(?:(?:last time,? |go )?to|al) ?(?:the )?(?:coda|𝄌)\W*|to", re.I)
_TIMES = re.compile(r"\(?(?:play |repeat )?(?:(\d{1,2}) ?(?:x|×|times)|[x×] ?(\d{1,2}))\)?", re.I)
_WITH_REPEATS = re.compile(r"\b(?:con|with) rep", re.I)


class SignReader:
    def __init__(self) -> None:
        self.bars: list[WrittenBar] = []
        self.coda_signs: dict[int, bool] = {}  # by bar, and whether the sign stands at its start
        self.times = 0  # asked for in words, until the repeat closes
        self.takes_repeats = False

    def read(self, bar: WrittenBar, measures: Sequence[Measure]) -> None:
        """The first measure is the bar's own, and the others are the same bar in other parts."""
        for measure in measures:
            for beat, direction in measure.directions:
                self._direction(direction, bar, is_early=beat < bar.length / 2)
            for sound in measure.element.iter("sound"):
                _sound(sound, bar)
        for barline in measures[0].element.findall("barline"):
            self._barline(barline, bar)
        self.bars.append(bar)

    def _direction(self, direction: Element, bar: WrittenBar, is_early: bool) -> None:
        text = " ".join("".join(words.text or "" for words in direction.iter("words")).split())[:200]
        if jump := parse_jump(text):
            bar.jump = jump
            self.takes_repeats |= bool(_WITH_REPEATS.search(text))
        elif _TO_CODA.fullmatch(text) and (len(text) > 2 or direction.find("*/coda") is not None):
            bar.to_coda = True
        elif text.strip(":").lower() == "coda" or direction.find("*/coda") is not None:
            self.coda_signs[len(self.bars)] = is_early
        elif times := _TIMES.fullmatch(text):
            self.times = int(times[1] or times[2])
        elif section := _SECTION.fullmatch(text):
            bar.section = bar.section or section[1].capitalize()
        bar.fine |= is_fine(text)
        bar.segno |= not jump and direction.find("*/segno") is not None
        if mark := (direction.findtext("*/rehearsal") or "").strip():
            bar.section = mark
        elif direction.findtext("*/other-direction") == END_OF_SECTION:
            bar.section = ""

    def _barline(self, barline: Element, bar: WrittenBar) -> None:
        is_left = barline.get("location") == "left"
        for ending in barline.findall("ending[@type='start']"):
            numbers = ending.get("number", "").strip() or ending.text or ""
            passes = sorted({int(digit) for digit in re.findall("[1-9]", numbers)}) or [1]
            bar.ending, bar.passes = passes[0], tuple(passes) if len(passes) > 1 else ()
        bar.repeat_start |= barline.find("repeat[@direction='forward']") is not None
        bar.segno |= barline.find("segno") is not None
        if barline.find("coda") is not None:
            self.coda_signs[len(self.bars)] = is_left
        for repeat in barline.findall("repeat[@direction='backward']"):
            times = finite(repeat.get("times", str(self.times or 2)), "repeat count")
            check_limit(times, MAX_REPEATS, "repeats of one passage")
            closing = self.bars[-1] if is_left and self.bars else bar
            closing.times, closing.repeats_after_jump = round(times), repeat.get("after-jump") == "yes"
            self.times = 0

    def finish(self) -> list[WrittenBar]:
        for bar in self.bars:
            bar.repeats_after_jump |= self.takes_repeats
        self._fill_in_passes()
        self._keep_pickup_out_of_repeat()
        self._place_coda()
        return self.bars

    def _fill_in_passes(self) -> None:
        """Some programs keep only the first number of "1, 2", which the third ending then gives away."""
        for ending, following in pairwise(bar for bar in self.bars if bar.ending):
            if not ending.passes and following.ending > ending.ending + 1:
                ending.passes = tuple(range(ending.ending, following.ending))

    def _keep_pickup_out_of_repeat(self) -> None:
        """A repeat with no opening sign takes the pickup again only if its last bar leaves room for it."""
        first = self.bars[0]
        close = next((bar for bar in self.bars if bar.times or bar.repeat_start), None)
        if close and not close.repeat_start and first.length < first.meter.quarters <= close.length:
            self.bars[1].repeat_start = True

    def _place_coda(self) -> None:
        """One sign serves for "to coda" and for the coda itself, which lies after the jump."""
        bars = self.bars
        jump = max((index for index, bar in enumerate(bars) if bar.jump), default=None)
        signs = sorted(self.coda_signs)
        last = jump if jump is not None else signs[-1] - 1 if signs else 0
        if not any(bar.to_coda for bar in bars):
            for index in [index for index in signs if index < last or (index == last and not bars[index].jump)][-1:]:
                bars[max(index - self.coda_signs[index], 0)].to_coda = True
        if not any(bar.coda for bar in bars) and last + 1 < len(bars):
            marked = next((index for index in signs if index > last), None)
            if marked is not None or (jump is not None and any(bar.to_coda for bar in bars)):
                bars[last + 1 if marked is None else marked].coda = True


def _sound(sound: Element, bar: WrittenBar) -> None:
    if not bar.jump and (sound.get("dacapo") == "yes" or sound.get("dalsegno")):
        bar.jump = Jump(to_segno="dalsegno" in sound.attrib)
    bar.fine |= "fine" in sound.attrib
    bar.to_coda |= "tocoda" in sound.attrib
    bar.segno |= "segno" in sound.attrib
    bar.coda |= "coda" in sound.attrib
    bar.repeat_start |= sound.get("forward-repeat") == "yes"
