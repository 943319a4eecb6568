"""Turns the tokens of a text chart's lines of chords into written bars."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

from generation.music.charts.bars import Change, WrittenBar, share_equally
from generation.music.charts.limits import MAX_BARS, MAX_REPEATS, check_limit
from generation.music.charts.repeats import parse_jump
from generation.music.charts.text_tokens import SYMBOLS, Kind, Token
from generation.music.chords import Chord
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.notes import NOTE_PATTERN, ascii_accidentals
from generation.music.numerals import is_numeral, read_chord
from generation.music.progression import COMMON_TIME, Meter
from generation.music.symbols import ambiguity, to_symbol


def repeat_count(token: Token) -> int:
    digits = re.search(r"\d+", token.text)
    count = int(digits[0]) if digits else 2
    if not count:
        raise MusicError(f"Cannot read {quoted(token.text)}: a passage is played at least once.")
    check_limit(count, MAX_REPEATS, "repeats of one passage")
    return count


class BarWriter:
    """Collects bars line by line. Without bar lines a chord fills a bar, unless slashes or dots count its beats."""

    def __init__(self, key: Key | None) -> None:
        self.bars: list[WrittenBar] = []
        self.notes: list[str] = []
        self.next_bar = WrittenBar(COMMON_TIME, key=key)
        self.is_repeat_open = False
        self.notations: set[bool] = set()  # True for numerals, False for symbols
        self._slots: list[Token] = []
        self._is_barred = False
        self._last_chord: Chord | None = None

    def write_line(self, tokens: list[Token]) -> None:
        self._is_barred = any(token.kind is Kind.BARLINE and ":" not in token.text for token in tokens)
        passage = len(self.bars)  # where an "x2" goes back to
        padded = [Token(Kind.GROUP, ""), *tokens, Token(Kind.GROUP, "")]
        for place, token in enumerate(tokens):
            before, after = padded[place], padded[place + 2]
            if token.kind in (*SYMBOLS, Kind.HOLD, Kind.SIMILE):
                self._slots.append(token)
            elif token.kind is Kind.BARLINE:
                if token.text == before.text == "|" and self.bars:
                    self._add_bar([])
                self._barline(token.text, repeat_count(before) if before.kind is Kind.TIMES else 2)
            elif token.kind is Kind.TIMES and not after.text.startswith(":"):
                is_one_bar = self._is_barred and self._slots and place + 2 < len(tokens)
                self._end_slots()
                self.repeat_from(len(self.bars) - 1 if is_one_bar else passage, repeat_count(token))
                passage = len(self.bars)
            elif token.kind is Kind.GROUP and any(later.kind is Kind.TIMES for later in tokens[place : place + 40]):
                if not self._is_barred and after.kind is not Kind.TIMES:
                    self._end_slots()
                    passage = len(self.bars)
            elif token.kind in (Kind.METER, Kind.ENDING, Kind.SIGN):
                self._mark(token)
        self._end_slots()

    def repeat_from(self, start: int, times: int) -> None:
        """Play the bars from `start` this often in all. After a repeat sign, the count is that repeat's."""
        if self.bars and self.bars[-1].times:
            self.bars[-1].times = times
        else:
            self.copy(self.bars[start:], times - 1)

    def copy(self, bars: list[WrittenBar], times: int) -> None:
        check_limit(len(self.bars) + len(bars) * times, MAX_BARS, "bars")
        self.bars += [replace(bar, segno=False, coda=False, section=None) for bar in bars * times]

    def play_again(self, bars: list[WrittenBar], name: str, times: int) -> None:
        for _ in range(times):
            self.copy(bars, 1)
            self.bars[-len(bars)].section = name

    def _barline(self, text: str, times: int) -> None:
        self._end_slots()
        if text.startswith(":"):
            if not self.bars:
                raise MusicError("A repeat closes before any chord.")
            self.bars[-1].times, self.is_repeat_open = times, False
        if text.endswith(":"):
            if self.is_repeat_open:
                raise MusicError("A repeat opens inside another. Close the first with :| or write one of them out.")
            self.next_bar.repeat_start = self.is_repeat_open = True

    def _mark(self, token: Token) -> None:
        sign = token.text.lower()
        if token.kind is not Kind.SIGN or not self._is_barred:
            self._end_slots()
        if token.kind is Kind.METER:
            self.next_bar.meter = Meter.parse(sign)
        elif token.kind is Kind.ENDING:
            self.next_bar.ending = int(sign.strip("[.)"))
        elif sign == "segno":
            self.next_bar.segno = True
        else:
            bar = self.next_bar if self._slots or not self.bars else self.bars[-1]
            bar.fine |= sign == "fine"
            bar.to_coda |= sign == "to coda"
            bar.jump = parse_jump(sign) or bar.jump

    def _end_slots(self) -> None:
        slots, self._slots = self._without_separators(self._slots), []
        meter = self.next_bar.meter
        if self._is_barred and slots and slots[0].kind is Kind.SIMILE:
            slots = slots[:1] if all(slot.kind is Kind.HOLD for slot in slots[1:]) else slots
        if self._is_barred and any(slot.kind is not Kind.SIMILE for slot in slots):
            self._add_slots(slots)
        elif any(slot.kind is Kind.HOLD for slot in slots):
            pulses = _pulses(meter)
            for start in range(0, len(slots), pulses):
                self._add_slots((slots[start : start + pulses] + [Token(Kind.HOLD, ".")] * pulses)[:pulses])
        else:
            for slot in slots:
                if slot.kind is Kind.SIMILE:
                    self._simile(2 if slot.text == "%%" else 1)
                else:
                    self._add_slots([slot])

    def _without_separators(self, slots: list[Token]) -> list[Token]:
        """A dash or slash is a beat in `C - - G` and `| C / G D |`, but only parts the chords in `C - G - D`."""
        marks = [place for place, slot in enumerate(slots) if slot.kind is Kind.HOLD]
        texts = {slots[place].text for place in marks}
        if len(marks) == len(slots) and not self._is_barred:
            return []
        is_full_bar = self._is_barred and len(slots) == _pulses(self.next_bar.meter)
        if not marks or is_full_bar or texts - {"-", "/"} or any(a + 1 == b for a, b in pairwise(marks)):
            return slots
        if (marks[0] == 0 or marks[-1] == len(slots) - 1) and (self._is_barred or "/" in texts):
            return slots
        if texts == {"/"} and len(marks) == 1:
            above, _, bass = slots[marks[0] - 1 : marks[0] + 2]
            if re.fullmatch(NOTE_PATTERN, ascii_accidentals(bass.text)) and "/" not in above.text:
                joined = f"{above.text}/{bass.text}"
                self.notes.append(f"“{above.text} / {bass.text}” is read as the one chord {joined}.")
                return [*slots[: marks[0] - 1], Token(Kind.CHORD, joined), *slots[marks[0] + 2 :]]
        return [slot for slot in slots if slot.kind is not Kind.HOLD]

    def _simile(self, count: int) -> None:
        if len(self.bars) < count:
            raise MusicError(f"Cannot read “{'%' * count}”: a repeat sign needs a bar before it.")
        for bar in self.bars[-count:]:
            self._add_bar(bar.changes)

    def _add_slots(self, slots: list[Token]) -> None:
        meter = self.next_bar.meter
        each, spare = divmod(_pulses(meter), len(slots))
        starts = [start for start, _ in share_equally(slots, meter.quarters)]
        if each and spare:
            lengths = [(each + (place < spare)) * meter.pulse for place in range(len(slots))]
            starts = list(accumulate(lengths[:-1], initial=0.0))
            written, beats = " ".join(slot.text for slot in slots), " + ".join(f"{length:g}" for length in lengths)
            self.notes.append(f"{quoted(written)} shares its bar as {beats} beats; write . for a held beat.")
        self._add_bar(
            [
                (start + offset, self._chord(text))
                for (start, end), slot in zip(pairwise([*starts, meter.quarters]), slots, strict=True)
                for offset, text in share_equally(slot.text.split("~"), end - start)
                if slot.kind in SYMBOLS
            ]
        )

    def _chord(self, text: str) -> Chord | None:
        if text.startswith("/") and self._last_chord:
            text = to_symbol(replace(self._last_chord, bass=0)) + text
        chord = self._last_chord = read_chord(text, self.next_bar.key)
        if ":" not in text and not is_numeral(text) and (reading := ambiguity(text)):
            self.notes.append(reading)
        elif re.search(r"\([1-4]\)$", text):
            self.notes.append(f"{quoted(text)} is read as {to_symbol(chord)}; write . for each further beat.")
        if chord:
            self.notations.add(is_numeral(text))
        return chord

    def _add_bar(self, changes: list[Change]) -> None:
        check_limit(len(self.bars) + 1, MAX_BARS, "bars")
        self.next_bar.changes = changes
        self.bars.append(self.next_bar)
        self.next_bar = WrittenBar(self.next_bar.meter, key=self.next_bar.key)


def _pulses(meter: Meter) -> int:
    return round(meter.quarters / meter.pulse)
