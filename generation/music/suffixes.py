"""What follows the root of a lead-sheet symbol or numeral: the `m7b5` of Bm7b5."""

import re
from functools import cache

from .errors import MusicError, quoted
from .notes import Degree, alteration, degrees
from .qualities import displaced, name_tones

_MAJOR = r"(?:(?i:major|maj|ma(?!dd))|M(?!(?i:i))|j|\^)"
_SUFFIX = re.compile(
    rf"""(?P<triad>(?i:minor|min|mi)|m(?!aj|a(?!dd))|-|(?i:dim)|o(?!mit)|(?i:halfdim|hdim)|h|(?i:aug)|\+|(?i:dom))?
    (?P<early_sus>(?i:sus)(?=7|9|13))?
    (?:\((?={_MAJOR}))?(?P<major>{_MAJOR})?
    (?P<number>6/?9|9/6|7(?=[49]|1[13]|5[b\#+-])|4(?=[79])|9(?=7)|\d+)?
    (?P<late_major>(?<=\d){_MAJOR}(?!\d))?
    (?P<rest>.*)""",
    re.VERBOSE | re.DOTALL,
)
_MODIFIER = re.compile(
    rf"""(?i:sus)(?P<sus>24|42|2|4|)
    |(?i:no|omit)(?P<omit>(?i:root)|\d+)(?:rd|th)?
    |(?P<alt>(?i:alt)(?:ered|\.)?)
    |(?P<seventh>(?i:add)?(?:{_MAJOR}7|7(?:{_MAJOR}|\+)(?!\d)))
    |(?P<add>(?i:add))?(?P<sign>bb|[b#+-]?)(?P<number>1[0-3]|\d)(?:th)?(?P<late_sign>[b#+-](?![\db]))?
    |(?P<augmented>\+|(?i:aug))
    |[(),/]""",
    re.VERBOSE,
)
_SIGN_AFTER_FIFTH = re.compile(r"^(m?)(5[b#+-](?!\d))")  # C5+ is a triad with a raised fifth, not a power chord
_TRIADS = {"": "1 3 5", "do": "1 3 5", "m": "1 b3 5", "mi": "1 b3 5", "-": "1 b3 5", "au": "1 3 #5", "+": "1 3 #5"}
_DIMINISHED = "1 b3 b5"
_ABOVE_SEVENTH = {"7": "", "9": "9", "11": "9 11", "13": "9 11 13"}
_ADDED_BY_NUMBER = {"": "", "2": "9", "6": "6", "69": "6 9", "6/9": "6 9", "9/6": "6 9"}
_THIRDS = degrees("3 b3")


def parse_suffix(text: str) -> frozenset[int]:
    """The tones in semitones: parse_suffix("m7") == {0, 3, 7, 10}."""
    if text.count("(") != text.count(")"):
        raise MusicError("a bracket is not closed")
    match = _SUFFIX.fullmatch(_SIGN_AFTER_FIFTH.sub(r"\1(\2)", text))
    assert match  # every part of the pattern is optional
    tones = _core_tones(match)
    rest = match["rest"] + ("sus" if match["early_sus"] else "")
    intervals = frozenset(degree.semitones for degree in _modified(tones, rest))
    if not intervals:
        raise MusicError("it leaves out every tone")
    return intervals


def _core_tones(match: re.Match[str]) -> set[Degree]:
    triad = (match["triad"] or "").lower()[:2]
    major = match["major"] or match["late_major"]
    number = match["number"] or ""
    if not number and (triad.startswith("h") or triad == "do" or major == "^"):
        number = "7"
    tones = set(degrees(_TRIADS.get(triad, _DIMINISHED)))
    if number in _ABOVE_SEVENTH:
        tones |= degrees(_ABOVE_SEVENTH[number])
        tones.add(Degree(7, 0 if major else -2 if triad in ("di", "o") else -1))
        if number == "13" and Degree(3) in tones:
            tones.remove(Degree(11))
    elif number in _ADDED_BY_NUMBER:
        tones |= degrees(_ADDED_BY_NUMBER[number])
    elif number == "4":
        tones = tones | degrees("11") if triad else tones - _THIRDS | degrees("4")
    elif number == "5" and triad == "-":
        raise MusicError("it could be minor or have a flat fifth; write m or (b5)")
    elif number == "5":
        tones -= set() if triad else _THIRDS
    else:
        raise MusicError(f"a chord has no {number[:8]}th" if len(number) > 1 else f"{number} is not a chord quality")
    return tones


def _modified(tones: set[Degree], text: str) -> set[Degree]:
    added: set[Degree] = set()
    position = 0
    while position < len(text):
        match = _MODIFIER.match(text, position)
        if not match:
            raise MusicError(f"{quoted(text[position:])} is not a chord quality or alteration")
        position = match.end()
        if match["sus"] is not None:
            tones = tones - _THIRDS | degrees(" ".join(match["sus"] or "4"))
        elif match["omit"]:
            number = int(match["omit"]) if match["omit"].isdigit() else 1
            tones = {degree for degree in tones if degree.number != number}
        elif match["alt"]:
            added |= degrees("#5 b7 b9 #9")
        elif match["seventh"]:
            added.add(Degree(7))
        elif match["augmented"]:
            added.add(Degree(5, 1))
        elif match[0] == "4" and Degree(3) in tones:
            tones = tones - _THIRDS | degrees("4")  # the Brazilian 7/4
        elif match["number"]:
            added.add(_added_degree(match))
    return tones - displaced(tones, added) | added


def _added_degree(match: re.Match[str]) -> Degree:
    sign = (match["sign"] or match["late_sign"] or "").replace("+", "#").replace("-", "b")
    degree = Degree.parse(match["number"])._replace(alter=alteration(sign))
    return {Degree(7): Degree(7, -1), Degree(7, 1): Degree(7)}.get(degree, degree)


@cache
def to_suffix(intervals: frozenset[int]) -> str:
    """to_suffix({0, 1, 4, 7, 10}) == "7b9" """
    quality, added, omitted = name_tones(intervals, harte=False)
    name = quality.symbol
    if len(added) == 1 and not omitted:
        (tone,) = added
        if tone.alter and name[-1:].isdigit() and "sus" not in name:
            return f"{name}{tone}"
        if not tone.alter and not name:
            return f"add{tone}"
    items = [
        *("maj7" if tone == Degree(7) else str(tone) if tone.alter else f"add{tone}" for tone in added),
        *(f"no{tone.number}" for tone in omitted),
    ]
    if not items:
        return name
    if items[0] == "maj7" and not name[-1:].isdigit():
        items[0] = "addmaj7"
    return f"{name}({','.join(items)})"
