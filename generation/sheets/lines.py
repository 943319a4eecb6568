"""Shares a sheet's bars among its lines: four to a line where they fit, and each section on a line of its own."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from generation.music.symbols import to_symbol
from generation.sheets.folding import PrintedBar

# In tenths of a millimetre, with a staff 7.2 mm high.
WIDTHS = {"page": 1800, "tablet": 1400, "phone": 860}
_SIGNATURES, _EACH_SHARP = 130, 20
_BAR, _NOTE, _SIGN, _LETTER, _CHORD = 40, 42, 18, 21, 34


def line_starts(bars: Sequence[PrintedBar], width: int) -> list[int]:
    has_pickup = len(bars) > 1 and bool(bars[0].music.lead)
    starts = [
        place
        for place, bar in enumerate(bars)
        if place == 0 or (place > has_pickup and (bar.section is not None or _is_long_repeat(bars, place)))
    ]
    return [start + line for start, end in pairwise([*starts, len(bars)]) for line in _break(bars[start:end], width)]


def _is_long_repeat(bars: Sequence[PrintedBar], place: int) -> bool:
    """A repeat starts a line, and so does what follows its last ending, unless that leaves a bar or two alone."""
    follows_one = bars[place - 1].ending == 2 and bars[place].ending != 2
    return (bars[place].opens_repeat and place > 2) or (follows_one and len(bars) - place > 2)


def _break(bars: Sequence[PrintedBar], width: int) -> Iterator[int]:
    """The breaks that cost least: a line is best with the usual count of bars, and must not be crowded."""
    usual = 2 if width < WIDTHS["tablet"] else 4
    needs = [_width(bar) for bar in bars]
    best: list[tuple[float, int]] = [(0.0, 0)]
    for end in range(1, len(bars) + 1):
        choices = []
        for start in range(max(end - usual - 3, 0), end):
            key = bars[start].music.key
            room = width - _SIGNATURES - _EACH_SHARP * abs(key.sharps if key else 0)
            count = sum(not bar.music.lead for bar in bars[start:end])
            crowding = max(sum(needs[start:end]) / room - 1, 0)
            splits_ending = start and bars[start].ending and bars[start - 1].ending
            is_off_phrase = (start - bool(bars[0].music.lead)) % 2 and start > 0
            cost = 1 + 0.6 * abs(count - usual) + 3 * (count < usual / 2) + 40 * crowding
            choices.append((best[start][0] + cost + 1.5 * bool(splits_ending) + 0.5 * is_off_phrase, start))
        best.append(min(choices))
    starts, end = [], len(bars)
    while end:
        end = best[end][1]
        starts.append(end)
    return reversed(starts)


def _width(bar: PrintedBar) -> int:
    music = bar.music
    notes = sum(_NOTE + _SIGN * (note.sign is not None) for note in music.notes) or _NOTE * 4
    chords = sum(_CHORD + _LETTER * len(to_symbol(cell.chord)) for cell in music.bar.cells)
    return _BAR + max(notes, chords, 3 * _NOTE * (not music.lead))
